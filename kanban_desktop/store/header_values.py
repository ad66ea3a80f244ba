"""Values in a card's header.

The header is not YAML: MWNN Kanban writes `title: no` and `title: @x` as plain text. People and agents type
YAML all the same. Reading takes both; writing produces only what both read alike.
"""

import json
import math
import re
from functools import lru_cache
from typing import Any

from kanban_desktop.model.attachments import Attachment
from kanban_desktop.model.card import DEFAULT_PRIORITY, PRIORITIES, UNPLACED, Assignee
from kanban_desktop.model.clock import read_moment
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line
from kanban_desktop.model.vocabulary import AssigneeKind

_NOTHING = ("", "null", "~")
_DOUBLE = r'"(?:[^"\\]|\\.)*"'
_QUOTED = re.compile(rf"({_DOUBLE}|'(?:[^']|'')*')(?:\s+#.*)?", re.DOTALL)
_FOLDED = re.compile(r"[>|][+-]?[ \t]*\n")
# `#12` after a space is an issue number to a person, whatever YAML thinks.
_COMMENT_IN_TEXT = re.compile(r"\s#(?:\s.*)?$")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SIMPLE_LIST = re.compile(r"\[[\w ,.-]*\]")
_ITEM = rf'{_DOUBLE}|[^\s,"\'\[\]{{}}#][^,\[\]{{}}#\n]*'
_FLAT_LIST = re.compile(rf"\[ *(?:(?:{_ITEM})(?:, *(?:{_ITEM}))*)?\]")
_ASSIGNEE = re.compile(rf"\{{ *kind: *(ai|human) *(?:, *name: *({_DOUBLE}|[^,\n]*))? *\}}")
_PLAIN = re.compile(r'[^\W\d_][^:{}\[\]",#]*')
_YAML_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_UNSAFE_IN_YAML = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


def _yaml(raw: str) -> Any:
    # Imported here: the app writes no value that needs it, and it takes a tenth of a command's time.
    from kanban_desktop.store import plain_yaml

    return plain_yaml.load(raw)


def read_word(raw: str) -> str:
    if (number := raw.strip()).isdecimal():
        return number
    word = read_text(_COMMENT.sub("", raw))
    return "" if word.lower() in _NOTHING else word


def read_text(raw: str) -> str:
    raw = raw.strip()
    if raw[:1].isalnum() and "#" not in raw:
        return one_line(raw)
    if quoted := _QUOTED.fullmatch(raw):
        for parse in (json.loads, _yaml):
            try:
                return one_line(parse(quoted[1]))
            except ValueError:
                continue
        # "C:\dir" is neither JSON nor YAML, but its meaning is plain.
        return one_line(quoted[1][1:-1])
    if _FOLDED.match(raw):
        return one_line(raw.partition("\n")[2])
    return one_line(_COMMENT_IN_TEXT.sub("", raw) if "#" in raw else raw)


def read_optional_text(raw: str) -> str:
    return "" if raw.strip().lower() in (*_NOTHING, "false") else read_text(raw)


def read_list(raw: str) -> tuple[str, ...]:
    text = raw.strip()
    items: Any
    if _SIMPLE_LIST.fullmatch(text):
        items = text[1:-1].split(",")
    elif _FLAT_LIST.fullmatch(text):
        items = map(read_text, re.findall(_ITEM, text[1:-1]))
    elif text.startswith("[") or "\n" in raw.rstrip():
        items = _yaml(raw) or []
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise ValueError(Message("it should be a list such as [a, b]"))
    else:
        items = read_word(text).split(",")
    return tuple(filter(None, map(one_line, items)))


# A board has few.
@lru_cache(maxsize=256)
def read_assignee(raw: str) -> Assignee | None:
    if written := _ASSIGNEE.fullmatch(raw.strip()):
        return Assignee(AssigneeKind(written[1]), read_text(written[2] or ""))
    found = _yaml(raw) if ":" in raw else {"kind": read_word(raw)}
    if isinstance(found, dict) and isinstance(kind := found.get("kind"), str):
        name = found.get("name", "")
        if kind.lower() in _NOTHING:
            return None
        if kind.lower() in tuple(AssigneeKind) and isinstance(name, str):
            return Assignee(AssigneeKind(kind.lower()), "" if name in _NOTHING else one_line(name))
    raise ValueError(
        Message("it should be {ai} or {human}", ai="{ kind: ai }", human="{ kind: human, name: Sam }")
    )


def read_attachments(raw: str) -> tuple[Attachment, ...]:
    def attachment(item: str) -> Attachment:
        sha256, size, name, *_ = (*item.split(" ", 2), "", "")
        return Attachment.checked(name, int(size) if re.fullmatch(r"[0-9]{1,15}", size) else None, sha256)

    return tuple(map(attachment, read_list(raw)))


def read_position(raw: str) -> float:
    try:
        position = float(read_word(raw) or UNPLACED)
    except ValueError:
        position = math.nan
    if not math.isfinite(position):
        raise ValueError(Message("it should be a number such as 1000 or 1500.5"))
    return position


def read_time(raw: str) -> int:
    if (number := raw.strip()).isdecimal() and len(number) <= 15:
        return int(number)
    try:
        return read_moment(read_word(raw) or "0")
    except UsageError as error:
        raise ValueError(Message("it should be epoch milliseconds, or a date such as 2026-12-25")) from error


def read_milliseconds(raw: str) -> int:
    if not re.fullmatch(r"\d{0,15}", word := read_word(raw)):
        raise ValueError(Message("it should be a whole number of milliseconds"))
    return int(word or 0)


def read_count(raw: str) -> int:
    if not re.fullmatch(r"(?:-?\d{1,15})?", word := read_word(raw)):
        raise ValueError(Message("it should be a whole number"))
    return int(word or 0)


def read_priority(raw: str) -> int:
    word = read_word(raw).lower()
    for priority, name in enumerate(PRIORITIES):
        if word in (str(priority), f"p{priority}", name):
            return priority
    if word in ("", "medium"):
        return DEFAULT_PRIORITY
    raise ValueError(Message("it should be 0 (urgent) to 4 (lowest)"))


def read_percent(raw: str) -> int:
    """Anything else is another tool's `progress`, which must not break the card."""
    found = re.fullmatch(r"(100|\d\d?) ?%?", read_word(raw))
    return int(found[1]) if found else -1


def read_flag(raw: str) -> bool:
    return read_word(raw).lower() in ("true", "yes", "1")


def write_text(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.isprintable() and text.lower() not in _YAML_WORDS:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub(_UNSAFE_IN_YAML, lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _write_item(text: str) -> str:
    # Inside brackets, YAML also ends a plain word at a question mark.
    written = write_text(text)
    return json.dumps(text, ensure_ascii=False) if written == text and "?" in text else written


def write_list(items: tuple[str, ...]) -> str:
    return "[" + ", ".join(map(_write_item, items)) + "]"


def write_assignee(assignee: Assignee) -> str:
    name = f", name: {_write_item(assignee.name)}" if assignee.name else ""
    return f"{{ kind: {assignee.kind}{name} }}"


def write_attachments(attachments: tuple[Attachment, ...]) -> str:
    return write_list(tuple(f"{one.sha256} {one.size} {one.name}" for one in attachments))


def write_position(position: float) -> str:
    plain = f"{position:.6f}".rstrip("0").rstrip(".")
    return plain if float(plain) == position else repr(position)


def write_flag(flag: bool) -> str:
    return "true" if flag else "false"
