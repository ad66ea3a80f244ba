"""Syntax colours. A file is read from its top, so that a hunk inside a string is coloured as one.

It is done in slices between frames. On a thread, the lexer would hold Python's lock against painting.
"""

import asyncio
import posixpath
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

from pygments.lexer import Lexer
from pygments.token import Token
from PySide6.QtCore import QObject, QTimer, Signal

from kanban_desktop.proof import lexers
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.workspace.file_diffs import FileSide

# (start, end, ink)
Run = tuple[int, int, str]
# Some lexers read all of a file in one step, and some take very long over a long line.
_MOST_BYTES, _LONGEST_LINE = 400_000, 500
SLICE_S = 0.003
# So that scrolling on finds its colours ready.
_LINES_AHEAD = 150
_INKS = (
    (Token.Comment, "muted"),
    (Token.Keyword.Constant, "code_constant"),
    (Token.Keyword, "code_keyword"),
    (Token.Operator.Word, "code_keyword"),
    (Token.String, "code_string"),
    (Token.Number, "code_constant"),
    (Token.Name.Builtin, "code_constant"),
    (Token.Name.Tag, "code_name"),
    (Token.Name.Function, "code_name"),
    (Token.Name.Class, "code_name"),
    (Token.Name.Decorator, "code_name"),
    (Token.Generic.Heading, "code_name"),
    (Token.Generic.Subheading, "code_name"),
)


@cache
def _ink_of(token: Any) -> str:
    return next((ink for kind, ink in _INKS if token in kind), "")


_lexer_for = lru_cache(maxsize=1024)(lexers.for_file)


def _runs_by_line(lexer: Lexer, lines: Sequence[str]) -> Iterator[list[Run]]:
    text = "".join(f"{line.removesuffix(chr(13))}\n" if len(line) < _LONGEST_LINE else "\n" for line in lines)
    runs, column = list[Run](), 0
    is_markdown = lexer.name == "Markdown"
    for _, token, value in lexer.get_tokens_unprocessed(text):
        # After a fence that it does not know, such as ```{note}, the lexer takes the prose for a code block.
        is_doubtful = is_markdown and token is Token.String.Backtick and "\n" in value.strip()
        ink = "" if is_doubtful else _ink_of(token)
        for number, part in enumerate(value.split("\n")):
            if number:
                yield runs
                runs, column = [], 0
            if ink and part:
                runs.append((column, column + len(part), ink))
            column += len(part)


class _Progress:
    def __init__(self) -> None:
        self.lines: list[list[Run]] = []
        # None until its lexer has been found.
        self.rest: Iterator[list[Run]] | None = None
        self.is_finished = False
        # The last line that was painted without its colours, and the last that is worth having ready.
        self.missed = self.wanted = 0


class Highlighter(QObject):
    # Lines that were asked for too early have their colours now.
    progressed = Signal()

    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self._sides: WeakKeyDictionary[FileSide, _Progress] = WeakKeyDictionary()
        self._queue: list[_Progress] = []
        self._timer = QTimer(self, interval=1)
        self._timer.timeout.connect(self._work)

    def runs(self, path: str, side: FileSide, number: int) -> Sequence[Run] | None:
        """None until that line has been reached."""
        if side.size > _MOST_BYTES:
            return ()
        if not (progress := self._sides.get(side)):
            progress = self._sides[side] = _Progress()
            self._session.spawn_for(self, self._begin(progress, path, side))
        known = len(progress.lines)
        if not progress.is_finished and number + _LINES_AHEAD > max(known, progress.wanted):
            progress.wanted = number + 2 * _LINES_AHEAD
            self._put_first(progress)
        if number <= known or progress.is_finished:
            return progress.lines[number - 1] if number <= known else ()
        progress.missed = max(progress.missed, number)
        self._put_first(progress)
        return None

    def _put_first(self, progress: _Progress) -> None:
        if progress.rest and self._queue[-1:] != [progress]:
            self._queue = [*(other for other in self._queue if other is not progress), progress]
            self._timer.start()

    async def _begin(self, progress: _Progress, path: str, side: FileSide) -> None:
        lexer = await asyncio.to_thread(_lexer_for, posixpath.basename(path))
        progress.rest = _runs_by_line(lexer, side.lines) if lexer else iter(())
        self._put_first(progress)

    def _work(self) -> None:
        deadline = perf_counter() + SLICE_S
        while self._queue and perf_counter() < deadline:
            progress = next((one for one in reversed(self._queue) if one.missed), self._queue[-1])
            assert progress.rest, "it is queued once it has its lexer"
            if (runs := next(progress.rest, None)) is None:
                progress.is_finished = True
            else:
                progress.lines.append(runs)
            if progress.missed and (progress.is_finished or len(progress.lines) >= progress.missed):
                progress.missed = 0
                self.progressed.emit()
            if progress.is_finished or len(progress.lines) >= progress.wanted:
                self._queue.remove(progress)
        if not self._queue:
            self._timer.stop()
