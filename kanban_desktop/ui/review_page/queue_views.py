"""The queue at a glance: a strip of numbered steps, and the list at its end."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from kanban_desktop.model.text import one_line, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, row, styled, tooltip
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.review_page.queue import QueueEntry, ReviewState

ShowFile = Callable[[str], object]
_STEP, _GAP = 26, 4
_LIST_WIDTH = 760
_SIGNS = {
    ReviewState.LANDING: "…",
    ReviewState.PULL_REQUEST: "↑",
    ReviewState.DONE: "✓",
    ReviewState.PASSED_ON: "→",
}


def state_in_words(entry: QueueEntry) -> str:
    if entry.review_state is ReviewState.DONE:
        return tr("Done")
    words = translate(entry.status.text) or tr("Nothing to decide")
    return tr("Skipped · {state}", state=words) if entry.review_state is ReviewState.SKIPPED else words


def tone_of(entry: QueueEntry) -> str:
    return Tone.GOOD if entry.review_state is ReviewState.DONE else entry.status.tone


def rows_of(entries: Sequence[QueueEntry], show: ShowFile) -> list[Row]:
    return [
        Row(
            f"{number}   {one.card.title}",
            partial(show, one.card.file),
            one_line(translate(one.status.detail)),
            state_in_words(one),
            tone_of(one),
        )
        for number, one in enumerate(entries, 1)
    ]


class QueueStrip(QWidget):
    """As many steps as fit, around the card on show. The keyboard has the list instead."""

    def __init__(self, show: ShowFile) -> None:
        super().__init__()
        self._show_file = show
        self._entries: Sequence[QueueEntry] = ()
        self._place = self._first = 0
        self.steps: list[QPushButton] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(_STEP)

    def show_queue(self, entries: Sequence[QueueEntry], place: int) -> None:
        self._entries, self._place = entries, place
        count = min(len(entries), (self.width() + _GAP) // (_STEP + _GAP))
        self._first = max(0, min(place - count // 2, len(entries) - count))
        while len(self.steps) < count:
            self._add_step()
        for at, step in enumerate(self.steps):
            step.setVisible(at < count)
            if at < count:
                self._describe(step, self._first + at)

    def _add_step(self) -> None:
        at = len(self.steps)
        step = button("", lambda: self._show_file(self._entries[self._first + at].card.file), "step")
        step.setParent(self)
        step.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        step.setGeometry(at * (_STEP + _GAP), 0, _STEP, _STEP)
        self.steps.append(step)

    def _describe(self, step: QPushButton, place: int) -> None:
        entry = self._entries[place]
        words = f"{shortened(entry.card.title, 200)}\n{state_in_words(entry)}"
        styled(step, "current_step" if place == self._place else "step", tone_of(entry))
        step.setText(_SIGNS.get(entry.review_state, str(place + 1)))
        step.setToolTip(tooltip(words))
        step.setAccessibleName(words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.show_queue(self._entries, self._place)


def _tally(entries: Sequence[QueueEntry]) -> str:
    counts = Counter(one.review_state for one in entries)
    parts = (
        (counts[ReviewState.DONE], tr("{count} done", count=counts[ReviewState.DONE])),
        (counts[ReviewState.LANDING], tr("{count} landing", count=counts[ReviewState.LANDING])),
        (counts[ReviewState.PULL_REQUEST], tr("{count} on GitHub", count=counts[ReviewState.PULL_REQUEST])),
        (counts[ReviewState.PASSED_ON], tr("{count} back on the board", count=counts[ReviewState.PASSED_ON])),
        (counts[ReviewState.SKIPPED], tr("{count} skipped", count=counts[ReviewState.SKIPPED])),
    )
    return " · ".join(words for count, words in parts if count)


class QueueEnd(QFrame):
    """It follows the landings that are still going on."""

    def __init__(self, show: ShowFile, leave: Callable[[], object]) -> None:
        super().__init__()
        self._show_file = show
        self._waiting: list[int] = []
        self.heading, self.tally = label(look="heading"), label(look="muted")
        self.cards = RowList(tr("Reviewed cards"), lines=1)
        self._leave = button(tr("Back to the board"), leave)
        head = row(column(self.heading, self.tally, spacing=4), STRETCH, self._leave, margins=(14, 0, 14, 0))
        content = column(head, spacing=14, margins=(0, 32, 0, 16))
        content.addWidget(self.cards, 1)
        content.addStretch(0)
        (middle := frame(content)).setMaximumWidth(_LIST_WIDTH)
        layout = row(STRETCH, STRETCH)
        layout.insertWidget(1, middle, 20)
        styled(self, "surface").setLayout(layout)

    def show_queue(self, entries: Sequence[QueueEntry]) -> None:
        waiting = [at for at, one in enumerate(entries) if one.review_state is ReviewState.OPEN]
        if waiting:
            heading = tr("1 needs you") if len(waiting) == 1 else tr("{count} need you", count=len(waiting))
        else:
            heading = tr("That was the last card") if entries else tr("Nothing waits for you")
        self.heading.setText(heading)
        self.tally.setText(_tally(entries) or tr("Finished work, questions and failures come here."))
        self.cards.show_rows(rows_of(entries, self._show_file))
        self.cards.setVisible(bool(entries))
        self.setFocusProxy(self.cards if entries else self._leave)
        if waiting != self._waiting or not self.cards.current_row():
            self.cards.select_row(waiting[0] if waiting else 0)
        self._waiting = waiting
