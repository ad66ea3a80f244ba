"""What every screen of the window shares, whichever board is open."""

from dataclasses import dataclass

from kanban_desktop.ui.parts.notices import Notices
from kanban_desktop.ui.ports import ActionRunner
from kanban_desktop.ui.pro.licensing import Licensing
from kanban_desktop.ui.pro.timer import Stopwatch
from kanban_desktop.ui.saved_state import SavedState
from kanban_desktop.ui.tasks import Tasks


@dataclass(frozen=True)
class AppContext:
    actions: ActionRunner
    tasks: Tasks
    notices: Notices
    remembered: SavedState
    licensing: Licensing
    stopwatch: Stopwatch
