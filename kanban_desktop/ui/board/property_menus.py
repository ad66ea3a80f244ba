"""The menus that set a card's column, assignee, priority, labels and parent."""

from collections.abc import Callable, Coroutine
from functools import partial
from itertools import islice
from typing import Any

from PySide6.QtWidgets import QMenu

from kanban_desktop.model.card import AI, HUMAN, PRIORITIES, Assignee, Summary
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import is_closed
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import AssigneeKind
from kanban_desktop.ui.board.card_commands import CardCommands
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.menus import add_choice, known_labels, known_people

_PARENTS_OFFERED = 12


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


def _parents(menu: QMenu, commands: CardCommands, cards: list[Summary]) -> None:
    board, own = commands.session.snapshot, {card.id for card in cards}
    present = [board.parent_of(card) for card in cards]
    if (parent := present[0]) and len(cards) == 1:
        add_choice(menu, tr("Open the parent"), partial(commands.open_card, parent))
        menu.addSeparator()
    known = (one for one in map(board.needed, board.families) if one and not is_closed(one, board.columns))
    for one in islice(dict.fromkeys(one for one in known if one.id not in own), _PARENTS_OFFERED):
        chosen = all(other == one for other in present)
        add_choice(
            menu,
            shortened(one.title, 60),
            _later(commands, commands.set_parent, cards, one.id),
            chosen=chosen,
        )
    has_none = not any(card.parent for card in cards)
    add_choice(menu, tr("None"), _later(commands, commands.set_parent, cards, ""), chosen=has_none)
    menu.addSeparator()
    add_choice(menu, tr("Another card…"), _later(commands, commands.choose_parent, cards))


CARD_PROPERTIES = {
    Message("Column"): _columns,
    Message("Assignee"): _assignees,
    Message("Priority"): _priorities,
    Message("Labels"): _labels,
    Message("Parent"): _parents,
}
