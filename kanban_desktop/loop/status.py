"""What a run tells those who watch it, and what it reports at its end."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.lease import CHECKS, LANDING, STAGES
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted

if TYPE_CHECKING:
    from kanban_desktop.delivery.rehearsal import Rehearsal


class ActiveJob(NamedTuple):
    card: str
    title: str
    stage: str
    agent: str
    started_at: int
    log: Path
    model: str = ""
    thinking: str = ""
    # Set once a chat's prompt is ready for the person.
    prompt: str = ""
    # For checks and a landing: how far they are.
    progress: str = ""

    @property
    def how(self) -> str:
        return " · ".join(filter(None, (self.agent, self.model, self.thinking, self.progress)))


class UpcomingStep(NamedTuple):
    card: str
    title: str
    step: str
    waits: str


class FinishedJob(NamedTuple):
    working: ActiveJob
    # An Outcome's kind or escalated; for checks, the proof's state; for a landing, its outcome.
    outcome: str
    reason: str
    cause: str = ""


class LaunchRecord(NamedTuple):
    stage: str
    agent: str
    # As the CLI named it, else as it was asked for.
    model: str
    # Only what the CLI printed, under its own keys.
    figures: Mapping[str, float]


@dataclass(frozen=True)
class RunStatus:
    started_at: int
    # running, waiting (for a reset), finishing (the current stage is the last), stopping, or ended.
    phase: str = "running"
    working: tuple[ActiveJob, ...] = ()
    # The cards whose last attempt is about to be made again, by another agent or model.
    retrying: frozenset[str] = frozenset()
    upcoming: tuple[UpcomingStep, ...] = ()
    # Attempts, checks and landings, in the order that they ended.
    history: tuple[FinishedJob, ...] = ()
    launches: tuple[LaunchRecord, ...] = ()
    dispatches: int = 0
    budget: int = 0
    stops_at: int | None = None
    resumes_at: int | None = None
    # finished, cancelled, paused, budget or failed.
    ended: str = ""
    reason: str = ""
    ended_at: int = 0
    # A link's name -> why its last round failed.
    link_problems: Mapping[str, BoardError] = field(default_factory=dict)
    # The branch that new cards start from and land on.
    base: str = ""
    # What the rehearsal is doing, while it runs.
    rehearsing: str = ""
    rehearsal_log: Path | None = None
    rehearsal: "Rehearsal | None" = None

    @property
    def warnings(self) -> tuple[str, ...]:
        """Of the project, and so said once for the run and not for each card."""
        return self.rehearsal.warnings if self.rehearsal else ()

    @property
    def attempts(self) -> list[FinishedJob]:
        return [one for one in self.history if one.working.stage in STAGES]

    def _of_stage(self, stage: str) -> list[dict[str, str]]:
        return [
            {"card": one.working.card, "outcome": one.outcome, "reason": one.reason}
            for one in self.history
            if one.working.stage == stage
        ]

    def tally(self) -> str:
        def count(outcome: str) -> int:
            return sum(one.outcome == outcome for one in self.attempts)

        built = {
            one.working.card
            for one in self.attempts
            if (one.outcome, one.working.stage) == ("done", "implementation")
        }
        counts = {
            "implemented": len(built),
            "landed": sum(one.outcome == "landed" for one in self.history),
            "blocked": count("blocked"),
            "failed": count("failed") + count("unlaunchable"),
        }
        spent = counted(self.budget or self.dispatches, "dispatch", "dispatches")
        spent = (
            Message("{dispatches} of {spent}", dispatches=self.dispatches, spent=spent)
            if self.budget
            else spent
        )
        return " · ".join([spent, *(f"{number} {word}" for word, number in counts.items() if number)])

    def as_json(self) -> dict[str, Any]:
        models = Counter((launch.agent, launch.model) for launch in self.launches)
        return {
            "ended": self.ended,
            "reason": self.reason,
            "base": self.base or None,
            "dispatches": self.dispatches,
            "started_at": self.started_at,
            "ended_at": self.ended_at,
            "by_stage": dict(Counter(launch.stage for launch in self.launches)),
            "by_model": [
                {"agent": agent, "model": model or None, "dispatches": count}
                for (agent, model), count in models.items()
            ],
            "usage": [
                {"agent": agent, "stage": stage, "model": model or None, "printed": dict(figures)}
                for stage, agent, model, figures in self.launches
                if figures
            ],
            "attempts": [
                {
                    "card": work.card,
                    "stage": work.stage,
                    "agent": work.agent,
                    "outcome": outcome,
                    "cause": cause or None,
                    "reason": reason,
                }
                for work, outcome, reason, cause in self.attempts
            ],
            "link_problems": {name: str(error) for name, error in self.link_problems.items()},
            "rehearsal": self.rehearsal.as_json() if self.rehearsal else None,
            "warnings": list(self.warnings),
            "checks": self._of_stage(CHECKS),
            "landings": self._of_stage(LANDING),
            "waiting": [{"card": one.card, "reason": one.waits} for one in self.upcoming if one.waits],
        }
