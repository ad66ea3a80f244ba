"""Who works on a card."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from kanban_desktop.model.columns import Column
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message

LEASE_MS = 15 * 60_000
STAGES = ("definition", "triage", "implementation", "verification")
# The app holds a card for these. The cards with the last two are the landing queue.
CHECKS, ACCEPTED, LANDING = "checks", "accepted", "landing"
# Held by someone whom the loop did not start: an agent in a terminal, or a person.
CLAIM = "claim"
DOING = {
    "definition": Message("Defining"),
    "triage": Message("Triaging"),
    "implementation": Message("Implementing"),
    "verification": Message("Verifying"),
    CHECKS: Message("Running checks"),
    ACCEPTED: Message("Waits to land"),
    LANDING: Message("Landing"),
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
    # For a claim: the holder's last sign of life, and how much silence it outlasts.
    seen_at: int = 0
    patience_ms: int = 0
    by_person: bool = False
    # On a server's board: where the holder is.
    machine: str = ""

    @property
    def can_expire(self) -> bool:
        """A server cannot see a loop die, as the loop's own machine can."""
        return bool(self.machine) and self.stage != CLAIM

    @property
    def lapses_at(self) -> int:
        return self.seen_at + self.patience_ms

    def is_of(self, actor: Actor) -> bool:
        """A person has no session, and goes by name."""
        return self.session == actor.session or (self.by_person and actor[:2] == ("person", self.holder))

    def renewed(self, now: int) -> "Lease":
        return replace(self, seen_at=now, expires_at=now + self.expires_at - self.seen_at)

    @property
    def is_queued(self) -> bool:
        return self.stage in (ACCEPTED, LANDING)

    def void_because(self, column: Column, for_ai: bool) -> str:
        """Why the work no longer counts, given where the card is now and whose it is."""
        if column.id != self.column:
            return Message("The card was moved to {title}.", title=column.title)
        if self.stage in ("implementation", "verification") and not for_ai:
            return Message("The card is no longer assigned to AI.")
        return ""


def queue_of(leases: Mapping[str, Lease], machine: str) -> list[Lease]:
    queued = (lease for lease in leases.values() if lease.is_queued and lease.machine == machine)
    return sorted(queued, key=lambda lease: (lease.stage != LANDING, lease.started_at, lease.card))
