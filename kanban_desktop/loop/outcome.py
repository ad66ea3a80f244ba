"""How an attempt ended."""

from typing import NamedTuple

from kanban_desktop.model.usage import Usage


class Outcome(NamedTuple):
    # done, blocked, failed, unlaunchable, unrecorded, interrupted (a spent allowance), stopped or budget.
    kind: str
    reason: str = ""
    # One of `failures`' causes, or blocked, no_evidence or cancelled.
    cause: str = ""
    resets_at: int | None = None
    # What the CLI said of its allowance along the way.
    usage: Usage | None = None
    refused_thinking: bool = False


class UnfinishedError(Exception):
    """The attempt has no report to record."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.reason)
        self.outcome = outcome
