"""Entering, checking and giving up a license, and starting the trial. All of it blocks."""

import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum

from filelock import FileLock

from kanban_desktop.license import license_status
from kanban_desktop.license.license_status import CANNOT_VALIDATE, NO_KEY, REFUSALS, SavedLicense
from kanban_desktop.license.polar import LicenseRefusedError, LicenseServerError, Polar, Refusal
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import system_keyring
from kanban_desktop.store import disk

SECRET = "license"
_KEY = re.compile(
    r"(?:(?P<prefix>[\w.-]{1,64})-)?(?P<id>[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})"
)
_RETRY_MS = 10 * 60_000


class KeyringState(StrEnum):
    HOLDS_KEY = "holds_key"
    EMPTY = "empty"
    LOCKED = "locked"
    ABSENT = "absent"
    FAILED = "failed"


@contextmanager
def _locked() -> Iterator[SavedLicense]:
    """Two windows must not each take a device slot."""
    lock = FileLock(license_status.file().with_suffix(".lock"))
    with disk.saving(Message("the license's state")):
        lock.acquire()
    try:
        yield license_status.read()
    finally:
        lock.release()


def _seller() -> Polar:
    if not (polar := Polar.of_this_build()):
        raise BoardError(CANNOT_VALIDATE, reason="cannot_validate")
    return polar


def _as_issued(typed: str) -> str:
    """A key that is copied from a mail comes with spaces, line breaks or quotes."""
    if not (found := _KEY.fullmatch(re.sub(r"[\s\ufeff\u200b\"'`“”]", "", typed))):
        raise UsageError(
            Message("That is not a license key. One ends in five groups of digits and letters, with dashes.")
        )
    return "-".join(filter(None, (found["prefix"], found["id"].upper())))


def _granted(polar: Polar, key: str, activation: str, saved: SavedLicense, now: int) -> SavedLicense:
    grant = polar.validate(key, activation)
    # Without an activation's id, validation would pass on any number of devices.
    if grant.limits_devices and not activation:
        try:
            activation = polar.activate(key, f"Kanban Desktop on {platform.system()}")
        except LicenseRefusedError as refused:
            if refused.refusal is not Refusal.NO_ACTIVATIONS:
                raise
    return SavedLicense(now, grant.expires_at or 0, activation, trial_at=saved.trial_at)


def _granted_anew(polar: Polar, key: str, saved: SavedLicense, now: int) -> SavedLicense:
    """The same key again, or one that was rotated, keeps this device's slot."""
    try:
        return _granted(polar, key, saved.activation, saved, now)
    except LicenseRefusedError as refused:
        if refused.refusal is not Refusal.UNKNOWN or not saved.activation:
            raise
    return _granted(polar, key, "", saved, now)


def _free_slot(polar: Polar, key: str, activation: str) -> None:
    if key and activation:
        with suppress(LicenseRefusedError):
            polar.deactivate(key, activation)


def enter(typed: str, now: int) -> None:
    """A key that is refused changes nothing."""
    polar, key = _seller(), _as_issued(typed)
    with _locked() as saved:
        # First, so that no slot is taken for a key that could not be kept.
        earlier = system_keyring.read(SECRET)
        try:
            new = _granted_anew(polar, key, saved, now)
        except LicenseRefusedError as refused:
            refusal = refused.refusal if refused.refusal in REFUSALS else Refusal.UNKNOWN
            if refusal is Refusal.UNKNOWN:
                raise BoardError(
                    Message("The license server does not know this key."), reason=refusal
                ) from None
            raise BoardError(REFUSALS[refusal], reason=refusal) from None
        has_new_slot = new.activation != saved.activation
        try:
            system_keyring.write(SECRET, key)
            license_status.write(new)
        except BoardError:
            if has_new_slot:
                with suppress(LicenseServerError):
                    _free_slot(polar, key, new.activation)
            raise
        if has_new_slot:
            with suppress(LicenseServerError):
                _free_slot(polar, earlier, saved.activation)


def check(now: int, *, at_once: bool = False) -> None:
    """Once a day, unless `at_once`. Only the server's own no, or an empty keyring, ends a license."""
    if not (polar := Polar.of_this_build()) or not (at_once or license_status.read().is_due(now)):
        return
    with _locked() as saved:
        try:
            key = system_keyring.read(SECRET)
            saved = (
                _granted(polar, key, saved.activation, saved, now)
                if key
                else SavedLicense(trial_at=saved.trial_at)
            )
        except LicenseRefusedError as refused:
            refusal = refused.refusal if refused.refusal in REFUSALS else Refusal.UNKNOWN
            saved = SavedLicense(activation=saved.activation, refusal=refusal, trial_at=saved.trial_at)
        except BoardError as error:
            wait_ms = 1000 * error.wait_s if isinstance(error, LicenseServerError) else 0
            saved = saved._replace(problem=str(error), retry_at=now + max(wait_ms, _RETRY_MS))
        license_status.write(saved)


def keyring_state() -> tuple[KeyringState, str]:
    """With what to tell a person."""
    try:
        if system_keyring.read(SECRET):
            return KeyringState.HOLDS_KEY, Message("The key is in your keyring.")
    except system_keyring.LockedKeyringError as error:
        return KeyringState.LOCKED, str(error)
    except system_keyring.NoKeyringError as error:
        return KeyringState.ABSENT, str(error)
    except BoardError as error:
        return KeyringState.FAILED, str(error)
    return KeyringState.EMPTY, NO_KEY


def give_up() -> None:
    """The key stays until the server has freed this device's slot."""
    with _locked() as saved:
        if not (key := system_keyring.read(SECRET)) and not (saved.granted_at or saved.refusal):
            raise BoardError(NO_KEY, reason="keyring_empty")
        if saved.activation:
            _free_slot(_seller(), key, saved.activation)
        system_keyring.delete(SECRET)
        license_status.write(SavedLicense(trial_at=saved.trial_at))


def start_trial(now: int) -> None:
    with _locked() as saved:
        if saved.trial_at:
            raise BoardError(
                Message("The trial has been started on this computer before."), reason="trial_used"
            )
        license_status.write(saved._replace(trial_at=now))
