"""What the drawer and its tabs work with."""

from dataclasses import dataclass
from typing import Protocol

from kanban_desktop.model.card import Summary
from kanban_desktop.ui.board.card_commands import CardCommands
from kanban_desktop.ui.drawer.drafts import Drafts
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.ports import ActionRunner, CardNavigator
from kanban_desktop.ui.review.try_commands import TryCommands
from kanban_desktop.ui.review.waiver_commands import WaiverCommands
from kanban_desktop.ui.review.work_commands import WorkCommands
from kanban_desktop.ui.session import BoardSession


@dataclass(frozen=True)
class DrawerContext:
    session: BoardSession
    drafts: Drafts
    actions: ActionRunner
    navigator: CardNavigator
    cards: CardCommands
    work: WorkCommands
    trying: TryCommands
    waivers: WaiverCommands
    loop: LoopControl


class TabHost(Protocol):
    """The drawer, as one of its tabs sees it."""

    def cards(self) -> list[Summary]: ...

    def show_question(self) -> None: ...

    def show_changes(self, path: str = "") -> None: ...
