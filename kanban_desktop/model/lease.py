"""Who works on a card, and what they leave behind for the next one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kanban_desktop.model.columns import Column
from kanban_desktop.model.events import Event, in_force

LEASE_MS = 15 * 60_000
STAGES = ("definition", "triage", "implementation", "verification")
# The app holds a card for these. The cards with the last two are the landing queue.
CHECKS, ACCEPTED, LANDING = "checks", "accepted", "landing"
DOING = {
    "definition": "Defining",
    "triage": "Triaging",
    "implementation": "Implementing",
    "verification": "Verifying",
    CHECKS: "Running checks",
    ACCEPTED: "Waits to land",
    LANDING: "Landing",
}


@dataclass(frozen=True, slots=True)
class Lease:
    card: str
    session: str
    holder: str
    stage: str
    # The column that the card was in. The work is void once it leaves.
    column: str
    started_at: int
    expires_at: int
    # The transcript's name in local/runs.
    log: str = ""
    # The work is done in a chat of the person's, so anyone's marker in Activity counts.
    by_chat: bool = False
    # For a landing: the Done column to end in, and whether the person wants it even if checks fail.
    goal: str = ""
    forced: bool = False
    # For a landing that no person asked for: the tree that was proven, and the inputs that it was proven for.
    proven: str = ""

    @property
    def is_queued(self) -> bool:
        return self.stage in (ACCEPTED, LANDING)

    def void_because(self, column: Column, for_ai: bool) -> str:
        """Why the work no longer counts, given where the card is now and whose it is."""
        if column.id != self.column:
            return f"The card was moved to {column.title}."
        if self.stage in ("implementation", "verification") and not for_ai:
            return "The card is no longer assigned to AI."
        return ""


def queue_of(leases: Mapping[str, Lease]) -> list[Lease]:
    queued = (lease for lease in leases.values() if lease.is_queued)
    return sorted(queued, key=lambda lease: (lease.stage != LANDING, lease.started_at, lease.card))


class Handoff(NamedTuple):
    summary: str
    next_step: str = ""
    blockers: Sequence[str] = ()
    open_questions: Sequence[str] = ()
    files: Sequence[str] = ()
    by_app: bool = False

    def rows(self) -> list[tuple[str, str]]:
        rows = [
            ("Done", self.summary),
            ("Next", self.next_step),
            ("Blockers", "\n".join(self.blockers)),
            ("Questions", "\n".join(self.open_questions)),
            ("Files", ", ".join(self.files)),
        ]
        return [(name, text) for name, text in rows if text]

    def as_text(self) -> str:
        lines = [f"- {name}: " + text.replace("\n", "\n  ") for name, text in self.rows()]
        return "\n".join([*lines, f"- {BY_APP}."] if self.by_app else lines)


BY_APP = "Written by the app: the agent left no handoff"


def handoff_in(event: Event) -> Handoff | None:
    values = event.data.get("handoff")
    if not isinstance(values, Mapping):
        return None

    def texts(name: str) -> list[str]:
        found: Any = values.get(name)
        return [str(text) for text in found] if isinstance(found, list | tuple) else []

    return Handoff(
        str(values.get("summary", "")),
        str(values.get("next_step", "")),
        texts("blockers"),
        texts("open_questions"),
        texts("files"),
        bool(values.get("by_app")),
    )


def handoffs(events: Sequence[Event]) -> list[tuple[Event, Handoff]]:
    return [(event, handoff) for event in in_force(events) if (handoff := handoff_in(event))]
