"""A transcript, shown through a bounded window onto its file."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import (
    QFontMetrics,
    QResizeEvent,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
)
from PySide6.QtWidgets import QApplication, QDialog, QTextEdit, QWidget

from kanban_desktop.agents.output import TOOL_CALLS, OutputKind, OutputLine
from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.model.vocabulary import AGENT_STAGES, Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, ElidedLabel, button, column, row, styled, tooltip
from kanban_desktop.ui.parts.dialogs import finished
from kanban_desktop.ui.parts.notices import Notices, open_path
from kanban_desktop.ui.session import BoardSession

_LINES_KEPT = 2000
# Nobody can read a flood, and laying it out would make the window pause.
_LINES_AT_ONCE, _LINES_OF_A_FLOOD = 200, 40
_LINE_LENGTH = 1200
_INKS: dict[str, str] = {
    OutputKind.OUTPUT: "muted",
    OutputKind.NOTE: "muted",
    OutputKind.READ: "muted",
    OutputKind.TOOL: "muted",
    OutputKind.ERROR: Tone.BAD,
    OutputKind.REFUSED: Tone.WARNING,
    OutputKind.PERSON: Tone.ACCENT,
}
_LABELS: dict[str, str] = {
    OutputKind.READ: tr("Read"),
    OutputKind.EDIT: tr("Edit"),
    OutputKind.RUN: tr("Run"),
    OutputKind.TOOL: tr("Tool"),
    OutputKind.PERSON: tr("Note"),
    OutputKind.REFUSED: tr("Refused"),
    OutputKind.ERROR: tr("Error"),
}
_PROSE = (OutputKind.SAYS, OutputKind.PERSON, OutputKind.NOTE, OutputKind.REFUSED)
_GAP = OutputLine(OutputKind.NOTE, tr("… earlier output is in the transcript's file"))
_CHANGE = re.compile(r"\+(\d+) -(\d+) (.*)")
_ROOM_FOR_COUNTS = 110
_Styles = Callable[..., QTextCharFormat]


def _joined_calls(lines: list[OutputLine]) -> list[OutputLine]:
    """With each tool call on one line."""
    joined: list[OutputLine] = []
    for line in lines:
        if line.kind != OutputKind.MORE:
            joined.append(line)
        elif joined and len(joined[-1].text) < _LINE_LENGTH:
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} ↵ {line.text.strip()}")
    return joined


class TranscriptView(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        # In a conversation. The output of checks is what their transcript is read for.
        self.shows_output = False
        self._read_to, self._last_kind, self._laid_out_for = 0, "", 0
        # By file: where an edit's counts go, once they come.
        self._open_edits: dict[str, QTextCursor] = {}
        styled(self, "transcript").setAccessibleName(tr("Transcript"))
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(40)
        self.document().setMaximumBlockCount(_LINES_KEPT)
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._read)
        self._resized = QTimer(self, interval=150, singleShot=True)
        self._resized.timeout.connect(self._write_again)
        self._follows_end, bar = True, self.verticalScrollBar()
        bar.valueChanged.connect(self._scrolled)
        bar.rangeChanged.connect(self._keep_at_end)

    @property
    def is_conversation(self) -> bool:
        return self.path is not None and self.path.stem.rpartition("-")[2] in AGENT_STAGES

    def show_file(self, path: Path | None, *, live: bool) -> None:
        if path != self.path:
            self.path, self._follows_end = path, True
            self._write_again()
        elif live != self._timer.isActive():
            self._read()
        if not live:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def show_output(self, shown: bool) -> None:
        self.shows_output = shown
        self._write_again()

    def _scrolled(self, value: int) -> None:
        self._follows_end = value >= self.verticalScrollBar().maximum() - 4

    def _keep_at_end(self, _least: int, most: int) -> None:
        if self._follows_end:
            self.verticalScrollBar().setValue(most)

    def _write_again(self) -> None:
        bar, followed = self.verticalScrollBar(), self._follows_end
        place = bar.value()
        self._read_to, self._last_kind, self._laid_out_for = 0, "", self.width()
        self._open_edits.clear()
        self.clear()
        self._read()
        bar.setValue(bar.maximum() if followed else place)
        self._follows_end = followed

    def _read(self) -> None:
        if not self.path:
            return
        first = not self._read_to
        tail = read_tail(self.path, self._read_to, most_bytes=(192 if first else 64) * 1024)
        most = _LINES_KEPT - 1 if first else _LINES_OF_A_FLOOD if tail.skipped else _LINES_AT_ONCE
        self._read_to, lines = tail.end, tail.lines
        if self.is_conversation and not self.shows_output:
            lines = _joined_calls([line for line in lines if line.kind != OutputKind.OUTPUT])
        if lines:
            gap = [_GAP] if tail.skipped or len(lines) > most else []
            self._append(gap + lines[-most:])

    def _style(self, ink: str, *, fixed: bool) -> QTextCharFormat:
        style = QTextCharFormat()
        style.setForeground(theme.color(ink))
        style.setFont(theme.fixed_font() if fixed else self.font())
        return style

    def _append(self, lines: list[OutputLine]) -> None:
        style = cache(self._style)
        gutter = max(map(self.fontMetrics().horizontalAdvance, _LABELS.values())) + 10
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for kind, text in lines:
            if kind == OutputKind.CHANGED:
                self._add_counts(text, cursor, gutter, style)
            elif kind == OutputKind.SAYS and text.startswith('{"') and not self.shows_output:
                # The card shows a report in words.
                self._add_line(cursor, OutputLine(OutputKind.NOTE, tr("Sent its report.")), gutter, style)
            else:
                self._add_line(cursor, OutputLine(kind, text), gutter, style)
        cursor.endEditBlock()

    def _add_line(self, cursor: QTextCursor, line: OutputLine, gutter: int, style: _Styles) -> None:
        kind, text = line.kind, line.text[:_LINE_LENGTH] + ("…" if len(line.text) > _LINE_LENGTH else "")
        is_new_speaker = (kind in _PROSE or self._last_kind in _PROSE) and kind != self._last_kind
        repeats = kind == self._last_kind and kind in (OutputKind.PERSON, OutputKind.ERROR)
        heading = "" if repeats else _LABELS.get(kind, "")
        block = QTextBlockFormat()
        block.setTopMargin(6 if is_new_speaker and self._last_kind else 1)
        if kind not in (OutputKind.SAYS, OutputKind.NOTE):
            block.setLeftMargin(gutter)
            block.setTextIndent(-gutter if heading else 0)
            block.setTabPositions([QTextOption.Tab(gutter, QTextOption.TabType.LeftTab)])
        if self._last_kind:
            cursor.insertBlock(block)
        else:
            cursor.setBlockFormat(block)
        if heading:
            cursor.insertText(f"{heading}\t", style(_INKS.get(kind, "muted"), fixed=False))
        words = QTextCharFormat(style(_INKS.get(kind, "text"), fixed=kind not in _PROSE))
        if kind in TOOL_CALLS and self.is_conversation and not self.shows_output:
            room = max(self.width() - gutter - (_ROOM_FOR_COUNTS if kind == OutputKind.EDIT else 50), 200)
            words.setToolTip(tooltip(text))
            text = QFontMetrics(words.font()).elidedText(text, Qt.TextElideMode.ElideRight, room)
        cursor.insertText(text, words)
        if kind == OutputKind.EDIT:
            self._open_edits[line.text] = place = QTextCursor(cursor)
            place.setKeepPositionOnInsert(True)
        self._last_kind = kind

    def _add_counts(self, text: str, end: QTextCursor, gutter: int, style: _Styles) -> None:
        if not (change := _CHANGE.fullmatch(text)):
            return
        added, removed, file = change.groups()
        if file not in self._open_edits:
            self._add_line(end, OutputLine(OutputKind.EDIT, file), gutter, style)
        place = self._open_edits.pop(file)
        place.setKeepPositionOnInsert(False)
        place.insertText(f"  +{added}", style(Tone.GOOD, fixed=True))
        place.insertText(f" −{removed}", style(Tone.BAD, fixed=True))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Tool calls are cut to the width.
        if self.is_conversation and self.width() != self._laid_out_for:
            self._resized.start()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # The colours are part of the text, so a new theme needs it written again.
        if event.type() == QEvent.Type.StyleChange and getattr(self, "path", None):
            self._write_again()


class TranscriptDialog(QDialog):
    def __init__(self, parent: QWidget, path: Path, notices: Notices) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Transcript"))
        self.resize(860, 560)
        self.view = TranscriptView()
        self.view.shows_output = True
        whole = button(tr("Open the whole file"), lambda: open_path(notices, path))
        footer = row(
            ElidedLabel(path.name, "small"),
            STRETCH,
            whole,
            button(tr("Close"), self.reject),
            margins=(8, 0, 0, 0),
        )
        self.setLayout(column(self.view, footer, margins=12))
        self.view.show_file(path, live=True)


def open_transcript(parent: QWidget, session: BoardSession, log: str) -> None:
    from kanban_desktop.loop.handoffs import readable_log

    path = readable_log(session.board.folder, log)
    if not path:
        session.notices.tell(
            tr("There is no transcript: the agent printed nothing, ran elsewhere, or long ago.")
        )
    else:
        over = QApplication.activeModalWidget() or parent
        session.spawn(finished(TranscriptDialog(over, path, session.notices)))
