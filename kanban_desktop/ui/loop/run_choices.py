"""The parts of the board that Preview offers to run."""

from collections.abc import Sequence
from typing import NamedTuple

from kanban_desktop.loop.run_selection import WHOLE_BOARD, RunSelection
from kanban_desktop.model.card import Summary
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.model.vocabulary import Role
from kanban_desktop.ui.language import tr


class RunChoice(NamedTuple):
    words: str
    selection: RunSelection


def _of(cards: Sequence[Summary]) -> RunSelection:
    return RunSelection(frozenset(card.id for card in cards))


def run_choices(
    board: Snapshot, selected: Sequence[Summary], filtered: Sequence[Summary] | None
) -> list[RunChoice]:
    """The whole board comes first, and the selected cards last. `filtered` is None without a filter."""
    choices = [RunChoice(tr("Whole board"), WHOLE_BOARD)]
    if ready := board.columns.with_role(Role.READY):
        words = tr("Only {column}", column=shortened(ready.title, 16))
        choices.append(RunChoice(words, RunSelection(only_ready=True)))
    if filtered is not None:
        choices.append(RunChoice(tr("Filtered · {count}", count=f"{len(filtered):,}"), _of(filtered)))
    if len(selected) == 1 and board.children(selected[0]):
        words = tr("Children of {title}", title=quoted(shortened(selected[0].title, 22)))
        choices.append(RunChoice(words, RunSelection(parent=selected[0].id)))
    elif selected:
        choices.append(RunChoice(tr("Selected · {count}", count=f"{len(selected):,}"), _of(selected)))
    return choices
