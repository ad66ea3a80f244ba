"""Turns the table of actions into shortcuts, menus and the command palette."""

import inspect
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from kanban_desktop.model.card import Summary
from kanban_desktop.model.columns import Column
from kanban_desktop.ui.action_table import ACTIONS, Action, Target, WindowCommands
from kanban_desktop.ui.board import property_menus
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.menu_table import MENUS, OCCASIONAL, SUBMENUS
from kanban_desktop.ui.parts.controls import pop_up
from kanban_desktop.ui.parts.picker import matching, pick
from kanban_desktop.ui.parts.rows import Row

_BY_NAME = {action.name: action for action in ACTIONS}


def _keys(action: Action) -> list[str]:
    return action.keys.split(", ") if action.keys else []


def _shown_keys(action: Action) -> str:
    return next(
        (QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText) for keys in _keys(action)), ""
    )


def _works_anywhere(keys: str) -> bool:
    """Other keys mean something else in a field, so they work only among the columns."""
    return "Ctrl" in keys or keys == "F10"


class Actions:
    """Whether an action applies is asked when it is wanted, so there is no state to keep in step."""

    def __init__(self, widget: QWidget, window: WindowCommands) -> None:
        self._widget, self._window = widget, window
        self._bind(widget, anywhere=True)

    def _bind(self, widget: QWidget, *, anywhere: bool) -> None:
        context = (
            Qt.ShortcutContext.WindowShortcut if anywhere else Qt.ShortcutContext.WidgetWithChildrenShortcut
        )
        for action in ACTIONS:
            for keys in _keys(action):
                if _works_anywhere(keys) == anywhere:
                    shortcut = QShortcut(QKeySequence(keys), widget)
                    shortcut.setContext(context)
                    shortcut.activated.connect(partial(self.run, action.name))

    def bind_board_keys(self, board: QWidget) -> None:
        self._bind(board, anywhere=False)

    def _target(self, cards: list[Summary] | None, column: Column | None = None) -> Target:
        page = self._window.page
        return Target(
            self._window, cards if cards is not None else page.chosen_cards() if page else [], column
        )

    def title(self, name: str) -> str:
        return _BY_NAME[name].title

    def is_enabled(self, name: str, cards: list[Summary] | None = None, column: Column | None = None) -> bool:
        target = self._target(cards, column)
        if (not name.startswith("app.") and not self._window.page) or (
            name.startswith("card.") and not target.cards
        ):
            return False
        return bool(_BY_NAME[name].enabled(target))

    def run(self, name: str, cards: list[Summary] | None = None, column: Column | None = None) -> None:
        if self.is_enabled(name, cards, column):
            result = _BY_NAME[name].run(self._target(cards, column))
            if inspect.iscoroutine(result):
                self._window.context.tasks.spawn(result)

    def fill(
        self, menu: QMenu, which: str, cards: list[Summary] | None = None, column: Column | None = None
    ) -> None:
        page = self._window.page
        for name in MENUS[which]:
            if not name:
                menu.addSeparator()
            elif name in SUBMENUS:
                self.fill(submenu := menu.addMenu(SUBMENUS[name]), name, cards, column)
                shown = (one for one in submenu.actions() if one.isVisible() and not one.isSeparator())
                submenu.menuAction().setVisible(any(shown))
            elif action := _BY_NAME.get(name):
                keys = "" if which == "tray" else _shown_keys(action)
                entry = menu.addAction(f"{action.in_menu or action.title}\t{keys}".rstrip())
                entry.setData(name)
                if action.chosen:
                    entry.setCheckable(True)
                    entry.setChecked(action.chosen(self._target(cards)))
                entry.setEnabled(self.is_enabled(name, cards, column))
                entry.setVisible(entry.isEnabled() or name not in OCCASIONAL)
                entry.triggered.connect(lambda _checked=False, name=name: self.run(name, cards, column))
            elif name == "properties" and page and cards:
                for title, fill in property_menus.CARD_PROPERTIES.items():
                    fill(menu.addMenu(translate(title)), page.cards, cards)

    def pop_up(
        self,
        which: str,
        at: QWidget | QPoint,
        cards: list[Summary] | None = None,
        column: Column | None = None,
    ) -> None:
        self.fill(menu := QMenu(self._widget), which, cards, column)
        pop_up(menu, at)

    async def show_palette(self) -> None:
        page, cards = self._window.page, self._target(None).cards
        names = [
            name
            for name in _BY_NAME
            if name not in ("app.palette", "app.show") and self.is_enabled(name, cards)
        ]
        rows = [
            Row(self.title(name), partial(self.run, name, cards), hint=_shown_keys(_BY_NAME[name]))
            for name in names
        ]
        if page and cards:

            def move(column: Column) -> None:
                page.session.spawn(page.cards.move(cards, column))

            rows += [
                Row(tr("Move to column: {title}", title=one.title), partial(move, one))
                for one in page.session.snapshot.columns
            ]

        def find(text: str) -> list[Row]:
            found = (
                page.cards.rows(text, lambda card: page.open_card(card.file)) if page and text.strip() else []
            )
            return matching(rows, text) + found

        await pick(self._widget, tr("Commands and cards"), find, "", lines=1)
