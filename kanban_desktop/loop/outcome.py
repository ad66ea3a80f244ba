"""How an attempt ended."""

from typing import NamedTuple

from kanban_desktop.agents import failures
from kanban_desktop.model.usage import Usage


class AttemptOutcome(NamedTuple):
    # done, blocked, failed, unlaunchable, unrecorded, interrupted (a spent allowance), stopped or budget.
    kind: str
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
    def is_unusable(self) -> bool:
        """The CLI itself does not work here, whatever the card."""
        died = (self.kind, self.cause) == ("failed", failures.ERROR) and self.never_began
        return died or self.kind == "unlaunchable" or self.cause == failures.SIGN_IN


class UnfinishedError(Exception):
    """The attempt has no report to record."""

    def __init__(self, outcome: AttemptOutcome) -> None:
        super().__init__(outcome.reason)
        self.outcome = outcome
