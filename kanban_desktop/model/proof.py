"""The mark in which a card says what the app's checks showed."""

from collections.abc import Sequence

from kanban_desktop.model.text import counted, shortened

FAILED, UNPROVEN = "Check failed", "Not proven"
STALE = f"{UNPROVEN}: The card or its code has changed since the checks ran."
# Unproven, and no cause for alarm: a refactoring, docs or a new version number.
NOTHING_BROKE = "Nothing broke; no test shows the change"
WAITS = "Waits for its base"


def waiting(checks: Sequence[str], base: str) -> str:
    return shortened(f"{WAITS}: {', '.join(checks)} fails on {base or 'the base'} too.", 300)


def is_waiting(text: str) -> bool:
    """Its checks can say nothing of it yet. It is checked again when the base or the profile changes."""
    return text.startswith(WAITS)


def mark(ran: int, failed: Sequence[str], doubts: Sequence[str]) -> str:
    if failed:
        return shortened(f"{FAILED}: {', '.join(failed)}", 200)
    return shortened(f"{UNPROVEN}: {' '.join(doubts)}", 600) if doubts else f"{counted(ran, 'check')} passed"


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
