"""Which lines of the diff on show the card's tests hold."""

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from kanban_desktop.delivery.review import Review
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.rework import standing_landing
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.language import tr
from kanban_desktop.workspace import diffs
from kanban_desktop.workspace.diffs import Hunk, Span


class LineHold(StrEnum):
    HELD = "held"
    NOT_HELD = "not_held"
    NOT_TRIED = "not_tried"


class MarginMark(NamedTuple):
    sign: str
    tone: str
    meaning: str


MARKS = {
    LineHold.HELD: MarginMark(
        "●", Tone.GOOD, tr("Held: a test of this card fails when this line is changed.")
    ),
    LineHold.NOT_HELD: MarginMark(
        "▲", Tone.WARNING, tr("Not held: this line was changed, and the card's tests still passed. Read it.")
    ),
    LineHold.NOT_TRIED: MarginMark(
        "○", "muted", tr("Not tried: there was no small change to make in this line, or no time for it.")
    ),
}
# For each source file, by line number. Its other added lines were not tried.
Margins = Mapping[str, Mapping[int, LineHold]]


def count_in_words(hold: LineHold, count: int) -> str:
    number = f"{count:,}"
    words = {
        LineHold.HELD: tr("{number} held", number=number),
        LineHold.NOT_HELD: tr("{number} not held", number=number),
        LineHold.NOT_TRIED: tr("{number} not tried", number=number),
    }
    return f"{MARKS[hold].sign} {words[hold]}"


def counts(*files: Mapping[int, LineHold]) -> Counter[LineHold]:
    return Counter(hold for lines in files for hold in lines.values())


def _moved(lines: Mapping[int, LineHold], hunks: Sequence[Hunk]) -> dict[int, LineHold]:
    """Without those that the hunks changed."""
    return {
        number + sum(len(one.new) - len(one.old) for one in hunks if one.old.stop < number): hold
        for number, hold in lines.items()
        if not any(number - 1 in one.old for one in hunks)
    }


def of(review: Review, detail: CardDetail) -> Margins:
    """Blocks. Empty if no line was tried, or the result is stale."""
    receipt, repository = review.receipt, review.repository
    found = receipt.findings if receipt else None
    if review.stale or not (receipt and found and found.held and repository and review.span):
        return {}
    margins: dict[str, dict[int, LineHold]] = {path: {} for path in found.changed_sources}
    for path, lines in found.held.files.items():
        margins[path] = dict.fromkeys(lines.held, LineHold.HELD) | dict.fromkeys(
            lines.not_held, LineHold.NOT_HELD
        )
    if not detail.card.lands_on and standing_landing(detail.events):
        # It was merged with what the base had gained, which may have moved its lines.
        since = Span(receipt.tree, review.span.work)
        try:
            for path in margins.keys() & diffs.paths_changed(repository, since):
                margins[path] = _moved(margins[path], diffs.hunks(repository, since, path))
        except BoardError:
            # Git no longer has the tree that was checked.
            return {}
    return {one.path: margins[one.path] for one in review.changes if one.path in margins and one.added}
