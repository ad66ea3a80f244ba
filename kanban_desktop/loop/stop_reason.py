"""Why work was stopped before it had ended."""

from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import StopKind
from kanban_desktop.model.work_state import STOPPED_BY_PERSON


class StopReason(NamedTuple):
    kind: StopKind
    text: str


# Stop in the window, `kanban loop stop`, or Ctrl+C.
ON_REQUEST = StopReason(StopKind.REQUESTED, STOPPED_BY_PERSON)
BY_SIGNAL = StopReason(
    StopKind.SHUTDOWN,
    Message("The loop was ended by a signal, as at a shutdown or when its terminal closes."),
)
BY_FAULT = StopReason(StopKind.CUT_OFF, Message("The loop ended with an error of its own."))
