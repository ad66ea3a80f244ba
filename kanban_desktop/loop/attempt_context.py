"""What a run gives an attempt."""

from collections.abc import Callable
from dataclasses import dataclass

from kanban_desktop.loop.budget import Budget
from kanban_desktop.loop.live_conversation import LiveConversation
from kanban_desktop.loop.status import LaunchRecord
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.settings.files import Settings


@dataclass(frozen=True)
class AttemptContext:
    settings: Settings
    # To look at. It is changed through the next two, which also tell those who watch the run.
    budget: Budget
    # Counts one dispatch against the budget, or says why there can be none.
    spend: Callable[[], str]
    # Counts dollars, and says whether the run is still under its cap.
    add_cost: Callable[[float], bool]
    launched: Callable[[LaunchRecord], None]
    show: Callable[[LiveConversation | None], None]
    # Shows a chat's prompt to the person.
    hand_over: Callable[[str], None]
    # How the agent is paid, in words.
    payment: str = ""
    # A card that was only to be filled in stays where it is.
    define_only: bool = False
    sandbox: SandboxKind = SandboxKind.NONE
