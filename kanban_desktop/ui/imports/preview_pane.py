"""What an import would add: the counts, the warnings and the cards."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from kanban_desktop.imports.card_builder import BuiltCard
from kanban_desktop.imports.import_operations import ImportPreview
from kanban_desktop.model import criteria
from kanban_desktop.model.card import DEFAULT_PRIORITY
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    column,
    frame,
    label,
    paragraph,
    refill,
    row,
    scrolling,
    styled,
)
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.wording import assignee_name

_CARDS_SHOWN = 1000
_COLUMNS_COUNTED = 6
# A source's own columns have long titles, and lengthen the summary.
_COUNTED_WITH_NEW_COLUMNS = 3
_WARNINGS_HEIGHT = 84


def _detail(shaped: BuiltCard, titles: dict[str, str]) -> str:
    card, count = shaped.card, len(criteria.listed(shaped.card.criteria))
    waits = ", ".join(titles.get(one, one) for one in card.depends_on[:5])
    parts = (
        f"P{card.priority}" if card.priority != DEFAULT_PRIORITY else "",
        assignee_name(card.assignee) if card.assignee else "",
        ", ".join(card.labels),
        translate(counted(count, "criterion", "criteria")) if count else "",
        tr("Has a plan") if shaped.plan else "",
        tr("Waits for {waits}", waits=waits) if waits else "",
        shortened(card.description, 200),
    )
    return " · ".join(filter(None, parts))


class PreviewPane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary, self._chips = label(look="strong"), row(spacing=6)
        self.warnings = paragraph(tone=Tone.WARNING)
        self._warned = scrolling(column(self.warnings, margins=(12, 8, 12, 8)))
        self._warning_box = frame(column(self._warned), "box", Tone.WARNING)
        self.cards, self.message = RowList(tr("The cards to import")), paragraph()
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._busy = QProgressBar()
        self._busy.setRange(0, 0)
        self._busy.setTextVisible(False)
        self._busy.setFixedSize(160, 3)
        centred = column(STRETCH, self.message, row(STRETCH, self._busy, STRETCH), STRETCH, spacing=14)
        self._empty = frame(column(centred, margins=(60, 12, 60, 12)), "box")
        heading = row(self.summary, STRETCH, self._chips)
        listed = frame(column(self.cards, margins=(1, 6, 1, 6)), "panel")
        self._full = frame(layout := column(heading, self._warning_box, listed, spacing=10))
        layout.setStretchFactor(listed, 1)
        self.setLayout(column(self._empty, self._full))

    def show_message(self, text: str, *, tone: str = "", is_busy: bool = False) -> None:
        styled(self.message, "" if tone else "muted", tone).setText(text)
        self._busy.setVisible(is_busy)
        self._full.hide()
        self._empty.show()

    def show_preview(self, seen: ImportPreview, board: Snapshot) -> None:
        if not (seen.new or seen.known):
            self.show_message(
                "\n".join([tr("There is nothing in it to import."), *map(translate, seen.warnings)])
            )
            return
        words = [
            tr("{cards} to add", cards=counted(len(seen.new), "card", "cards"))
            if seen.new
            else tr("Nothing new")
        ]
        if added := len(seen.added_columns):
            words.append(translate(counted(added, "new column", "new columns")))
        if linked := len(seen.late_links):
            words.append(translate(counted(linked, "earlier card to link", "earlier cards to link")))
        if seen.known:
            words.append(tr("{count} imported before", count=f"{len(seen.known):,}"))
        if len(seen.new) > _CARDS_SHOWN:
            words.append(tr("the first {count} are shown", count=f"{_CARDS_SHOWN:,}"))
        self.summary.setText(" · ".join(words))
        counts = Counter(one.card.column for one in seen.new)
        most = _COUNTED_WITH_NEW_COLUMNS if added > 1 or linked else _COLUMNS_COUNTED
        # The new ones first, since they change the board.
        ordered = sorted(seen.columns, key=lambda one: one.id not in seen.record.columns)
        filled = [one for one in ordered if counts[one.id]][:most]
        refill(
            self._chips, [label(f"{shortened(one.title, 16)}  {counts[one.id]:,}", "chip") for one in filled]
        )
        titles = {card.id: card.title for card in board} | {one.card.id: one.card.title for one in seen.new}
        rows = [
            Row(
                one.card.title,
                None,
                _detail(one, titles),
                tr("Cancelled") if one.card.cancelled else seen.columns.showing(one.card.column).title,
                Tone.ACCENT,
            )
            for one in seen.new[:_CARDS_SHOWN]
        ]
        rows += (
            Row(title, None, "", tr("Imported before")) for title in seen.known[: _CARDS_SHOWN - len(rows)]
        )
        self.cards.show_rows(rows)
        self.warnings.setText("\n".join(map(translate, seen.warnings)))
        self._warned.setFixedHeight(
            min(self.warnings.heightForWidth(self.width() - 36) + 16, _WARNINGS_HEIGHT)
        )
        self._warning_box.setVisible(bool(seen.warnings))
        self._empty.hide()
        self._full.show()
