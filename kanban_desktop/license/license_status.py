"""What is known of the license between checks, and what that allows. The key is no part of it."""

import json
import math
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.license.polar import Polar
from kanban_desktop.model.clock import DAY_MS, local
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted
from kanban_desktop.settings import places
from kanban_desktop.store import disk

OFFLINE_MS = TRIAL_MS = 14 * DAY_MS
CANNOT_VALIDATE = Message("This build cannot validate license keys: it was made without the seller's ids.")
NO_KEY = Message("There is no license key in your keyring.")
REFUSALS = {
    "revoked": Message("This license key has been revoked, as when its subscription is cancelled."),
    "expired": Message("This license key has expired."),
    "device_limit": Message(
        "This key is active on as many devices as it allows. Deactivate it on one of them."
    ),
    "other_product": Message("This license key is for another product."),
    "unknown": Message("The license server no longer knows this key on this device. Enter the key again."),
}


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
    # licensed, offline, trial, lapsed, trial_over, free, or a key of REFUSALS.
    state: str
    message: str
    # When it stops being Pro, unless a check comes first.
    pro_until: int | None = None
    has_key: bool = False
    can_try: bool = False

    @property
    def is_pro(self) -> bool:
        return self.pro_until is not None


def file() -> Path:
    return places.data_folder() / "license" / "standing.json"


def read() -> SavedLicense:
    with suppress(FileNotFoundError, UnreadableError, ValueError, TypeError):
        known = SavedLicense(**json.loads(disk.read_text(file())))
        return known if list(map(type, known)) == list(map(type, SavedLicense())) else SavedLicense()
    return SavedLicense()


def write(known: SavedLicense) -> None:
    disk.replace_text(file(), json.dumps(known._asdict()))


def _of_key(known: SavedLicense, now: int) -> LicenseStatus | None:
    if known.refusal in REFUSALS:
        return LicenseStatus(known.refusal, REFUSALS[known.refusal])
    if not known.granted_at:
        return None
    if 0 < known.expires_at <= now:
        return LicenseStatus("expired", REFUSALS["expired"])
    if abs(now - known.granted_at) >= OFFLINE_MS:
        return LicenseStatus(
            "lapsed",
            Message(
                "The license could not be confirmed for 14 days. {problem}", problem=known.problem
            ).strip(),
        )
    until = min(known.granted_at + OFFLINE_MS, known.expires_at or known.granted_at + OFFLINE_MS)
    if known.problem:
        return LicenseStatus(
            "offline",
            Message(
                "Pro stays on until {local}. {problem}",
                local=f"{local(until):%Y-%m-%d}",
                problem=known.problem,
            ),
            until,
        )
    ends = (
        Message("Pro is licensed until {local}.", local=f"{local(known.expires_at):%Y-%m-%d}")
        if known.expires_at
        else Message("Pro is licensed.")
    )
    return LicenseStatus("licensed", ends, until)


def of(known: SavedLicense, now: int) -> LicenseStatus:
    key, ends = _of_key(known, now) if Polar.of_this_build() else None, known.trial_at + TRIAL_MS
    if key and key.is_pro:
        found = key
    elif known.trial_at and now < ends:
        left = Message(
            "The trial of Pro has {days} left.",
            days=counted(min(math.ceil((ends - now) / DAY_MS), 14), "day", "days"),
        )
        found = LicenseStatus("trial", f"{left} {key.message}" if key else left, ends)
    elif known.trial_at:
        found = key or LicenseStatus("trial_over", Message("The trial of Pro has ended."))
    else:
        found = key or LicenseStatus("free", Message("You are using the free edition."))
    return found._replace(has_key=bool(key), can_try=not (known.trial_at or found.is_pro))
