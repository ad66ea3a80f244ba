"""A transcript, shown through a bounded window onto its file."""

from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from kanban_desktop.agents.adapter import OutputKind, OutputLine
from kanban_desktop.agents.transcript import read_tail
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui import theme
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, ElidedLabel, button, column, row, styled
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
    "sends": "muted",
    OutputKind.ERROR: Tone.BAD,
    OutputKind.EDIT: Tone.GOOD,
    OutputKind.RUN: Tone.ACCENT,
}
_GAP = OutputLine(OutputKind.NOTE, tr("… earlier output is in the transcript's file"))


class TranscriptView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._read_to = 0
        self._last_kind = ""
        styled(self, "transcript").setAccessibleName(tr("Transcript"))
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setFont(theme.fixed_font())
        self.setMaximumBlockCount(_LINES_KEPT)
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._read)

    def show_file(self, path: Path | None, *, live: bool) -> None:
        if path != self.path:
            self.path, self._read_to, self._last_kind = path, 0, ""
            self.clear()
        self._read()
        if live:
            self._timer.start()
        else:
            self._timer.stop()

    def _read(self) -> None:
        if not self.path:
            return
        first = not self._read_to
        tail = read_tail(self.path, self._read_to, most_bytes=(192 if first else 32) * 1024)
        most = _LINES_KEPT - 1 if first else _LINES_OF_A_FLOOD if tail.skipped else _LINES_AT_ONCE
        self._read_to = tail.end
        if tail.lines:
            gap = [_GAP] if tail.skipped or len(tail.lines) > most else []
            self._append(gap + tail.lines[-most:])

    def _append(self, lines: list[OutputLine]) -> None:
        bar = self.verticalScrollBar()
        at_end = bar.value() >= bar.maximum() - 1
        formats = {ink: QTextCharFormat() for ink in ("text", *_INKS.values())}
        for ink, style in formats.items():
            style.setForeground(theme.color(ink))
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for kind, text in lines:
            if self._last_kind:
                cursor.insertBlock()
            if kind == OutputKind.SAYS and text.startswith('{"'):
                # The card shows a report in words.
                kind, text = "sends", shortened(text, 70)
            repeats = kind == OutputKind.OUTPUT or (
                kind == self._last_kind and kind in (OutputKind.SAYS, OutputKind.NOTE, OutputKind.ERROR)
            )
            cursor.insertText(f"{'' if repeats else kind:<6}", formats["muted"])
            cursor.insertText(
                text[:_LINE_LENGTH] + ("…" if len(text) > _LINE_LENGTH else ""),
                formats[_INKS.get(kind, "text")],
            )
            self._last_kind = kind
        cursor.endEditBlock()
        if at_end:
            bar.setValue(bar.maximum())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # The colours are part of the text, so a new theme needs it written again.
        if event.type() == QEvent.Type.StyleChange and (path := getattr(self, "path", None)):
            self.path = None
            self.show_file(path, live=self._timer.isActive())


class TranscriptDialog(QDialog):
    def __init__(self, parent: QWidget, path: Path, notices: Notices) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Transcript"))
        self.resize(860, 560)
        self.view = TranscriptView()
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
    from kanban_desktop.loop.handoffs import log_path

    path = log_path(session.board.folder, log)
    if not path.is_file() or path.is_symlink():
        session.notices.tell(
            tr("There is no transcript: the agent printed nothing, ran elsewhere, or long ago.")
        )
    else:
        over = QApplication.activeModalWidget() or parent
        session.spawn(finished(TranscriptDialog(over, path, session.notices)))
