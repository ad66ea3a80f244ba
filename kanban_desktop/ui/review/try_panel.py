"""A card that is being tried: how it stands, its address and its log. It hides itself for any other card."""

from PySide6.QtWidgets import QFrame, QSizePolicy

from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.runtime.try_status import TryPhase
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.transcript_view import TranscriptView
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    paragraph,
    row,
    styled,
    tooltip,
    unmarked,
)
from kanban_desktop.ui.review.try_commands import TryCommands
from kanban_desktop.ui.session import BoardSession

_LOG_HEIGHT = 110
_PHASES: dict[TryPhase, tuple[str, str]] = {
    TryPhase.PREPARING: (tr("Setting up"), Tone.ACCENT),
    TryPhase.RUNNING: (tr("Running"), Tone.GOOD),
    TryPhase.STOPPING: (tr("Stopping…"), ""),
    TryPhase.ENDED: (tr("Ended"), ""),
    TryPhase.FAILED: (tr("Failed"), Tone.BAD),
}


class TryPanel(QFrame):
    def __init__(self, session: BoardSession, commands: TryCommands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self._card_id, self._wants_log = "", True
        self.state = label(look="chip")
        self.address = button("", lambda: commands.open_browser(self._card_id), "link")
        self._change = button(tr("Change the command…"), self._change_command, "link")
        self._toggle = button("", self._toggle_log, "link")
        self._stop = button("", lambda: session.spawn(commands.stop(self._card_id)), "link")
        self.problem = paragraph(look="small", tone=Tone.BAD)
        self.log = TranscriptView()
        self.log.setAccessibleName(tr("The program's log"))
        self.log.setMaximumHeight(_LOG_HEIGHT)
        head = row(self.state, self.address, self._change, STRETCH, self._toggle, self._stop, spacing=10)
        box = frame(column(head, self.problem, self.log, spacing=6, margins=8), "box")
        styled(self, "clear").setLayout(row(box))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        commands.changed.connect(self._show)
        self.hide()

    def show_card(self, card_id: str) -> None:
        self._card_id = card_id
        self._show()

    def _change_command(self) -> None:
        if card := self._session.snapshot.card(self._card_id):
            self._session.spawn(self._commands.start(card, change_command=True))

    def _toggle_log(self) -> None:
        self._wants_log = not self._wants_log
        self._show()

    def _show(self) -> None:
        status = self._commands.status_of(self._card_id)
        self.setVisible(status is not None)
        self.log.show_file(status.log if status else None, live=bool(status and status.is_live))
        if not status:
            return
        words, tone = _PHASES[status.phase]
        styled(self.state, "chip", tone).setText(words)
        self.address.setText(unmarked(shortened(status.address.partition("://")[2].removesuffix("/"), 26)))
        self.address.setToolTip(tooltip(status.address))
        self.address.setAccessibleName(tr("Open in the browser"))
        self.address.setVisible(bool(status.address))
        self._change.setVisible(not status.is_live)
        self.problem.setText(shortened(translate(status.problem).partition("\n\n")[0], 300))
        self.problem.setVisible(bool(status.problem))
        self.log.setVisible(self._wants_log)
        self._toggle.setText(tr("Hide the log") if self._wants_log else tr("Show the log"))
        self._stop.setText(tr("Stop it") if status.is_live else tr("Close"))
        self._stop.setEnabled(status.phase is not TryPhase.STOPPING)
