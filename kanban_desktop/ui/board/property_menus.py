"""The menus that set a card's column, assignee, priority and labels."""

from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtWidgets import QMenu

from kanban_desktop.model.card import AI, HUMAN, PRIORITIES, Assignee, Summary
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import AssigneeKind
from kanban_desktop.ui.board.card_commands import CardCommands
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.menus import add_choice, known_labels, known_people


def _later(
    commands: CardCommands, command: Callable[..., Coroutine[Any, Any, None]], *args: object
) -> Callable[[], None]:
    return lambda: commands.session.spawn(command(*args))


def _columns(menu: QMenu, commands: CardCommands, cards: list[Summary]) -> None:
    board = commands.session.snapshot
    for column in board.columns:
        here = all(board.columns.find(card.column) == column for card in cards)
        add_choice(menu, column.title, _later(commands, commands.move, cards, column), chosen=here)


def _assignees(menu: QMenu, commands: CardCommands, cards: list[Summary]) -> None:
    people = [(name, Assignee(AssigneeKind.HUMAN, name)) for name in known_people(commands.session.snapshot)]
    for text, who in [("AI", AI), (tr("A person"), HUMAN), *people, (tr("Nobody: the loop decides"), None)]:
        chosen = all(card.for_ai if who == AI else card.assignee == who for card in cards)
        add_choice(
            menu, text, _later(commands, commands.assign, cards, ":".join(who or ["none"])), chosen=chosen
        )
    menu.addSeparator()
    add_choice(menu, tr("Someone by name…"), _later(commands, commands.assign_by_name, cards))


def _priorities(menu: QMenu, commands: CardCommands, cards: list[Summary]) -> None:
    for priority, name in enumerate(PRIORITIES):
        chosen = all(card.priority == priority for card in cards)
        add_choice(
            menu,
            f"P{priority} · {translate(name)}",
            _later(commands, commands.prioritize, cards, priority),
            chosen=chosen,
        )


def _labels(menu: QMenu, commands: CardCommands, cards: list[Summary]) -> None:
    for label in dict.fromkeys([*known_labels(commands.session.snapshot), *cards[0].labels]):
        chosen = all(label in card.labels for card in cards)
        add_choice(menu, label, _later(commands, commands.toggle_label, cards, label), chosen=chosen)
    menu.addSeparator()
    add_choice(menu, tr("New label…"), _later(commands, commands.new_label, cards))


CARD_PROPERTIES = {
    Message("Column"): _columns,
    Message("Assignee"): _assignees,
    Message("Priority"): _priorities,
    Message("Labels"): _labels,
}
