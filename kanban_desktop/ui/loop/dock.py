"""The progress dock: what the loop is doing, what comes next, and what has been done."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSplitter

from kanban_desktop.loop.status import Finished, RunStatus, Upcoming
from kanban_desktop.ops.board import now_ms
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.loop.transcript_view import TranscriptView
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    Elided,
    IconButton,
    button,
    column,
    frame,
    label,
    row,
    styled,
    tooltip,
)
from kanban_desktop.ui.parts.rows import Row, RowList

HEADLINES = {
    "running": ("Loop running", "accent"),
    "finishing": ("Finishing this stage", "warning"),
    "stopping": ("Stopping", "warning"),
    "finished": ("Loop finished", "good"),
    "cancelled": ("Loop stopped", ""),
    "paused": ("Loop paused", "warning"),
    "budget": ("Budget reached", "warning"),
    "failed": ("Loop failed", "bad"),
}
_OUTCOMES = {"done": "good", "blocked": "warning", "failed": "bad", "unlaunchable": "bad"}
_MOST_UPCOMING = 30


class Dock(QFrame):
    def __init__(self, loop: LoopControl, open_card: Callable[[str], object]) -> None:
        super().__init__()
        self._loop, self._open_card = loop, open_card
        self._listed: object = None
        self.headline, self.summary = label(look="strong"), Elided(look="muted")
        self.finish = button("Finish this stage, then stop", loop.finish_stage)
        self.stop = button("Stop now", loop.stop, "danger")
        self._dismiss = IconButton("close", "Close the run's summary", loop.dismiss)
        head = row(
            self.headline,
            self.summary,
            STRETCH,
            self.finish,
            self.stop,
            self._dismiss,
            margins=(14, 6, 12, 6),
        )
        head.addStrut(32)

        self.card, self.stage, self.clock = Elided(look="strong"), Elided(look="small"), label(look="muted")
        self.stop_card = IconButton("close", "Stop this card", self._stop_card, 22)
        lines = column(
            row(self.card, STRETCH, self.clock, self.stop_card, spacing=4),
            self.stage,
            spacing=0,
            margins=(14, 6, 8, 8),
        )
        self._current = frame(lines, "current")
        self.list = RowList("Next and earlier steps")
        self.transcript = TranscriptView()
        split = QSplitter(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        split.addWidget(frame(column(self._current, self.list, spacing=0)))
        split.addWidget(self.transcript)
        split.setStretchFactor(1, 1)
        split.setSizes([380, 600])
        layout = column(frame(head, "top"), spacing=0)
        layout.addWidget(split, 1)
        styled(self, "surface").setLayout(layout)
        loop.changed.connect(self._show)

    def _stop_card(self) -> None:
        if self._loop.status and self._loop.status.working:
            self._loop.stop_card(self._loop.status.working.card)

    def tick(self) -> None:
        if status := self._loop.status:
            spent = times.elapsed(status.started_at, status.ended_at or now_ms())
            self.summary.setText(
                " · ".join(filter(None, (status.tally(), spent, " ".join(status.reason.split()))))
            )
            self.clock.setText(times.elapsed(status.working.started_at, now_ms()) if status.working else "")

    def _show(self) -> None:
        status = self._loop.status
        self.setVisible(status is not None)
        if not status:
            self.transcript.show_file(None, live=False)
            return
        text, tone = HEADLINES[status.ended or status.phase]
        styled(self.headline, "strong", tone).setText(f"● {text}")
        self.summary.setToolTip(tooltip(status.reason))
        self.finish.setVisible(status.phase == "running")
        self.stop.setVisible(status.phase in ("running", "finishing"))
        self._dismiss.setVisible(bool(status.ended))
        self._current.setVisible(status.working is not None)
        if working := status.working:
            self.card.setText(working.title)
            self.stage.setText(f"{working.stage.capitalize()} · {working.agent}")
            self.transcript.show_file(working.log, live=True)
        else:
            self.transcript.show_file(
                status.attempts[-1].working.log if status.attempts else None, live=False
            )
        self.transcript.setPlaceholderText("" if status.ended else "The agent's output appears here.")
        self._list(status)
        self.tick()

    def _list(self, status: RunStatus) -> None:
        upcoming = status.upcoming[:_MOST_UPCOMING]
        if (listed := (upcoming, status.attempts, status.ended)) == self._listed:
            return
        self._listed = listed
        ahead = [
            self._ahead(one, first=place == 0 and not status.ended) for place, one in enumerate(upcoming)
        ]
        behind = [self._behind(one) for one in reversed(status.attempts)]
        self.list.show_rows(behind + ahead if status.ended else ahead + behind)

    def _ahead(self, step: Upcoming, *, first: bool) -> Row:
        hint = "Waits" if step.waits else "Next" if first else "Later"
        return Row(
            step.title,
            partial(self._open_card, step.card),
            step.waits or step.step[0].upper() + step.step[1:],
            hint,
        )

    def _behind(self, attempt: Finished) -> Row:
        work = attempt.working
        detail = " · ".join(filter(None, (work.stage.capitalize(), attempt.reason or work.agent)))
        hint = "Failed" if attempt.outcome == "unlaunchable" else attempt.outcome.capitalize()
        return Row(
            work.title,
            partial(self._look_back, attempt),
            detail,
            hint,
            _OUTCOMES.get(attempt.outcome, "muted"),
        )

    def _look_back(self, attempt: Finished) -> None:
        self._open_card(attempt.working.card)
        if not self._loop.is_running:
            self.transcript.show_file(attempt.working.log, live=False)
