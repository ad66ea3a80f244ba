"""Why work was stopped before it had ended."""

from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.model.status_line import STOPPED_BY_PERSON


class StopCause(StrEnum):
    # Stop in the window, `kanban loop stop`, or Ctrl+C.
    REQUESTED = "requested"
    # The system shuts down, the terminal closes, or something runs `kill`.
    SIGNAL = "signal"
    SERVER_AWAY = "server_away"
    # It expired, as it does while the machine sleeps, or somebody ended it.
    LEASE_LOST = "lease_lost"
    # It was moved, deleted or given to a person, or another machine has its ticket.
    CARD_TAKEN = "card_taken"
    APP_FAULT = "app_fault"


class StopReason(NamedTuple):
    cause: StopCause
    text: str


ON_REQUEST = StopReason(StopCause.REQUESTED, STOPPED_BY_PERSON)
BY_SIGNAL = StopReason(
    StopCause.SIGNAL, Message("The loop was ended by a signal, as at a shutdown or when its terminal closes.")
)
BY_FAULT = StopReason(StopCause.APP_FAULT, Message("The loop ended with an error of its own."))
