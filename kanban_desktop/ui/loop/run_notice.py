"""In the dock: why a run launched no agent, or the warnings under which it goes on."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from kanban_desktop.loop.status import RunEnding, RunStatus
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    IconButton,
    column,
    paragraph,
    row,
    styled,
)
from kanban_desktop.ui.parts.fitted_area import FittedArea

_TALLEST = 96


def is_refused(status: RunStatus) -> bool:
    return status.ended is RunEnding.FAILED and status.rehearsal is not None and not status.rehearsal.ready


class RunNotice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        # The run, and those of its warnings that the person has closed.
        self._run, self._closed = 0, set[str]()
        self._warnings: list[str] = []
        self.heading, self.text = paragraph(look="strong"), paragraph()
        self._close = IconButton("close", tr("Close the warnings"), self._dismiss, 22)
        words = FittedArea(column(self.heading, self.text, spacing=3), _TALLEST)
        self._box = QFrame()
        self._box.setLayout(row(words, column(self._close, STRETCH), margins=(10, 8, 6, 8)))
        self.setLayout(row(self._box, margins=(10, 8, 10, 4)))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def _dismiss(self) -> None:
        self._closed.update(self._warnings)
        self.hide()

    def show_status(self, status: RunStatus) -> None:
        if status.started_at != self._run:
            self._run, self._closed = status.started_at, set()
        self._warnings = [text for text in dict.fromkeys(status.warnings) if text not in self._closed]
        refusal = status.rehearsal if is_refused(status) else None
        styled(self._box, "box", Tone.BAD if refusal else Tone.WARNING)
        styled(self.heading, "strong", Tone.BAD).setText(translate(refusal.cause) if refusal else "")
        self.heading.setVisible(refusal is not None)
        self.text.setText("\n".join(map(translate, [refusal.advice] if refusal else self._warnings)))
        self._close.setVisible(refusal is None)
        self.setVisible(bool(refusal or self._warnings))
