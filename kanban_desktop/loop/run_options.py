"""What the person chose for one run."""

from typing import NamedTuple

from kanban_desktop.loop.run_selection import WHOLE_BOARD, RunSelection
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings

# Where a person sees what the run waits for, and where a script waits for the run.
GIT_WAIT_S, SCRIPT_GIT_WAIT_S = 30 * 60, 30


class RunOptions(NamedTuple):
    # An agent's name, the orchestrator or chat. Empty leaves it to the settings, or else to the person.
    choice: str = ""
    # None leaves it to the settings.
    max_dispatches: int | None = None
    # No stage starts after this moment.
    stops_at: int | None = None
    parallel: int | None = None
    # With nothing left, it waits for more.
    watch: bool = False
    skip_rehearsal: bool = False
    # How long it waits for cards that git has put back. A run that watches waits until it is stopped.
    git_wait_s: float = GIT_WAIT_S
    # In dollars. None leaves it to the settings.
    max_cost: float | None = None
    selection: RunSelection = WHOLE_BOARD

    def budget(self, settings: Settings) -> int:
        return settings.get(declared.MAX_DISPATCHES) if self.max_dispatches is None else self.max_dispatches

    def cost_cap(self, settings: Settings) -> float:
        return settings.lowest(declared.MAX_COST) if self.max_cost is None else self.max_cost
