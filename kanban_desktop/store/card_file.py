"""A card to and from the text of its file. Reads widely, writes narrowly."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, NamedTuple

from kanban_desktop.model.agent_names import CLIS, ON_CARDS
from kanban_desktop.model.card import BLANK, FIELDS, OWN_FIELDS, Card, is_id
from kanban_desktop.model.errors import ConflictMarksError, UnreadableError
from kanban_desktop.model.field_spec import FieldSpec
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import differences
from kanban_desktop.model.text import quoted
from kanban_desktop.store import body, header, mwnn_header
from kanban_desktop.store import header_values as values

EMPTY = "---\n---\n\n## Description\n\n## Acceptance criteria\n\n## Activity\n"
MARKER = "kanban"
_PER_CLI = {"models": "preferredModel", "thinking": "thinkingLevel"}
_CONFLICT = re.compile(r"\n<{7} .*?\n={7}\r?\n(?:.*?\n)??>{7} ", re.DOTALL)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class HeaderKey(NamedTuple):
    name: str
    read: Callable[[str], Any]
    write: Callable[[Any], str]


_Codec = tuple[Callable[[str], Any], Callable[[Any], str]]
_CODEC_OF_TYPE: dict[Any, _Codec] = {
    str: (values.read_optional_text, values.write_text),
    tuple[str, ...]: (values.read_list, values.write_list),
    int: (values.read_count, str),
    bool: (values.read_flag, values.write_flag),
}
# The fields that take more spellings, or fewer, than their type does.
_CODEC_OF_FIELD: dict[str, _Codec] = {
    **dict.fromkeys(("id", "title", "column"), (values.read_text, values.write_text)),
    **dict.fromkeys(("created_at", "updated_at"), (values.read_time, str)),
    "position": (values.read_position, values.write_position),
    "assignee": (values.read_assignee, values.write_assignee),
    "attachments": (values.read_attachments, values.write_attachments),
    "priority": (values.read_priority, str),
    "estimate_ms": (values.read_milliseconds, str),
    "progress": (values.read_percent, str),
}


def _header_key(spec: FieldSpec) -> HeaderKey:
    if spec.enum:
        return HeaderKey(spec.header_key, lambda raw: spec.member(values.read_word(raw).lower()), str)
    return HeaderKey(spec.header_key, *(_CODEC_OF_FIELD.get(spec.name) or _CODEC_OF_TYPE[spec.type]))


_KEYS = {name: _header_key(spec) for name, spec in FIELDS.items() if spec.header_key}
_FIELD_OF = {key.name.lower(): name for name, key in _KEYS.items()}
_PER_CLI_FIELD_OF = {prefix.lower(): name for name, prefix in _PER_CLI.items()}
# MWNN Kanban cannot read a card that lacks one of these.
_REQUIRED = ("id", "title", "column", "position", "created_at")
_ORDER = (
    *("id", "title", "column", "position", "assignee", "preferredModel"),
    *(f"{prefix}.{cli}" for prefix in _PER_CLI.values() for cli in ON_CARDS),
    *("createdAt", "updatedAt", "dependsOn", MARKER),
    *(_KEYS[name].name for name in OWN_FIELDS),
)


class ParsedCard(NamedTuple):
    card: Card
    # The fields that the file has. None if it has the marker too, and so has lost none.
    stated: Collection[str] | None
    # Text above the first heading.
    preamble: str

    def _unsure(self) -> list[str]:
        """Our own fields that MWNN Kanban may have stripped."""
        if self.stated is None:
            return []
        per_cli = (name for name in _PER_CLI if not _only_ours(getattr(self.card, name)))
        return [*(name for name in OWN_FIELDS if name not in self.stated), *per_cli]

    def completed(self, known: Card) -> Card:
        """With the journal's values for what MWNN Kanban has stripped, which is not the same as cleared."""
        found = {name: getattr(known, name) for name in self._unsure()}
        for name in _PER_CLI.keys() & found.keys():
            found[name] = tuple(sorted([*getattr(self.card, name), *_only_ours(found[name])]))
        is_same = all(getattr(self.card, name) == value for name, value in found.items())
        return self.card if is_same else replace(self.card, **found)


def _only_ours(per_cli: tuple[tuple[str, str], ...]) -> list[tuple[str, str]]:
    """The values for the CLIs that MWNN Kanban does not know."""
    return [(cli, value) for cli, value in per_cli if cli and cli not in CLIS]


