"""An agent's identity on this machine, and the rule for when a holder is lost."""

from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import NamedTuple

from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.events import Actor
from kanban_desktop.model.lease import Claim
from kanban_desktop.model.vocabulary import ActorKind

# Someone outside the sandbox may know the holder to be alive, so whoever is inside waits longer.
_UNSEEN_MS = 3_600_000


class Process(NamedTuple):
    pid: int
    # Tells it from a later process that is given the same number.
    started: float
    # The process namespace in which the number holds.
    space: str


class SessionOrigin(NamedTuple):
    """What a front end knows of whoever is calling."""

    # What later commands find the session by. None if they will name it.
    key: str | None = None
    harness: str = ""
    cwd: str = ""
    terminal: str = ""
    processes: tuple[Process, ...] = ()


class Liveness(Enum):
    ALIVE = "alive"
    GONE = "gone"
    UNKNOWN = "unknown"
    # It has a process, which cannot be seen from here.
    UNSEEN = "unseen"


class SessionStatus(StrEnum):
    ACTIVE = "active"
    IDLE = "idle"
    CLOSED = "closed"
    CRASHED = "crashed"


@dataclass(frozen=True, eq=False, repr=False)
class Session(ByValue):
    """One agent, from its first command to its last."""

    id: str
    agent_name: str
    started_at: int
    last_seen_at: int
    harness: str = ""
    cwd: str = ""
    # The terminal that it was started in, if any.
    terminal: str = ""
    processes: tuple[Process, ...] = ()
    # CLOSED or CRASHED, until it is heard from again.
    ended: str = ""
    summary: str = ""

    @property
    def actor(self) -> Actor:
        return Actor(ActorKind.AGENT, self.agent_name, self.id)


def is_lost(claim: Claim, life: Liveness, now: int) -> bool:
    if life in (Liveness.ALIVE, Liveness.GONE):
        return life is Liveness.GONE
    return now > claim.lapses_at + (_UNSEEN_MS if life is Liveness.UNSEEN else 0)
