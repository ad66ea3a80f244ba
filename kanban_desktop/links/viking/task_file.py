"""A task's file. An edit keeps what it does not know, and says which lines must go to the archive."""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime

from kanban_desktop.model.text import block, one_line, printable

KEYS = ("id", "title", "status", "owner", "board", "updated")
SECTIONS = ("Goal", "Context", "Decisions", "Progress", "Next", "Questions", "Log")
_LOG_KEPT = 10
_HEADING = re.compile(rf"(?mi)^##[ \t]+({'|'.join(SECTIONS)})[ \t]*$")
# In a section, these would pass for a heading here, or for a header line in the protocol's grep.
_SPECIAL = rf" *(?:##[ \t]+(?:{'|'.join(SECTIONS)})[ \t]*$|(?:{'|'.join(KEYS)}):)"
_BOX = re.compile(r"\[[ xX]\]")


class TaskFile:
    def __init__(self, text: str) -> None:
        """Raises ValueError without a header. It is not YAML: a title may hold `: `."""
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        if not (parts := re.match(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)(.*)", text, re.DOTALL)):
            raise ValueError("it has no header")
        self._head, self._sections = parts[1].split("\n")[:-1], dict[str, str]()
        self._above, *rest = _HEADING.split(parts[2])
        for name, content in zip(rest[::2], rest[1::2], strict=True):
            self._sections[name.title()] = block(f"{self._sections.get(name.title(), '')}\n{content}")
        # What has left the file, verbatim, under its section's name.
        self.folded: dict[str, list[str]] = {}

    @classmethod
    def blank(cls) -> "TaskFile":
        return cls("---\n" + "".join(f"{key}:\n" for key in KEYS) + "---\n")

    def value(self, key: str) -> str:
        found = (line.partition(":")[2] for line in self._head if line.startswith(f"{key}:"))
        return one_line(printable(next(found, "")))

    def set_value(self, key: str, value: str) -> None:
        line = f"{key}: {one_line(value)}".rstrip()
        places = [place for place, old in enumerate(self._head) if old.startswith(f"{key}:")] or [
            len(self._head)
        ]
        self._head[places[0] : places[0] + 1] = [line]

    @property
    def updated_at(self) -> float | None:
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(self.value("updated").strip("'\"")).timestamp()
        return None

    def section(self, name: str) -> str:
        return block(printable(re.sub(rf"(?mi)^ (?={_SPECIAL})", "", self._sections.get(name, ""))))

    def fold(self, name: str, lines: list[str]) -> None:
        if any(line.strip() for line in lines):
            self.folded.setdefault(name, []).extend(lines)

    def set_section(self, name: str, text: str) -> None:
        text = re.sub(rf"(?mi)^(?={_SPECIAL})", " ", block(text))
        # Ticking a box loses nothing.
        staying, leaving = Counter(_BOX.sub("", line) for line in text.split("\n")), []
        for line in self._sections.get(name, "").split("\n"):
            staying[bare := _BOX.sub("", line)] -= 1
            if staying[bare] < 0:
                leaving.append(line)
        self.fold(name, leaving)
        self._sections[name] = text

    def add(self, name: str, line: str) -> None:
        self._sections[name] = block(f"{self._sections.get(name, '')}\n- {one_line(line)}")

    def fold_log(self) -> None:
        pointer, *entries = re.split(r"(?m)^(?=- \d{4}-)", self._sections.get("Log", ""))
        self.fold("Log", "".join(entries[:-_LOG_KEPT]).splitlines())
        self._sections["Log"] = pointer + "".join(entries[-_LOG_KEPT:])

    def text(self) -> str:
        sections = (f"## {name}\n{self._sections.get(name, '')}".rstrip() for name in SECTIONS)
        return (
            "---\n"
            + "\n".join(self._head)
            + "\n---\n\n"
            + "\n\n".join(filter(None, (block(self._above), *sections)))
            + "\n"
        )
