"""The shapes in which typed text is stored and quoted."""

import re
from collections.abc import Sequence

from kanban_desktop.model.message import PLACEHOLDER, Message, joined

# U+DC80 to U+DCFF are left for `surrogateescape`: they are the bytes of an argument that a
# non-UTF-8 locale could not decode.
_STRAY_SURROGATES = "[\ud800-\udc7f\udd00-\udfff]"
_BREAKS = r"[\n\r\v\f\x85\u2028\u2029]+"
_LEADING_BLANK_LINES = re.compile(r"\s*\n")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TERMINAL_CODES = r"\x1b\[[0-9;?]*[A-Za-z]"


def _encodable(text: str) -> str:
    try:
        return text.encode().decode()
    except UnicodeEncodeError:
        escaped = re.sub(_STRAY_SURROGATES, "\ufffd", text)
        return escaped.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _unless_same(original: str, changed: str) -> str:
    """A Message that needed no change stays one."""
    return original if changed == original else changed


def _unbroken(text: str) -> str:
    """With a space for each line break. A template with words stays, since it is its translation's key."""
    if not isinstance(text, Message):
        return re.sub(r"\s*\n\s*", " ", text)
    has_words = PLACEHOLDER.sub("", text.template).strip()
    template = text.template if has_words else _unbroken(text.template)
    return Message(template, **{name: _unbroken(value) for name, value in text.values.items()})


def one_line(text: str) -> str:
    if text.isprintable():
        return _unless_same(text, text.strip())
    line = " ".join(filter(None, (part.strip() for part in re.split(_BREAKS, _encodable(text)))))
    return _unless_same(_unbroken(text), line) if isinstance(text, Message) else line


def trimmed(text: str) -> str:
    """Without blank edge lines. The first line keeps its indentation, which matters in Markdown."""
    blank = _LEADING_BLANK_LINES.match(kept := text.rstrip())
    return _unless_same(text, kept[blank.end() :] if blank else kept)


def block(text: str) -> str:
    """Text of several lines, as a card's section holds it."""
    return _unless_same(text, trimmed(re.sub(r"\r\n|[\r\u2028\u2029]", "\n", _encodable(text))))


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    plain = _encodable(text)
    if "\x1b" in plain:
        plain = re.sub(_TERMINAL_CODES, "", plain)
    return _unless_same(text, _CONTROLS.sub("", plain))


def shortened(text: str, limit: int) -> str:
    line = one_line(text if len(text) <= limit * 4 else text[: limit * 4])
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cut(text: str, limit: int) -> str:
    """Unlike `shortened`, it keeps the lines."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def first_line(text: str, separator: str = "\n") -> str:
    """Up to the first separator. A Message that was joined from several keeps the first."""
    head = text.partition(separator)[0]
    if head == text:
        return text
    for value in text.values.values() if isinstance(text, Message) else ():
        if value.partition(separator)[0] == head:
            return first_line(value, separator)
    return head


def quoted(text: str) -> str:
    return f"“{shortened(text, 60)}”"


def counted(count: float, singular: str, plural: str) -> str:
    """scripts/translations.py makes the two templates from the nouns, which must be literals."""
    return Message(f"{{count}} {singular if count == 1 else plural}", count=f"{count:,}")


def some(names: Sequence[str], most: int = 8) -> str:
    listed = joined(", ", map(one_line, names[:most]))
    if len(names) <= most:
        return listed
    return Message("{names} and {count} more", names=listed, count=f"{len(names) - most:,}")


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size / 1000:.0f} kB"


def visible(command: str, kept: str = "") -> str:
    """A line break or a direction mark could hide a part of the command from whoever approves it."""
    return "".join(one if one.isprintable() or one in kept else ascii(one)[1:-1] for one in command)
