"""Menus whose entries come from the board: columns, people, priorities and labels."""

from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QMenu

from kanban_desktop.model.card import AI, HUMAN, PRIORITIES, Assignee, Summary
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import shortened
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import unmarked

if TYPE_CHECKING:
    from kanban_desktop.ui.page import BoardPage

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


def _later(
    page: "BoardPage", command: Callable[..., Coroutine[Any, Any, None]], *args: object
) -> Callable[[], None]:
    return lambda: page.session.spawn(command(*args))


def _columns(menu: QMenu, page: "BoardPage", cards: list[Summary]) -> None:
    board = page.session.snapshot
    for column in board.columns:
        here = all(board.columns.find(card.column) == column for card in cards)
        add_choice(menu, column.title, _later(page, page.cards.move, cards, column), chosen=here)


def _assignees(menu: QMenu, page: "BoardPage", cards: list[Summary]) -> None:
    people = [(name, Assignee("human", name)) for name in known_people(page.session.snapshot)]
    for text, who in [("AI", AI), (tr("A person"), HUMAN), *people, (tr("Nobody: the loop decides"), None)]:
        chosen = all(card.for_ai if who == AI else card.assignee == who for card in cards)
        add_choice(
            menu, text, _later(page, page.cards.assign, cards, ":".join(who or ["none"])), chosen=chosen
        )
    menu.addSeparator()
    add_choice(menu, tr("Someone by name…"), _later(page, page.cards.assign_by_name, cards))


def _priorities(menu: QMenu, page: "BoardPage", cards: list[Summary]) -> None:
    for priority, name in enumerate(PRIORITIES):
        chosen = all(card.priority == priority for card in cards)
        add_choice(
            menu,
            f"P{priority} · {translate(name)}",
            _later(page, page.cards.prioritize, cards, priority),
            chosen=chosen,
        )


def _labels(menu: QMenu, page: "BoardPage", cards: list[Summary]) -> None:
    for label in dict.fromkeys([*known_labels(page.session.snapshot), *cards[0].labels]):
        chosen = all(label in card.labels for card in cards)
        add_choice(menu, label, _later(page, page.cards.toggle_label, cards, label), chosen=chosen)
    menu.addSeparator()
    add_choice(menu, tr("New label…"), _later(page, page.cards.new_label, cards))


CARD_PROPERTIES = {
    Message("Column"): _columns,
    Message("Assignee"): _assignees,
    Message("Priority"): _priorities,
    Message("Labels"): _labels,
}
