"""How a card that is being tried stands."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path


class TryPhase(Enum):
    PREPARING = auto()
    RUNNING = auto()
    STOPPING = auto()
    # By itself, with exit code 0.
    ENDED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class TryStatus:
    card: str
    phase: TryPhase = TryPhase.PREPARING
    log: Path | None = None
    # Only while it runs, and always on this machine.
    address: str = ""
    problem: str = ""

    @property
    def is_live(self) -> bool:
        return self.phase not in (TryPhase.ENDED, TryPhase.FAILED)
