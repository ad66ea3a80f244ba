"""The list in a card's Acceptance criteria section. Edits touch one line and leave the rest."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from kanban_desktop.model import spaces
from kanban_desktop.model.errors import ConflictError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line, quoted, trimmed

_BULLET = r"(?:[-*+]|\d+[.)])[ \t]+"
_BOXED = rf"(?P<lead>[ \t]*(?:{_BULLET})?)\[ *(?:(?P<tick>[xX]) *)?\](?!\()[ \t]*(?P<text>\S.*)"
_PLAIN = rf"(?P<lead>{_BULLET})(?P<tick>)(?!\[ *(?:[xX] *)?\]\s*$)(?P<text>\S.*)"
_AS_WRITTEN = r"\n- \[([ x])\] (\S.*)"
_ONLY_BOXES = re.compile(r"(?:- \[[ x]\] \w.*+\n?)++(?<!\n)")


class Criterion(NamedTuple):
    text: str
    done: bool


def worded(text: str) -> str:
    """A criterion's text as it is stored and compared."""
    return spaces.plain(one_line(text))


def _list_end(lines: list[str]) -> int:
    """A heading of the person's own, such as `## Notes`, ends the list."""
    plain = map(spaces.plain_markdown, lines)
    return next((number for number, line in enumerate(plain) if line.startswith("## ")), len(lines))


def _items(lines: list[str]) -> Iterator[tuple[int, re.Match[str]]]:
    for number, line in enumerate(map(spaces.plain_markdown, lines)):
        if line.startswith("## "):
            return
        if item := re.fullmatch(_BOXED, line) or re.fullmatch(_PLAIN, line):
            yield number, item


def _criterion(item: re.Match[str]) -> Criterion:
    return Criterion(item["text"].rstrip(), item["tick"] in ("x", "X"))


# Reading one card asks for the same list several times.
@lru_cache(maxsize=8)
def listed(section: str) -> tuple[Criterion, ...]:
    # Most sections are only boxes, as the app writes them.
    boxes = re.findall(_AS_WRITTEN, f"\n{section}")
    if len(boxes) > section.count("\n") and not spaces.has_odd(section):
        return tuple([Criterion(text.rstrip(), tick == "x") for tick, text in boxes])
    return tuple([_criterion(item) for _, item in _items(section.split("\n"))])


def tally(section: str) -> tuple[int, int]:
    """How many are ticked, and how many there are. A scan asks it of every card."""
    if _ONLY_BOXES.fullmatch(section):
        return section.startswith("- [x]") + section.count("\n- [x]"), section.count("\n") + 1
    items = listed(section)
    return sum(item.done for item in items), len(items)


def has_any(section: str) -> bool:
    """Prose counts. An empty box, and whatever stands under a later heading, do not."""
    lines = section.split("\n")
    plain = map(spaces.plain_markdown, lines[: _list_end(lines)])
    return any(line.strip("-*+[] xX\t") for line in plain) or bool(listed(section))


def with_plain_spaces(section: str) -> str:
    """MWNN Kanban finds a criterion only if its bullet and box have plain spaces."""
    lines = section.split("\n")
    for number, item in list(_items(lines)):
        lines[number] = item[0]
    return "\n".join(lines)


def remarks(section: str) -> str:
    """Whatever the section holds besides the list."""
    lines = section.split("\n")
    items = dict(_items(lines))
    return trimmed("\n".join(line for number, line in enumerate(lines) if number not in items))


def added(section: str, texts: Iterable[str]) -> str:
    lines = section.split("\n")
    end = _list_end(lines)
    while end and not lines[end - 1].strip():
        end -= 1
    lines[end:end] = [f"- [ ] {text}" for text in map(worded, texts) if text]
    return trimmed("\n".join(lines))


def _find(lines: list[str], number: int, text: str) -> tuple[int, re.Match[str]]:
    """The criterion with this text: the `number`th, unless the list has shifted since it was read."""
    items = list(_items(lines))
    for line, item in [*items[number - 1 : number], *items]:
        if _criterion(item).text == spaces.plain(text):
            return line, item
    raise ConflictError(Message("The criterion {text} has been changed or removed.", text=quoted(text)))


def changed(section: str, number: int, text: str, *, done: bool | None = None, to: str | None = None) -> str:
    """Tick, untick or reword one criterion. Rewording it to nothing removes it."""
    lines = section.split("\n")
    line, item = _find(lines, number, text)
    old = _criterion(item)
    new = Criterion(old.text if to is None else worded(to), old.done if done is None else done)
    if not new.text:
        del lines[line]
    elif new != old:
        lines[line] = f"{item['lead']}[{'x' if new.done else ' '}] {new.text}"
    return trimmed("\n".join(lines))


def ticked(section: str, numbers: Iterable[int]) -> str:
    items = listed(section)
    for number in numbers:
        section = changed(section, number, items[number - 1].text, done=True)
    return section
