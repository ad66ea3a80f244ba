"""Whether the computer will stay up for a run."""

from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.model.message import Message


class Wakefulness(StrEnum):
    # It is turned off, or the answer is still to come.
    NOT_ASKED = "not_asked"
    KEPT = "kept"
    # No desktop session and no battery, as on a server: there is nobody to ask, and no cause to warn.
    NO_DESKTOP = "no_desktop"
    NOT_KEPT = "not_kept"


class PowerState(NamedTuple):
    awake: Wakefulness = Wakefulness.NOT_ASKED
    on_battery: bool = False

    @property
    def note(self) -> str:
        """What is no warning."""
        if self.awake is Wakefulness.KEPT:
            return Message("This computer is kept awake.")
        if self.awake is Wakefulness.NO_DESKTOP:
            return Message("No desktop session was found, so nothing keeps this computer awake.")
        return ""

    @property
    def warnings(self) -> tuple[str, ...]:
        found = []
        if self.awake is Wakefulness.NOT_KEPT:
            found.append(Message("This computer could not be kept awake. If it sleeps, the run waits."))
        if self.on_battery:
            found.append(Message("This computer is on battery. Plug it in for a long run."))
        return tuple(found)
