"""Before an unattended run: what it would do, with its budget and an optional stop time."""

from collections.abc import Callable, Coroutine
from typing import Any

from PySide6.QtWidgets import QWidget

from kanban_desktop.loop.preview import Preview
from kanban_desktop.loop.runner import Orders
from kanban_desktop.model.clock import next_time
from kanban_desktop.ops.board import now_ms
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, label, paragraph, row
from kanban_desktop.ui.parts.dialogs import Form
from kanban_desktop.ui.parts.fields import LineField, count_field
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.sentences import said

_WAITING_SHOWN = 50


class PreviewDialog(Form):
    def __init__(
        self,
        parent: QWidget,
        seen: Preview,
        orders: Orders,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        self._seen, self.orders = seen, orders
        self.list = RowList(tr("The dispatches, in order"))
        self.list.setMinimumHeight(200)
        self.budget = count_field(tr("Dispatch budget"), orders.max_dispatches or None)
        self.stop_time = LineField(tr("Stop time"), tr("None, or 07:00"))
        for field in (self.budget, self.stop_time):
            field.setFixedWidth(130)
        about = tr("This is the order if every stage goes well and triage chooses AI.")
        if not seen.dispatches:
            about = tr("There is nothing to dispatch. Add a card, or assign one to AI.")
        about += (" " + tr("Only the start is shown.")) * seen.cut_short
        caps = row(
            label(tr("Dispatch budget")),
            self.budget,
            label("  " + tr("Start no stage after")),
            self.stop_time,
            STRETCH,
        )
        terms = paragraph(said("\n".join(seen.terms)), "small")
        super().__init__(
            parent,
            tr("Preview of the run"),
            paragraph(about, "muted"),
            self.list,
            terms,
            caps,
            accept=tr("Start loop"),
            spawn=spawn,
        )
        self.resize(700, 560)
        self.budget.textChanged.connect(self._show)
        self._show()

    def _show(self) -> None:
        budget, rows = int(self.budget.text() or 0), []
        for number, one in enumerate(self._seen.dispatches, 1):
            detail = " · ".join(
                filter(None, (said(one.stage).capitalize(), one.agent, *said(one.account).split("\n")))
            )
            rows.append(
                Row(
                    f"{number}. {one.title}",
                    None,
                    detail,
                    tr("Past the budget") * (0 < budget < number),
                    "warning",
                )
            )
        self.list.show_rows(
            [
                *rows,
                *(
                    Row(one.title, None, said(one.waits), tr("Waits"))
                    for one in self._seen.waiting[:_WAITING_SHOWN]
                ),
            ]
        )

    async def save(self) -> None:
        stops_at = next_time(self.stop_time.text(), now_ms()) if self.stop_time.text().strip() else None
        self.orders = self.orders._replace(max_dispatches=int(self.budget.text() or 0), stops_at=stops_at)
