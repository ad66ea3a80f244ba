"""A paragraph's new text, in the colours and other marks of the old."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from kanban_desktop.links.plane.rich_text.blocks import RichBlock
from kanban_desktop.links.plane.rich_text.characters import (
    CODE,
    PICTURE,
    Character,
    Effect,
    Mark,
    Style,
    html_of,
    text_of,
)
from kanban_desktop.links.plane.rich_text.editor_html import mark_for
from kanban_desktop.links.plane.rich_text.matching import equal_pairs, gaps

# Chinese and Japanese have no spaces, so there each character counts as a word.
_WORD = re.compile(r"[^\W\u2e80-\uffff]+|.", re.DOTALL)
_UNMARKED = Character("", "")


def _units(characters: Sequence[Character]) -> Iterator[range]:
    """Where the mentions, pictures and emoji are, of which only the first character has HTML."""
    for is_within, indexes in groupby(range(1, len(characters)), lambda at: not characters[at].html):
        if is_within:
            within = list(indexes)
            yield range(within[0] - 1, within[-1] + 1)


def _words(characters: Sequence[Character]) -> list[int]:
    """Where each word starts, and where the last one ends."""
    return [*(found.start() for found in _WORD.finditer(text_of(characters))), len(characters)]


def _kept(old: Sequence[Character], new: Sequence[Character]) -> list[tuple[int, int]]:
    """The characters of the words that stay, by their indexes in the old and the new text."""
    texts, starts = (text_of(old), text_of(new)), (_words(old), _words(new))
    old_words, new_words = (
        [text[start:end] for start, end in pairwise(bounds)]
        for text, bounds in zip(texts, starts, strict=True)
    )
    new_of = {
        starts[0][left] + step: starts[1][right] + step
        for left, right in equal_pairs(old_words, new_words)
        for step in range(len(old_words[left]))
    }
    # A unit stays whole or not at all, and giving up one can break another that overlaps it.
    old_units, new_units = list(_units(old)), list(_units(new))
    while True:
        old_of = {right: left for left, right in new_of.items()}
        broken = {at for unit in old_units if not _is_whole(unit, new_of) for at in unit if at in new_of}
        broken |= {
            old_of[at] for unit in new_units if not _is_whole(unit, old_of) for at in unit if at in old_of
        }
        if not broken:
            return sorted(new_of.items())
        for at in broken:
            del new_of[at]


def _is_whole(unit: range, other_of: dict[int, int]) -> bool:
    first = other_of.get(unit.start)
    return first is not None and all(other_of.get(at) == first + step for step, at in enumerate(unit))


class _Marker:
    def __init__(self) -> None:
        # One for each effect, so that neighbours share an element.
        self._marks: dict[Effect, Mark] = {}

    def marks(self, model: Character, style: Style, previous: Character) -> tuple[Mark, ...]:
        """Those of `model`, changed as little as gives the style."""
        # A space beside bold text is often bold on the ticket, though not on the card.
        shown = model.style if model.text.strip() else {mark.effect for mark in model.marks}
        marks = [
            mark
            for mark in model.marks
            if mark.effect in style or not mark.effect or mark.effect not in shown
        ]
        running = {mark.effect: mark for mark in previous.marks}
        order = list(running)
        missing = style - {mark.effect for mark in marks} - {PICTURE}
        for effect in sorted(missing, key=lambda one: (one == CODE, [*order, one].index(one), one)):
            marks.append(running.get(effect) or self._marks.setdefault(effect, mark_for(effect)))
        return tuple(marks)


def _model(shown: Sequence[Character], replaced: range) -> Character:
    """New text looks like the text that it replaces, or else like that beside it, as in an editor."""
    beside = shown[max(replaced.start - 1, 0) : replaced.start + 1]
    letters = (shown[at] for at in replaced if shown[at].text.strip())
    return next(letters, beside[0] if beside else _UNMARKED)


def trace_origins(old: Sequence[RichBlock], new: Sequence[RichBlock]) -> None:
    """Find phrases that went to another block, as when a paragraph is split, joined or made an item."""
    gap = Character("\n", "<br>")
    before = [one for block in old for one in (*block.characters, gap) if one.text]
    places = [(block, at) for block in new for at in range(len(block.characters) + 1)]
    after = [one for block in new for one in (*block.characters, gap)]
    kept = enumerate(_kept(before, after))
    for _, numbered in groupby(kept, lambda one: (one[1][0] - one[0], one[1][1] - one[0])):
        phrase = [pair for _, pair in numbered]
        # One word alone is likely to be chance.
        if sum(map(str.isalnum, _WORD.findall(text_of(before[left] for left, _ in phrase)))) < 2:
            continue
        for left, right in phrase:
            block, at = places[right]
            if at < len(block.characters):
                block.characters[at] = after[right]._replace(origin=before[left])


def reworded(old: Sequence[Character], new: Sequence[Character]) -> str:
    """The HTML of the new text. What the card did not show of the old stays where it was."""
    places = [at for at, one in enumerate(old) if one.text]
    shown = [old[at] for at in places]
    kept = _kept(shown, new)
    marker = _Marker()
    copied = places[0] if places else 0
    result = [_UNMARKED, *old[:copied]]

    def add(one: Character, model: Character, style: Style) -> None:
        result.append(one._replace(marks=marker.marks(model, style, result[-1])))

    for (olds, news), pair in zip(gaps(kept, range(len(shown)), range(len(new))), (*kept, None), strict=True):
        if olds:
            result += old[copied : places[olds.start]]
            copied = places[olds.start]
        if news:
            model = _model(shown, olds)
            for at in news:
                model = new[at].origin or model
                add(new[at], model, new[at].style)
        end = places[pair[0]] if pair else len(old)
        hidden = [one for one in old[copied:end] if not one.text]
        # A hidden break would show, once the break that stood for it is gone.
        if any(shown[at].text == "\n" for at in olds):
            hidden = [one for one in hidden if not one.html.startswith("<br")]
        result += hidden
        if pair:
            one, style = shown[pair[0]], new[pair[1]].style
            if one.style == style:
                result.append(one)
            else:
                add(one, one, style)
            copied = end + 1
    return html_of(result)
