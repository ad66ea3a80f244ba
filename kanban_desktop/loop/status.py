"""What a run tells those who watch it, and what it reports at its end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.model.text import counted


class Working(NamedTuple):
    card: str
    title: str
    stage: str
    agent: str
    started_at: int
    log: Path


class Upcoming(NamedTuple):
    card: str
    title: str
    step: str
    waits: str


class Finished(NamedTuple):
    working: Working
    outcome: str
    reason: str


@dataclass(frozen=True)
class RunStatus:
    started_at: int
    # running, finishing (the current stage is the last), stopping, or ended.
    phase: str = "running"
    working: Working | None = None
    upcoming: tuple[Upcoming, ...] = ()
    attempts: tuple[Finished, ...] = ()
    dispatches: int = 0
    budget: int = 0
    # finished, cancelled, paused, budget or failed.
    ended: str = ""
    reason: str = ""
    ended_at: int = 0

    def tally(self) -> str:
        def count(outcome: str, stage: str = "") -> int:
            return sum(one.outcome == outcome and stage in ("", one.working.stage) for one in self.attempts)

        counts = {
            "implemented": count("done", "implementation"),
            "blocked": count("blocked"),
            "failed": count("failed") + count("unlaunchable"),
        }
        spent = counted(self.dispatches, "dispatch", "dispatches")
        spent = (
            f"{self.dispatches} of {counted(self.budget, 'dispatch', 'dispatches')}" if self.budget else spent
        )
        return " · ".join([spent, *(f"{number} {word}" for word, number in counts.items() if number)])

    def as_json(self) -> dict[str, Any]:
        return {
            "ended": self.ended,
            "reason": self.reason,
            "dispatches": self.dispatches,
            "started_at": self.started_at,
            "ended_at": self.ended_at,
            "attempts": [
                {
                    "card": work.card,
                    "stage": work.stage,
                    "agent": work.agent,
                    "outcome": outcome,
                    "reason": reason,
                }
                for work, outcome, reason in self.attempts
            ],
            "waiting": [{"card": one.card, "reason": one.waits} for one in self.upcoming if one.waits],
        }
