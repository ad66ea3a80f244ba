"""What a run tells those who watch it, and what it reports at its end."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kanban_desktop.loop.live_conversation import LiveConversation
from kanban_desktop.loop.outcome import FAILURES
from kanban_desktop.loop.power import PowerState
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message, english, joined
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.spending import Spending, dollars
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.model.vocabulary import (
    AGENT_STAGES,
    LandingOutcome,
    Outcome,
    Stage,
)

if TYPE_CHECKING:
    from kanban_desktop.delivery.rehearsal import Rehearsal

# How much of its history a run that watches keeps, and any run shows to another process.
RECENT_JOBS = 200
FAILURES_IN_A_ROW = 3
NOTE_LENGTH = 300
# In a history, in place of the outcome of an attempt that a stronger model makes again.
ESCALATED = "escalated"
_NO_LOG = Path()


class RunPhase(StrEnum):
    RUNNING = "running"
    # For an allowance to reset.
    WAITING = "waiting"
    # The current stage is the last.
    FINISHING = "finishing"
    STOPPING = "stopping"
    ENDED = "ended"


class RunEnding(StrEnum):
    FINISHED = "finished"
    CANCELLED = "cancelled"
    PAUSED = "paused"
    BUDGET = "budget"
    FAILED = "failed"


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
    # While an agent CLI is at work.
    live: LiveConversation | None = None
    # None while the sandbox is off.
    sandbox: SandboxKind | None = None

    @property
    def how(self) -> str:
        sandbox = self.sandbox.words if self.sandbox else ""
        return joined(" · ", (self.agent, self.model, self.thinking, sandbox, self.progress))


class UpcomingStep(NamedTuple):
    card: str
    title: str
    step: str
    waits: str
    waits_for_base: bool = False


class FinishedJob(NamedTuple):
    working: ActiveJob
    # For an attempt, an `Outcome` or `ESCALATED`; for checks, the proof's state; for a landing, its outcome.
    outcome: str
    reason: str
    # For an attempt, a `Cause`; for checks, the `ProofKind`.
    cause: str = ""

    def for_the_report(self) -> Self:
        """Without what only a window shows, for a job that is no longer among the recent ones."""
        return self._replace(working=self.working._replace(log=_NO_LOG), reason=english(self.reason))


class LaunchRecord(NamedTuple):
    stage: str
    agent: str
    # As the CLI named it, else as it was asked for.
    model: str
    # Only what the CLI printed, under its own keys.
    figures: Mapping[str, float]
    spent: Spending = Spending()


class CardResult(NamedTuple):
    """How a card's last job ended."""

    outcome: str
    reason: str
    # Of its last attempt other than a verifier's. Checks or a landing may have followed.
    summary: str
    # What its last verifier found, if one came after that.
    verdict: str = ""


@dataclass(frozen=True)
class RunTotals:
    """Over the whole run. It grows with the number of cards, and not with the number of jobs."""

    jobs: int = 0
    implemented: frozenset[str] = frozenset()
    landed: int = 0
    blocked: int = 0
    failed: int = 0
    # (stage, agent, model) -> how many.
    launches: Mapping[tuple[str, str, str], int] = field(default_factory=dict)
    last_of_card: Mapping[str, CardResult] = field(default_factory=dict)
    # The last few, without those that were escalated.
    last_attempts: tuple[FinishedJob, ...] = ()
    # By the turns that have ended.
    spent: Spending = field(default_factory=Spending)

    def with_job(self, job: FinishedJob) -> Self:
        card, reason = job.working.card, shortened(job.reason, NOTE_LENGTH)
        is_attempt, earlier = job.working.stage in AGENT_STAGES, self.last_of_card.get(card)
        result = CardResult(job.outcome, reason, reason if is_attempt else "")
        if earlier and not is_attempt:
            result = result._replace(summary=earlier.summary, verdict=earlier.verdict)
        elif job.working.stage == Stage.VERIFICATION:
            result = result._replace(summary=earlier.summary if earlier else "", verdict=reason)
        totals = replace(self, jobs=self.jobs + 1, last_of_card={**self.last_of_card, card: result})
        if job.outcome == LandingOutcome.LANDED:
            return replace(totals, landed=self.landed + 1)
        if not is_attempt or job.outcome == ESCALATED:
            return totals
        totals = replace(totals, last_attempts=(*self.last_attempts, job)[-FAILURES_IN_A_ROW:])
        if job.outcome == Outcome.DONE and job.working.stage == Stage.IMPLEMENTATION:
            return replace(totals, implemented=self.implemented | {card})
        if job.outcome == Outcome.BLOCKED:
            return replace(totals, blocked=self.blocked + 1)
        return replace(totals, failed=self.failed + 1) if job.outcome in FAILURES else totals

    def with_card(self, card: str, outcome: Outcome, reason: str = "") -> Self:
        """For a card that the run changed with no job, so that the brief has it."""
        last = self.last_of_card.get(card, CardResult(outcome, "", ""))
        last = last._replace(reason=shortened(reason, NOTE_LENGTH)) if reason else last
        return replace(self, last_of_card={**self.last_of_card, card: last})

    def with_launch(self, launch: LaunchRecord) -> Self:
        key = (launch.stage, launch.agent, launch.model)
        launches = {**self.launches, key: self.launches.get(key, 0) + 1}
        return replace(self, launches=launches, spent=self.spent.plus(launch.spent))


