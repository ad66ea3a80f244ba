"""The two things that a person can say a card's proof need not show."""

from PySide6.QtWidgets import QCheckBox, QWidget

from kanban_desktop.model import waivers
from kanban_desktop.model.card import Summary
from kanban_desktop.model.vocabulary import Role, Stage
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, column, paragraph, row
from kanban_desktop.ui.review.waiver_commands import WaiverCommands

_WORDS = {
    Waiver.BEHAVIOUR_STAYS: (
        tr("Behaviour is meant to stay"),
        tr("As in a refactoring: no test need fail without the change."),
    ),
    Waiver.TESTS_MAY_CHANGE: (
        tr("Old tests may change"),
        tr("They may be deleted, skipped or expect something else."),
    ),
}


class WaiverBoxes(QWidget):
    def __init__(self, commands: WaiverCommands) -> None:
        super().__init__()
        self._commands = commands
        self._card: Summary | None = None
        self.boxes: dict[Waiver, QCheckBox] = {}
        layout = column(spacing=6)
        for waiver, (title, about) in _WORDS.items():
            self.boxes[waiver] = box = QCheckBox(title)
            box.setAccessibleDescription(about)
            box.clicked.connect(self._clicked)
            explained = row(paragraph(about, "small"), margins=(24, 0, 0, 0))
            layout.addLayout(column(row(box, STRETCH), explained, spacing=1))
        self.setLayout(layout)

    def _clicked(self) -> None:
        if self._card:
            chosen = frozenset(waiver for waiver, box in self.boxes.items() if box.isChecked())
            self._commands.ask(self._card, chosen)

    def show_detail(self, detail: CardDetail) -> None:
        self._card, lease = detail.summary, detail.lease
        asked = self._commands.asked.get(detail.card.id)
        given = waivers.given_in(detail.events) if asked is None else asked
        is_held = bool(lease and (lease.stage in (Stage.CHECKS, Stage.LANDING) or lease.is_queued))
        is_over = detail.columns.showing(detail.card.column).acts_as == Role.DONE and not detail.card.lands_on
        for waiver, box in self.boxes.items():
            box.setChecked(waiver in given)
            # The checks that a waiver started give way to the next one.
            box.setEnabled(not is_over and (asked is not None or not is_held))
