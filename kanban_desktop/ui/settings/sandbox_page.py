"""The sandbox's settings, whether it can work here, and what is opened to it in this project."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from kanban_desktop.loop import sandbox_terms
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.sandboxing import NETWORK, Opening, OpeningKind
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.sandbox import availability, openings
from kanban_desktop.settings import declared
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, paragraph, refill, row
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.settings.pending_settings import PendingSettings
from kanban_desktop.ui.settings.setting_row import SettingRow
from kanban_desktop.ui.tasks import Tasks

Change = Callable[[Path, list[Opening]], None]


class ProjectOpenings(QWidget):
    """They are in neither settings file, so a change counts at once."""

    def __init__(self, project: Path, tasks: Tasks) -> None:
        super().__init__()
        self._project, self._tasks = project, tasks
        self.network = QCheckBox(tr("Checks may use the network"))
        self.network.clicked.connect(
            lambda on: self._change(openings.allow if on else openings.revoke, NETWORK)
        )
        self._listed = column(spacing=2)
        self.path = LineField(tr("A path to open"), tr("A file or folder, such as ~/datasets"))
        adding = row(
            self.path,
            button(tr("Allow reading"), partial(self._add, OpeningKind.READ)),
            button(tr("Allow writing"), partial(self._add, OpeningKind.WRITE)),
        )
        self.problem = paragraph(look="small", tone=Tone.BAD)
        self.problem.hide()
        heading = row(
            label(tr("In this project"), "strong"),
            label(tr("These count at once."), "small"),
            STRETCH,
            spacing=12,
        )
        parts = column(heading, self.network, self._listed, adding, self.problem, spacing=8, margins=12)
        self.setLayout(column(frame(parts, "box")))
        tasks.spawn(self._load())

    def _complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _add(self, kind: OpeningKind) -> None:
        if os.path.isabs(path := os.path.expanduser(self.path.text().strip())):
            self._change(openings.allow, Opening(kind, os.path.normpath(path)))
        else:
            self._complain(tr("Give its full path."))

    def _change(self, change: Change, opening: Opening) -> None:
        async def save() -> None:
            try:
                await asyncio.to_thread(change, self._project, [opening])
            except BoardError as error:
                self._complain(translate(str(error)))
                return
            self._complain("")
            if change is openings.allow and opening != NETWORK:
                self.path.clear()
            await self._load()

        self._tasks.spawn(save())

    def _row(self, opening: Opening) -> QWidget:
        words = paragraph(tr("It allows {what}.", what=translate(opening.words)))
        parts = row(
            words, button(tr("Take it back"), partial(self._change, openings.revoke, opening), "link")
        )
        parts.setStretch(0, 1)
        return frame(parts)

    async def _load(self) -> None:
        allowed = await asyncio.to_thread(openings.of_project, self._project)
        self.network.setChecked(NETWORK in allowed)
        refill(self._listed, [self._row(one) for one in allowed if one != NETWORK])


class SandboxPage(QWidget):
    def __init__(self, pending: PendingSettings, project: Path | None, tasks: Tasks) -> None:
        super().__init__()
        self.warning = paragraph()
        self._warning_box = frame(row(self.warning, margins=10), "box", Tone.WARNING)
        self._warning_box.hide()
        rows = [SettingRow(pending, declared.SANDBOX_MODE)]
        rows += [SettingRow(pending, one) for one in openings.EVERYWHERE.values()]
        self.in_project = [ProjectOpenings(project, tasks)] if project else []
        self.setLayout(column(self._warning_box, *rows, *self.in_project, STRETCH, spacing=14))
        tasks.spawn(self._probe())

    async def _probe(self) -> None:
        if not availability.uses_bubblewrap():
            self.warning.setText(translate(sandbox_terms.WITHOUT_BUBBLEWRAP))
        elif problem := await asyncio.to_thread(availability.problem):
            self.warning.setText(tr("With it on, nothing would run here. {cause}", cause=translate(problem)))
        self._warning_box.setVisible(bool(self.warning.text()))