@dataclass(frozen=True)
class RunStatus:
    started_at: int
    phase: RunPhase = RunPhase.RUNNING
    # It takes any card, and not only those that it was given.
    whole_board: bool = False
    working: tuple[ActiveJob, ...] = ()
    # The cards whose last attempt is about to be made again, by another agent or model.
    retrying: frozenset[str] = frozenset()
    upcoming: tuple[UpcomingStep, ...] = ()
    # Attempts, checks and landings, in the order that they ended. This and `launches` may have
    # only the recent ones, so count with `totals`.
    history: tuple[FinishedJob, ...] = ()
    launches: tuple[LaunchRecord, ...] = ()
    totals: RunTotals = field(default_factory=RunTotals)
    dispatches: int = 0
    budget: int = 0
    # In dollars, with the turns that are still going.
    cost: float = 0
    max_cost: float = 0
    stops_at: int | None = None
    resumes_at: int | None = None
    ended: RunEnding | None = None
    reason: str = ""
    ended_at: int = 0
    # A link's name -> why its last round failed.
    link_problems: Mapping[str, BoardError] = field(default_factory=dict)
    # The tickets that were closed at their source before their work had landed, in words.
    link_news: tuple[str, ...] = ()
    # Why pull requests could not be followed, at the last look.
    pull_request_problems: tuple[str, ...] = ()
    # The branch that new cards start from and land on.
    base: str = ""
    # What the rehearsal is doing, while it runs.
    rehearsing: str = ""
    rehearsal_log: Path | None = None
    rehearsal: "Rehearsal | None" = None
    # At the end: that the board's files were committed, could not be, or are left for the person to commit.
    board_note: str = ""
    board_uncommitted: bool = False
    power: PowerState = field(default_factory=PowerState)
    # For a run that watches the board: how many jobs it had done when it last ran out of work.
    idle_after: int | None = None

    @property
    def warnings(self) -> tuple[str, ...]:
        """Of the project, the computer or a link, and so said once for the run and not for each card."""
        of_links = (
            Message("{heading}: {text}", heading=name, text=str(error))
            for name, error in self.link_problems.items()
        )
        return (
            *(self.rehearsal.warnings if self.rehearsal else ()),
            *self.power.warnings,
            *of_links,
            *self.link_news,
            *self.pull_request_problems,
        )

    @property
    def attempts(self) -> list[FinishedJob]:
        return [one for one in self.history if one.working.stage in AGENT_STAGES]

    def _of_stage(self, stage: str) -> list[dict[str, str]]:
        return [
            {"card": one.working.card, "outcome": one.outcome, "reason": one.reason}
            for one in self.history
            if one.working.stage == stage
        ]

    def tally(self) -> str:
        totals, spent = self.totals, counted(self.budget or self.dispatches, "dispatch", "dispatches")
        if self.budget:
            spent = Message("{dispatches} of {spent}", dispatches=self.dispatches, spent=spent)
        cost = dollars(self.cost) if self.cost else ""
        if self.max_cost:
            cost = Message("{cost} of {cap}", cost=dollars(self.cost), cap=dollars(self.max_cost))
        counts = {
            Message("{count} implemented"): len(totals.implemented),
            Message("{count} landed"): totals.landed,
            Message("{count} blocked"): totals.blocked,
            Message("{count} failed"): totals.failed,
        }
        return joined(
            " · ", [spent, cost, *(words.format(count=count) for words, count in counts.items() if count)]
        )

    def as_json(self) -> dict[str, Any]:
        stages, models = Counter[str](), Counter[tuple[str, str]]()
        for (stage, agent, model), count in self.totals.launches.items():
            stages[stage] += count
            models[agent, model] += count
        return {
            "ended": self.ended or "",
            "reason": self.reason,
            "base": self.base or None,
            "dispatches": self.dispatches,
            **self.totals.spent._asdict(),
            "started_at": self.started_at,
            "ended_at": self.ended_at,
            "by_stage": dict(stages),
            "by_model": [
                {"agent": agent, "model": model or None, "dispatches": count}
                for (agent, model), count in models.items()
            ],
            "usage": [
                {"agent": agent, "stage": stage, "model": model or None, "printed": dict(figures)}
                for stage, agent, model, figures, _ in self.launches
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
                    "sandbox": work.sandbox or SandboxKind.NONE,
                }
                for work, outcome, reason, cause in self.attempts
            ],
            "link_problems": {name: str(error) for name, error in self.link_problems.items()},
            "rehearsal": self.rehearsal.as_json() if self.rehearsal else None,
            "power": self.power._asdict(),
            "warnings": list(self.warnings),
            "checks": self._of_stage(Stage.CHECKS),
            "landings": self._of_stage(Stage.LANDING),
            "waiting": [{"card": one.card, "reason": one.waits} for one in self.upcoming if one.waits],
        }
