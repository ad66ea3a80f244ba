"""The shapes in which typed text is stored and quoted."""

import re
from collections.abc import Sequence

# U+DC80 to U+DCFF are left for `surrogateescape`: they are the bytes of an argument that a
# non-UTF-8 locale could not decode.
_STRAY_SURROGATES = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_BREAKS = re.compile(r"[\n\r\v\f\x85\u2028\u2029]+")
_LEADING_BLANK_LINES = re.compile(r"\A\s*\n")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def _encodable(text: str) -> str:
    return _STRAY_SURROGATES.sub("\ufffd", text).encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def one_line(text: str) -> str:
    if text.isprintable():
        return text.strip()
    return " ".join(filter(None, (part.strip() for part in _BREAKS.split(_encodable(text)))))


def trimmed(text: str) -> str:
    """Without blank edge lines. The first line keeps its indentation, which matters in Markdown."""
    return _LEADING_BLANK_LINES.sub("", text.rstrip())


def block(text: str) -> str:
    """Text of several lines, as a card's section holds it."""
    return trimmed(re.sub(r"\r\n|[\r\u2028\u2029]", "\n", _encodable(text)))


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROLS.sub("", _TERMINAL_CODES.sub("", _encodable(text)))


def shortened(text: str, limit: int) -> str:
    line = one_line(text[: limit * 4])
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cut(text: str, limit: int) -> str:
    """Unlike `shortened`, it keeps the lines."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def quoted(text: str) -> str:
    return f"“{shortened(text, 60)}”"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return ", ".join(map(one_line, names[:most])) + more


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size / 1000:.0f} kB"
