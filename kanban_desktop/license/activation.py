"""Entering, checking and giving up a license, and starting the trial. All of it blocks."""

import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock

from kanban_desktop.license import license_status
from kanban_desktop.license.license_status import CANNOT_VALIDATE, NO_KEY, REFUSALS, SavedLicense
from kanban_desktop.license.polar import LicenseRefusedError, LicenseServerError, Polar
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import secrets
from kanban_desktop.store import disk

SECRET = "license"
_KEY = re.compile(
    r"(?:(?P<prefix>[\w.-]{1,64})-)?(?P<id>[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})"
)
_RETRY_MS = 10 * 60_000


@contextmanager
def _alone() -> Iterator[SavedLicense]:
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


def _granted(polar: Polar, key: str, activation: str, known: SavedLicense, now: int) -> SavedLicense:
    grant = polar.validate(key, activation)
    # Without an activation's id, validation would pass on any number of devices.
    if grant.limits_devices and not activation:
        try:
            activation = polar.activate(key, f"Kanban Desktop on {platform.system()}")
        except LicenseRefusedError as refused:
            if refused.why != "no_activations":
                raise
    return SavedLicense(now, grant.expires_at or 0, activation, trial_at=known.trial_at)


def _granted_anew(polar: Polar, key: str, known: SavedLicense, now: int) -> SavedLicense:
    """The same key again, or one that was rotated, keeps this device's slot."""
    try:
        return _granted(polar, key, known.activation, known, now)
    except LicenseRefusedError as refused:
        if refused.why != "unknown" or not known.activation:
            raise
    return _granted(polar, key, "", known, now)


def _free_slot(polar: Polar, key: str, activation: str) -> None:
    if key and activation:
        with suppress(LicenseRefusedError):
            polar.deactivate(key, activation)


def enter(typed: str, now: int) -> None:
    """A key that is refused changes nothing."""
    polar, key = _seller(), _as_issued(typed)
    with _alone() as known:
        # First, so that no slot is taken for a key that could not be kept.
        earlier = secrets.read(SECRET)
        try:
            new = _granted_anew(polar, key, known, now)
        except LicenseRefusedError as refused:
            why = refused.why if refused.why in REFUSALS else "unknown"
            words = (
                Message("The license server does not know this key.") if why == "unknown" else REFUSALS[why]
            )
            raise BoardError(words, reason=why) from None
        try:
            secrets.write(SECRET, key)
            license_status.write(new)
        except BoardError:
            with suppress(LicenseServerError):
                _free_slot(polar, key, new.activation * (new.activation != known.activation))
            raise
        with suppress(LicenseServerError):
            _free_slot(polar, earlier, known.activation * (new.activation != known.activation))


def check(now: int, *, at_once: bool = False) -> None:
    """Once a day, unless `at_once`. Only the server's own no, or an empty keyring, ends a license."""
    if not (polar := Polar.of_this_build()) or not (at_once or license_status.read().is_due(now)):
        return
    with _alone() as known:
        try:
            key = secrets.read(SECRET)
            known = (
                _granted(polar, key, known.activation, known, now)
                if key
                else SavedLicense(trial_at=known.trial_at)
            )
        except LicenseRefusedError as refused:
            why = refused.why if refused.why in REFUSALS else "unknown"
            known = SavedLicense(activation=known.activation, refusal=why, trial_at=known.trial_at)
        except BoardError as error:
            wait_ms = 1000 * error.wait_s if isinstance(error, LicenseServerError) else 0
            known = known._replace(problem=str(error), retry_at=now + max(wait_ms, _RETRY_MS))
        license_status.write(known)


def keyring_state() -> tuple[str, str]:
    """holds_key, empty, locked, absent or failed; and what to tell a person."""
    try:
        return (
            ("holds_key", Message("The key is in your keyring."))
            if secrets.read(SECRET)
            else ("empty", NO_KEY)
        )
    except BoardError as error:
        return str(error.details["reason"]).removeprefix("keyring_"), str(error)


def give_up() -> None:
    """The key stays until the server has freed this device's slot."""
    with _alone() as known:
        if not (key := secrets.read(SECRET)) and not (known.granted_at or known.refusal):
            raise BoardError(NO_KEY, reason="keyring_empty")
        if known.activation:
            _free_slot(_seller(), key, known.activation)
        secrets.delete(SECRET)
        license_status.write(SavedLicense(trial_at=known.trial_at))


def start_trial(now: int) -> None:
    with _alone() as known:
        if known.trial_at:
            raise BoardError(
                Message("The trial has been started on this computer before."), reason="trial_used"
            )
        license_status.write(known._replace(trial_at=now))
