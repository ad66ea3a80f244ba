"""A dispatch's transcript on disk: one `kind<TAB>text` row on each line, with secrets redacted."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.agents.adapter import OutputKind, OutputLine
from kanban_desktop.model import activity
from kanban_desktop.model.text import printable
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor

KEPT_LOGS = 300
KEPT_BYTES = 500 * 1024 * 1024
_WORK = (OutputKind.SAYS, OutputKind.READ, OutputKind.EDIT, OutputKind.RUN, OutputKind.TOOL)


def log_name(moment: int, card_id: str, stage: str) -> str:
    return f"{activity.iso(moment).replace(':', '').replace('.', '')}-{card_id}-{stage}.log"


class Transcript:
    def __init__(self, path: Path, project: Path) -> None:
        self.path = path
        self.works_in(project)
        self._redact = Redactor(environment.of_person())
        self.began = False

    def works_in(self, folder: Path) -> None:
        """Paths under it are shown from there."""
        self._prefix = f"{folder}{os.sep}"

    def write(self, lines: Iterable[OutputLine]) -> None:
        rows = []
        for kind, group in groupby(lines, key=lambda line: line.kind):
            text = printable("\n".join(line.text for line in group)).rstrip()
            if text := self._redact(text.replace(self._prefix, "")):
                rows.append(f"{kind}\t" + text.replace("\n", f"\n{kind}\t") + "\n")
                self.began |= kind in _WORK
        if rows:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="utf-8", newline="") as file:
                file.writelines(rows)


class Tail(NamedTuple):
    lines: list[OutputLine]
    # Where to go on from.
    end: int
    # Whether output before `lines` was left out.
    skipped: bool


def read_tail(path: Path, start: int = 0, *, most_bytes: int = 64 * 1024) -> Tail:
    """The whole rows after `start`, or the last of them. Costs the same however long the file is."""
    try:
        with path.open("rb") as file:
            begin = max(start, file.seek(0, os.SEEK_END) - most_bytes)
            file.seek(begin)
            data = file.read(most_bytes)
    except OSError:
        return Tail([], start, False)
    data = data[: data.rfind(b"\n") + 1]
    rows = data.decode("utf-8", "replace").split("\n")[:-1]
    if begin > start:
        # Reading began in the middle of this one.
        rows = rows[1:]
    return Tail(
        [OutputLine(*row.split("\t", 1)) for row in rows if "\t" in row], begin + len(data), begin > start
    )


def prune(folder: Path) -> None:
    """Names start with the time, so they sort by age. The latest always stays."""
    size = 0
    for count, path in enumerate(sorted(folder.glob("*.*"), reverse=True)):
        with suppress(OSError):
            if count >= KEPT_LOGS or size > KEPT_BYTES:
                path.unlink()
            else:
                size += path.stat().st_size
