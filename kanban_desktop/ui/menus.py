"""For menus whose entries come from the board: a choice, and the commonest people and labels."""

from collections import Counter
from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QMenu

from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import shortened
from kanban_desktop.ui.parts.controls import unmarked

_MOST_ENTRIES = 25


def add_choice(menu: QMenu, text: str, run: Callable[[], object], *, chosen: bool | None = None) -> None:
    action = menu.addAction(unmarked(shortened(text, 60)))
    action.setCheckable(chosen is not None)
    action.setChecked(bool(chosen))
    action.triggered.connect(lambda: run())


def _commonest(names: Iterable[str]) -> list[str]:
    return sorted((name for name, _ in Counter(names).most_common(_MOST_ENTRIES)), key=str.casefold)


def known_labels(board: Snapshot) -> list[str]:
    return _commonest(label for card in board for label in card.labels)


def known_people(board: Snapshot) -> list[str]:
    return _commonest(
        card.assignee.name for card in board if card.assignee and card.for_human and card.assignee.name
    )
