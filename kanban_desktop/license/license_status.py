"""What is known of the license between checks, and what that allows. The key is no part of it."""

import json
import math
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.license.polar import Polar, Refusal
from kanban_desktop.model.clock import DAY_MS, local
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.message import Message, joined, templates_of, with_templates
from kanban_desktop.model.text import counted
from kanban_desktop.settings import user_folders
from kanban_desktop.store import disk

OFFLINE_MS = TRIAL_MS = 14 * DAY_MS
CANNOT_VALIDATE = Message("This build cannot validate license keys: it was made without the seller's ids.")
NO_KEY = Message("There is no license key in your keyring.")
REFUSALS: dict[str, str] = {
    Refusal.REVOKED: Message("This license key has been revoked, as when its subscription is cancelled."),
    Refusal.EXPIRED: Message("This license key has expired."),
    Refusal.DEVICE_LIMIT: Message(
        "This key is active on as many devices as it allows. Deactivate it on one of them."
    ),
    Refusal.OTHER_PRODUCT: Message("This license key is for another product."),
    Refusal.UNKNOWN: Message(
        "The license server no longer knows this key on this device. Enter the key again."
    ),
}


class LicenseState(StrEnum):
    LICENSED = "licensed"
    # The last check failed, and the one before still holds.
    OFFLINE = "offline"
    TRIAL = "trial"
    # No check has succeeded for too long.
    LAPSED = "lapsed"
    TRIAL_OVER = "trial_over"
    FREE = "free"


class SavedLicense(NamedTuple):
    # When the server last granted the key. 0 with no key, or once it has refused it.
    granted_at: int = 0
    expires_at: int = 0
    activation: str = ""
    # A key of REFUSALS.
    refusal: str = ""
    # Why the last check could not be made, and when the next may be.
    problem: str = ""
    retry_at: int = 0
    trial_at: int = 0

    def is_due(self, now: int) -> bool:
        # A subscription's key is renewed as it expires.
        is_stale = not 0 <= now - self.granted_at < DAY_MS or 0 < self.expires_at <= now
        return bool(self.granted_at) and is_stale and not 0 < self.retry_at - now <= 3_600_000


class LicenseStatus(NamedTuple):
    state: LicenseState | Refusal
    message: str
    # When it stops being Pro, unless a check comes first.
    pro_until: int | None = None
    has_key: bool = False
    can_try: bool = False

    @property
    def is_pro(self) -> bool:
        return self.pro_until is not None


def file() -> Path:
    return user_folders.data_folder() / "license" / "standing.json"


def read() -> SavedLicense:
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        values = dict(json.loads(disk.read_text(file())))
        templates = values.pop("templates", ())
        saved = SavedLicense(**values)
        if list(map(type, saved)) == list(map(type, SavedLicense())):
            return saved._replace(problem=with_templates(saved.problem, templates))
    return SavedLicense()


def write(saved: SavedLicense) -> None:
    values = saved._asdict()
    if templates := templates_of(saved.problem):
        values["templates"] = templates
    disk.replace_text(file(), json.dumps(values))


def _of_key(saved: SavedLicense, now: int) -> LicenseStatus | None:
    if saved.refusal in REFUSALS:
        return LicenseStatus(Refusal(saved.refusal), REFUSALS[saved.refusal])
    if not saved.granted_at:
        return None
    if 0 < saved.expires_at <= now:
        return LicenseStatus(Refusal.EXPIRED, REFUSALS[Refusal.EXPIRED])
    if abs(now - saved.granted_at) >= OFFLINE_MS:
        return LicenseStatus(
            LicenseState.LAPSED,
            joined(" ", [Message("The license could not be confirmed for 14 days."), saved.problem]),
        )
    until = min(saved.granted_at + OFFLINE_MS, saved.expires_at or saved.granted_at + OFFLINE_MS)
    if saved.problem:
        return LicenseStatus(
            LicenseState.OFFLINE,
            Message(
                "Pro stays on until {day}. {problem}",
                day=f"{local(until):%Y-%m-%d}",
                problem=saved.problem,
            ),
            until,
        )
    ends = (
        Message("Pro is licensed until {day}.", day=f"{local(saved.expires_at):%Y-%m-%d}")
        if saved.expires_at
        else Message("Pro is licensed.")
    )
    return LicenseStatus(LicenseState.LICENSED, ends, until)


def of(saved: SavedLicense, now: int) -> LicenseStatus:
    key, ends = _of_key(saved, now) if Polar.of_this_build() else None, saved.trial_at + TRIAL_MS
    if key and key.is_pro:
        found = key
    elif saved.trial_at and now < ends:
        left = Message(
            "The trial of Pro has {days} left.",
            days=counted(min(math.ceil((ends - now) / DAY_MS), 14), "day", "days"),
        )
        found = LicenseStatus(LicenseState.TRIAL, joined(" ", [left, key.message]) if key else left, ends)
    elif saved.trial_at:
        found = key or LicenseStatus(LicenseState.TRIAL_OVER, Message("The trial of Pro has ended."))
    else:
        found = key or LicenseStatus(LicenseState.FREE, Message("You are using the free edition."))
    return found._replace(has_key=bool(key), can_try=not (saved.trial_at or found.is_pro))
