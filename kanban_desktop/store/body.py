"""A card file's three sections."""

import re

from kanban_desktop.model import spaces
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import trimmed

HEADINGS = {
    "description": Message("Description"),
    "criteria": Message("Acceptance criteria"),
    "activity": Message("Activity"),
}
_NAMES = {"description": "description", "acceptance": "criteria", "activity": "activity"}
_GAP = rf"[ \t{spaces.WIDE}{spaces.INVISIBLE}]"
_START = rf"[{spaces.INVISIBLE}]*##{_GAP}+"
_WORDS = rf"(?:description|acceptance(?={_GAP}+criteria)|activity)"
_HEADING = rf"(?ia){_START}({_WORDS})(?:(?<=ance){_GAP}+criteria)?(?:{_GAP}*:)?{_GAP}*\s*+"
# A line that would split the card, or pass for a merge conflict, is stored behind one more space.
# MWNN Kanban takes any kind of space after the hashes.
_SPECIAL = rf" *(?:[{spaces.INVISIBLE}]*##(?:[^\S\n]|[{spaces.INVISIBLE}])+{_WORDS}|<{{7}}|>{{7}})"
_TO_INDENT = rf"(?im)^(?={_SPECIAL})"
_INDENTED = rf"(?i)\n (?={_SPECIAL})"
_SECOND_LEVEL = re.compile(r"(##(?<!###)(?!#).*)")
_AS_WRITTEN = [f"## {heading}" for heading in HEADINGS.values()]


def _spans(lines: list[str]) -> dict[str, range]:
    """Each section's lines, without its heading. A repeated heading is only text.

    So is one in another spelling, where the card has the exact one: MWNN Kanban saves that inside a section.
    """
    found: dict[str, tuple[bool, bool, int]] = {}
    for number, line in enumerate(lines):
        if "##" in line and (heading := re.fullmatch(_HEADING, line)):
            name = _NAMES[heading[1].lower()]
            rank = line[2:].strip() != HEADINGS[name], not line.isascii(), number
            found[name] = min(found.get(name, rank), rank)
    starts = {name: found[name][-1] for name in sorted(found, key=lambda name: found[name][-1])}
    ends = [*starts.values(), len(lines)]
    spans = {name: range(start + 1, end) for (name, start), end in zip(starts.items(), ends[1:], strict=True)}
    # Text with no heading above it is the description, where the card has no other.
    return {"preamble" if "description" in spans else "description": range(ends[0]), **spans}


def _text_in(part: str) -> str:
    """`part` begins with the line break before its first line."""
    return trimmed(re.sub(_INDENTED, "\n", part) if "\n " in part else part)


def sections(body: str) -> dict[str, str]:
    # Most cards have the three headings as they are written and no others, and need no look at each line.
    parts = _SECOND_LEVEL.split(body)
    if parts[1::2] == _AS_WRITTEN and not parts[0] and parts[2].endswith("\n") and parts[4].endswith("\n"):
        return dict(zip(HEADINGS, map(_text_in, parts[2::2]), strict=True))
    lines = body.split("\n")
    return {
        name: _text_in("\n" + "\n".join(lines[span.start : span.stop]))
        for name, span in _spans(lines).items()
    }


def _with_heading(lines: list[str], name: str, newline: str) -> list[str]:
    spans = _spans(lines)
    heading = f"## {HEADINGS[name]}{newline}"
    if name == "description" and spans[name].start == 0:
        at = next((number for number, line in enumerate(lines) if line.strip()), len(lines))
        gap = [newline] if at == spans[name].stop < len(lines) else []
        return [*lines[:at], heading, *gap, *lines[at:]]
    if name in spans:
        at = spans[name].start - 1
        return lines if lines[at].isascii() else [*lines[:at], heading, *lines[at + 1 :]]
    if name == "criteria" and "activity" in spans:
        at = spans["activity"].start - 1
        return [*lines[:at], heading, newline, *lines[at:]]
    return [*lines, *([newline] if not lines or lines[-1].strip() else []), heading]


def _replaced(old: list[str], new: list[str], newline: str) -> list[str]:
    """`new`, in which every line that `old` has too keeps its own line ending."""
    lines = [line + newline for line in new]
    if any(not line.endswith(newline) or line.endswith("\r" + newline) for line in old):
        from difflib import SequenceMatcher

        plain = [line.removesuffix("\n").removesuffix("\r") for line in old]
        for old_at, new_at, size in SequenceMatcher(None, plain, new).get_matching_blocks():
            lines[new_at : new_at + size] = old[old_at : old_at + size]
    return lines


def edited(lines: list[str], name: str, text: str, newline: str) -> list[str]:
    """The body's lines, with their endings, after one section's text has been set."""
    if lines and not lines[-1].endswith("\n"):
        lines = [*lines[:-1], lines[-1] + newline]
    lines = _with_heading(lines, name, newline)
    span = _spans(lines)[name]
    filled = [number for number in span if lines[number].strip()]
    start, stop = (filled[0], filled[-1] + 1) if filled else (span.start, span.start)
    new = re.sub(_TO_INDENT, " ", text).split("\n") if text else []
    return [*lines[:start], *_replaced(lines[start:stop], new, newline), *lines[stop:]]
