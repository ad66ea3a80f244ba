"""What widgets and commands may ask of the page and the window above them, which they never import."""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Column
from kanban_desktop.ui.drawer.tab_names import DrawerTab


class ActionRunner(Protocol):
    """The table of actions, by name. With no `cards`, an action applies to the chosen ones."""

    def title(self, name: str) -> str: ...

    def is_enabled(self, name: str, cards: list[Summary] | None = None) -> bool: ...

    def run(self, name: str, cards: list[Summary] | None = None) -> None: ...

    def fill(self, menu: QMenu, which: str) -> None: ...

    def pop_up(
        self,
        which: str,
        at: QWidget | QPoint,
        cards: list[Summary] | None = None,
        column: Column | None = None,
    ) -> None: ...

    def bind_board_keys(self, board: QWidget) -> None: ...

    async def show_palette(self) -> None: ...


class ShowCard(Protocol):
    """Opens a card of one board in the drawer, and first that board if another is on show."""

    def __call__(self, card_id: str, *, tab: DrawerTab | None = None, to_answer: bool = False) -> None: ...


class CardNavigator(Protocol):
    """Moves about the board that is on show. A card goes by its file, since an unreadable one has no id."""

    @property
    def open_file(self) -> str: ...

    def open_card(self, file: str) -> None: ...

    def close_drawer(self) -> None: ...

    def follow(self, files: Collection[str], *, take_keyboard: bool = True) -> bool: ...

    def clear_filter(self) -> None: ...


class BoardSwitcher(Protocol):
    """Changes which board is on show."""

    def come_forward(self) -> None: ...

    async def open_board(self, path: Path) -> object: ...

    async def open_card(self, project: Path, file: str = "") -> None: ...

    async def close_board(self, project: Path) -> bool: ...

    async def start_loop_of(self, project: Path) -> None: ...

    async def leave_portfolio(self) -> None: ...

    async def refresh_welcome(self) -> None: ...
