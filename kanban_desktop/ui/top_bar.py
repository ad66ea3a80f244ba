"""The bar over the board: the project, the filter, Needs you and the loop's button."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QProgressBar

from kanban_desktop.model.text import shortened
from kanban_desktop.ui.parts.controls import STRETCH, IconButton, button, label, named, row, styled, tooltip

if TYPE_CHECKING:
    from kanban_desktop.ui.page import BoardPage


class TopBar(QFrame):
    def __init__(self, page: "BoardPage") -> None:
        super().__init__()
        self._page = page
        run, project = page.actions_.run, page.session.board.folder.project
        self.project = button(shortened(project.name, 32), look="project")
        self.project.setToolTip(tooltip(str(project)))
        self.project.setAccessibleName(f"Switch board; this is {project.name}")
        self.reading = label(look="muted")
        self._progress = named(QProgressBar(textVisible=False), "Reading cards")
        self._progress.setFixedSize(90, 4)
        self.needs_you = button("", partial(run, "board.needs_you"), "needs")
        self.new_card = button("New card", partial(run, "board.new_card"))
        self.preview = button("Preview", partial(run, "loop.preview"))
        self.preview.setToolTip("See what a run would do, and give it a budget or a stop time")
        self.start = button("Start loop", partial(run, "loop.start"), "primary")
        self.stop = button("■ Stop loop", partial(run, "loop.stop"), "danger")
        self.menu = IconButton("menu", "Main menu", partial(run, "app.menu"), 32)
        layout = row(self.project, self._progress, self.reading, STRETCH, margins=(10, 9, 10, 10))
        layout.addWidget(page.filter, 4)
        for widget in (self.needs_you, self.new_card, self.preview, self.start, self.stop, self.menu):
            layout.addWidget(widget)
        styled(self, "top").setLayout(layout)
        page.session.changed.connect(self.refresh)
        page.loop.changed.connect(self.refresh)

    def refresh(self) -> None:
        session, loop = self._page.session, self._page.loop
        count = len(session.needs_you)
        self.needs_you.setText(f"{count:,} {'needs' if count == 1 else 'need'} you")
        self.needs_you.setVisible(count > 0)
        self.preview.setVisible(not loop.is_running)
        self.start.setVisible(not loop.is_running)
        self.stop.setVisible(loop.is_running)
        done, total = session.snapshot.loading or (0, 0)
        self._progress.setVisible(total > 0)
        self._progress.setValue(100 * done // (total or 1))
        self.reading.setText(f"Reading {done:,} of {total:,} cards" if total else "")
