"""How an attempt ended."""

from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.agents import failures
from kanban_desktop.model.usage import Usage


class OutcomeKind(StrEnum):
    DONE = "done"
    BLOCKED = "blocked"
    FAILED = "failed"
    UNLAUNCHABLE = "unlaunchable"
    # There is a report, which could not be written to the card and is saved for the next start.
    UNRECORDED = "unrecorded"
    # The agent's allowance is spent.
    INTERRUPTED = "interrupted"
    STOPPED = "stopped"
    BUDGET = "budget"
    # In a run's history only: a stronger model makes the attempt again.
    ESCALATED = "escalated"


FAILURES = (OutcomeKind.FAILED, OutcomeKind.UNLAUNCHABLE)


class AttemptOutcome(NamedTuple):
    kind: OutcomeKind
    reason: str = ""
    # One of `failures`' causes, or blocked, no_evidence or cancelled.
    cause: str = ""
    resets_at: int | None = None
    # What the CLI said of its allowance along the way.
    usage: Usage | None = None
    refused_thinking: bool = False
    # It failed before the agent had said or done anything.
    never_began: bool = False

    @property
    def has_report(self) -> bool:
        return self.kind in (OutcomeKind.DONE, OutcomeKind.BLOCKED)

    @property
    def is_unusable(self) -> bool:
        """The CLI itself does not work here, whatever the card."""
        died = (self.kind, self.cause) == (OutcomeKind.FAILED, failures.ERROR) and self.never_began
        return died or self.kind is OutcomeKind.UNLAUNCHABLE or self.cause == failures.SIGN_IN


class UnfinishedError(Exception):
    """The attempt has no report to record."""

    def __init__(self, outcome: AttemptOutcome) -> None:
        super().__init__(outcome.reason)
        self.outcome = outcome
