"""How an attempt ended."""

from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import Cause, Outcome

# The cause of an attempt that asked what is wanted, which a stronger model could only guess.
UNCERTAIN = "uncertain"
FAILURES = (Outcome.FAILED, Outcome.UNLAUNCHABLE)


_WITH_ADVICE = Message("{cause}\n\n{advice}")


def with_advice(cause: str, advice: str) -> str:
    return _WITH_ADVICE.format(cause=cause, advice=advice)


def without_advice(reason: str) -> str:
    """Its first paragraph."""
    if isinstance(reason, Message) and reason.template == _WITH_ADVICE.template:
        reason = reason.values["cause"]
    return reason.partition("\n\n")[0] if "\n\n" in reason else reason


class AttemptOutcome(NamedTuple):
    kind: Outcome
    reason: str = ""
    # A `Cause`, or `UNCERTAIN`.
    cause: str = ""
    resets_at: int | None = None
    # What the CLI said of its allowance along the way.
    usage: Usage | None = None
    refused_thinking: bool = False
    # It failed before the agent had said or done anything.
    never_began: bool = False

    @property
    def has_report(self) -> bool:
        return self.kind in (Outcome.DONE, Outcome.BLOCKED)

    @property
    def is_unusable(self) -> bool:
        """The CLI itself does not work here, whatever the card."""
        died = (self.kind, self.cause) == (Outcome.FAILED, Cause.ERROR) and self.never_began
        return died or self.kind is Outcome.UNLAUNCHABLE or self.cause == Cause.SIGN_IN


class UnfinishedError(Exception):
    """The attempt has no report to record."""

    def __init__(self, outcome: AttemptOutcome) -> None:
        super().__init__(outcome.reason)
        self.outcome = outcome
