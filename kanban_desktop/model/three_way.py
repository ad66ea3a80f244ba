"""Merging two changes to one value. Replay and the merge of a card's file share these, and so agree."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from kanban_desktop.model import criteria

T = TypeVar("T")
# The fields of a card that can hold the changes of both sides.
DIVISIBLE = ("labels", "depends_on", "attachments", "models", "thinking", "criteria", "description")


class ClashError(Exception):
    """Both sides changed the same thing, each in its own way."""


class _Hunk(NamedTuple):
    start: int
    stop: int
    lines: tuple[str, ...]


def value(base: T, first: T, second: T) -> T:
    if first in (base, second):
        return second
    if second == base:
        return first
    raise ClashError


def members(base: Sequence[T], first: Sequence[T], second: Sequence[T]) -> tuple[T, ...]:
    """What either side added is in, and what either removed is out."""
    both = dict.fromkeys([*first, *second])
    return tuple(one for one in both if one not in base or (one in first and one in second))


def _hunks(base: Sequence[str], side: Sequence[str]) -> Iterator[_Hunk]:
    from difflib import SequenceMatcher

    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, base, side).get_opcodes():
        new = side[new_start:new_stop]
        if tag == "replace" and len(new) == stop - start:
            yield from (_Hunk(at, at + 1, (line,)) for at, line in enumerate(new, start))
        elif tag != "equal":
            yield _Hunk(start, stop, tuple(new))


def text(base: str, first: str, second: str, *, is_list: bool = False) -> str:
    """By line. Unlike in git, changes to neighbouring lines do not clash, nor do two additions."""
    with suppress(ClashError):
        return value(base, first, second)
    if not base and not is_list:
        raise ClashError
    old, *sides = (one.split("\n") if one else [] for one in (base, first, second))
    hunks = dict.fromkeys(hunk for side in sides for hunk in _hunks(old, side))
    merged: list[str] = []
    last = _Hunk(0, 0, ())
    for hunk in sorted(hunks, key=lambda one: one[:2]):
        if hunk.start < last.stop:
            raise ClashError
        repeated = last.lines if is_list and hunk[:2] == last[:2] else ()
        merged += [*old[last.stop : hunk.start], *(line for line in hunk.lines if line not in repeated)]
        last = hunk
    return "\n".join([*merged, *old[last.stop :]])


def _with_ticks(section: str, ticked: Sequence[str]) -> str:
    for number, item in enumerate(criteria.listed(section), 1):
        section = criteria.changed(section, number, item.text, done=item.text in ticked)
    return section


def _criteria(*sections: str) -> str:
    """Ticks apart from wording, so that one side may tick a criterion while the other adds the next."""
    base, first, second = (_with_ticks(section, ()) for section in sections)
    ticks = ([item.text for item in criteria.listed(section) if item.done] for section in sections)
    return _with_ticks(text(base, first, second, is_list=True), members(*ticks))


def _per_cli(*sides: Sequence[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    base, first, second = map(dict, sides)
    merged = {cli: value(base.get(cli), first.get(cli), second.get(cli)) for cli in {*first, *second}}
    return tuple(sorted((cli, chosen) for cli, chosen in merged.items() if chosen))


def field(name: str, base: Any, first: Any, second: Any) -> Any:
    """One field of a card, other than its Activity. Raises ClashError."""
    if base in (first, second) or first == second:
        return value(base, first, second)
    match name:
        case "labels" | "depends_on" | "attachments":
            return members(base, first, second)
        case "models" | "thinking":
            return _per_cli(base, first, second)
        case "criteria":
            return _criteria(base, first, second)
        case "description":
            return text(base, first, second)
    raise ClashError