def _needs_marker(card: Card) -> bool:
    has_own_field = any(getattr(card, name) != getattr(BLANK, name) for name in OWN_FIELDS)
    return has_own_field or bool(_only_ours((*card.models, *card.thinking)))


def _fields(typed: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for spelling, raw in typed.items():
        if name := _FIELD_OF.get(spelling):
            try:
                found[name] = _KEYS[name].read(raw)
            except ValueError as error:
                raise UnreadableError(
                    Message(
                        "`{key}` is {raw}, but {error}", key=_KEYS[name].name, raw=quoted(raw), error=error
                    )
                ) from error
            continue
        prefix, _, cli = spelling.partition(".")
        if (name := _PER_CLI_FIELD_OF.get(prefix)) and (value := values.read_text(raw)):
            found[name] = tuple(sorted([*found.get(name, ()), (cli, value)]))
    return found


def _has_conflict(source: str) -> bool:
    # Where the sides differ in their line endings, the conflict begins on the first line.
    lines = f"\n{source}"
    return (start := lines.find("\n<<<<<<< ")) >= 0 and bool(_CONFLICT.match(lines, start))


def parse(source: str, file: str, *, by_hand: bool = False) -> ParsedCard:
    """`by_hand` says that a person typed it, however much it looks like a save of MWNN Kanban's."""
    if "<" in source and _has_conflict(source):
        raise ConflictMarksError(Message("it has an unresolved merge conflict"))
    typed, content = header.parse(source.removeprefix("\ufeff"), str if by_hand else mwnn_header.requoted)
    found = _fields(typed)
    found["id"] = found.get("id") or file[: -len(".md")]
    if not is_id(found["id"]):
        raise UnreadableError(
            Message("its id {id} is not up to 80 letters, digits, `-`, `_` or `.`", id=quoted(found["id"]))
        )
    if not found.get("title"):
        raise UnreadableError(Message("its header has no `title`"))
    found.update(body.sections(content))
    preamble = found.pop("preamble", "")
    return ParsedCard(Card(**found), None if MARKER in typed else found.keys(), preamble)


def _header_values(old: Card, new: Card, marked: bool) -> dict[str, str | None]:
    written: dict[str, str | None] = {}
    for name, (before, after) in differences(old, new).items():
        if key := _KEYS.get(name):
            omitted = after == getattr(BLANK, name) and name not in _REQUIRED
            written[key.name] = None if omitted else key.write(after)
        elif prefix := _PER_CLI.get(name):
            for cli, _ in sorted(set(before) ^ set(after)):
                value = dict(after).get(cli)
                written[f"{prefix}.{cli}".rstrip(".")] = values.write_text(value) if value else None
    if marked != _needs_marker(new):
        written[MARKER] = None if marked else "1"
    return written


def render(source: str, old: Card, new: Card) -> str:
    """`source`, which reads as `old`, with only the lines changed that make it read as `new`."""
    lines = _LINE.findall(source)
    top, bottom = [n for n, line in enumerate(lines) if header.BOUNDARY.match(line.lstrip("\ufeff"))][:2]
    newline = "\r\n" if lines[top].endswith("\r\n") else "\n"
    head, rest = lines[top + 1 : bottom], lines[bottom + 1 :]
    marked = any(entry.key == MARKER for entry in header.entries(head))
    # An edit can give the header MWNN Kanban's layout or take that away, and no value may change with it.
    head = _LINE.findall(mwnn_header.requoted("".join(head)))
    head = header.edited(head, _header_values(old, new, marked), _ORDER, newline)
    head = _LINE.findall(mwnn_header.requoted("".join(head), values.read_text))
    for name in body.HEADINGS:
        if getattr(old, name) != getattr(new, name):
            rest = body.edited(rest, name, getattr(new, name), newline)
    closing = lines[bottom]
    if rest and not closing.endswith("\n"):
        closing += newline
    return "".join([*lines[: top + 1], *head, closing, *rest])


def fresh(card: Card) -> str:
    # No real card has these values, so each required key gets written.
    return render(EMPTY, replace(BLANK, column="\n", position=float("inf"), created_at=-1), card)


def shell(source: str, card: Card) -> str:
    """The file without its sections' text: all that the journal's values cannot rebuild."""
    return render(source, card, replace(card, description="", criteria="", activity=""))
