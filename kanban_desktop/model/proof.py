"""The mark in which a card says what the app's checks showed."""

from collections.abc import Sequence

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted, shortened

FAILED, UNPROVEN = Message("Check failed"), Message("Not proven")
STALE = Message("{unproven}: The card or its code has changed since the checks ran.", unproven=UNPROVEN)
# Unproven, and no cause for alarm: a refactoring, docs or a new version number.
NOTHING_BROKE = Message("Nothing broke; no test shows the change")
WAITS = Message("Waits for its base")


def waiting(checks: Sequence[str], base: str) -> str:
    return shortened(
        Message(
            "{waits}: {checks} fails on {base} too.",
            waits=WAITS,
            checks=", ".join(checks),
            base=base or Message("the base"),
        ),
        300,
    )


def is_waiting(text: str) -> bool:
    """Its checks can say nothing of it yet. It is checked again when the base or the profile changes."""
    return text.startswith(WAITS)


def mark(ran: int, failed: Sequence[str], doubts: Sequence[str]) -> str:
    if failed:
        return shortened(f"{FAILED}: {', '.join(failed)}", 200)
    return (
        shortened(f"{UNPROVEN}: {' '.join(doubts)}", 600)
        if doubts
        else Message("{checks} passed", checks=counted(ran, "check", "checks"))
    )


def state_of(text: str) -> str:
    """passed, failed, unproven, or nothing before any checks."""
    if text.startswith(FAILED):
        return "failed"
    return text and ("passed" if text.endswith(" passed") and text[0].isdigit() else "unproven")


def outdated(text: str) -> str:
    return STALE if state_of(text) == "passed" else text


def with_doubt(text: str, doubt: str) -> str:
    if state_of(text) == "failed":
        return text
    earlier = text.removeprefix(f"{UNPROVEN}: ") if text.startswith(UNPROVEN) else ""
    return mark(0, (), [shortened(doubt, 300), earlier])
