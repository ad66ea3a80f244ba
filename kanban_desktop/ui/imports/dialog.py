"""Choosing a source, seeing what it would add, and adding that."""

import asyncio
from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.imports import import_operations, sources
from kanban_desktop.imports.drafts import ImportBatch, ImportKind
from kanban_desktop.loop import read_only_question
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.settings import declared, files
from kanban_desktop.ui.imports.mapping import MappingGrid
from kanban_desktop.ui.imports.preview_pane import PreviewPane
from kanban_desktop.ui.imports.source_pages import PATH_KINDS, GitHubPage, PathPage, SourcePage, TextPage
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import dialogs
from kanban_desktop.ui.parts.controls import ENTER, STRETCH, column, row
from kanban_desktop.ui.parts.switch import Switch
from kanban_desktop.ui.session import BoardSession


class ImportDialog(dialogs.Form):
    def __init__(self, parent: QWidget, session: BoardSession) -> None:
        self._session, self._text = session, TextPage()
        project = session.board.folder.project
        self._pages: list[SourcePage] = [
            *(PathPage(kind, project, session.spawn) for kind in PATH_KINDS),
            GitHubPage(),
            self._text,
        ]
        self._kinds = Switch({number: page.title for number, page in enumerate(self._pages)}, 0, self._show)
        self.mapping, self.preview = MappingGrid(), PreviewPane()
        self.preview.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._batch: ImportBatch | None = None
        # The latest reading's. Once it is set, that reading ends and shows nothing.
        self._stop = asyncio.Event()
        self._is_saving = False
        content = (row(self._kinds, STRETCH), column(*self._pages), self.mapping, self.preview)
        super().__init__(parent, tr("Import"), *content, accept=tr("Import"), spawn=session.spawn)
        self.resize((self.screen().availableSize() - QSize(40, 70)).boundedTo(QSize(860, 660)))
        for page in self._pages:
            page.edited.connect(self._start_over)
            page.asked.connect(self._read)
        self.mapping.corrected.connect(self._read)
        self._show(0)

    @property
    def _page(self) -> SourcePage:
        return self._pages[self._kinds.chosen]

    def _show(self, chosen: int) -> None:
        # First, or the dialog would grow to hold the old preview under the new page.
        self._start_over()
        for number, page in enumerate(self._pages):
            page.setVisible(number == chosen)
        self._page.setFocus()

    def _offer(self, batch: ImportBatch | None, count: int = 0) -> None:
        self._batch = batch
        self._text.show_split(bool(count) and self._page is self._text)
        self.go_ahead.setEnabled(bool(count))
        self.go_ahead.setText(
            tr("Import {cards}", cards=counted(count, "card", "cards")) if count else tr("Import")
        )
        self.problem.hide()

    def _start_over(self) -> None:
        self._stop.set()
        self._offer(None)
        self.mapping.forget()
        self.preview.show_message(self._page.about)

    def _read(self) -> None:
        try:
            source = replace(
                self._page.source(),
                corrections=dict(self.mapping.corrections),
                date_order=self.mapping.date_order,
            )
        except BoardError as error:
            self.preview.show_message(translate(str(error)), tone=Tone.BAD)
            return
        # A second click must not cost a second dispatch.
        if source.kind == ImportKind.TEXT and not self._stop.is_set():
            return
        self._stop.set()
        self._stop = asyncio.Event()
        self._offer(None)
        self.preview.show_message(self._page.waiting, is_busy=True)
        self._session.spawn(self._fetch(source, self._stop))

    async def _fetch(self, source: sources.ImportSource, stop: asyncio.Event) -> None:
        try:
            batch = await sources.read(source, self._session.board, stop)
            if stop.is_set():
                return
            seen = await self._session.call(import_operations.preview, batch)
        except BoardError as error:
            if not stop.is_set():
                self.preview.show_message(translate(str(error)), tone=Tone.BAD)
                if "headings" in error.details:
                    self.mapping.show_mapping(error.details["headings"], error.details["mapping"])
        else:
            if not stop.is_set():
                self.mapping.show_mapping(batch.headings, batch.mapping)
                self.mapping.ask_date_order(batch.has_ambiguous_dates)
                self.preview.show_preview(seen, self._session.snapshot)
                self._offer(batch, len(seen.new))
        finally:
            stop.set()

    async def _find_agents(self) -> None:
        settings = await asyncio.to_thread(files.load, self._session.board.folder.settings)
        agents = read_only_question.usable_agents(await asyncio.to_thread(find_agents, settings))
        if not self._is_closed:
            self._text.offer({agent.name: agent for agent in agents}, settings.get(declared.AGENT))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field asks for the preview, and must not also import.
        if event.key() not in ENTER:
            super().keyPressEvent(event)

    def reject(self) -> None:
        if not self._is_saving:
            super().reject()

    async def save(self) -> None:
        assert self._batch, "the button is disabled without a preview"
        self._is_saving, offered = True, self.go_ahead.text()
        self.go_ahead.setText(tr("Importing…"))
        self.setEnabled(False)
        try:
            change = await self._session.edit(tr("the import"), import_operations.add, self._batch)
        finally:
            self._is_saving = False
            self.go_ahead.setText(offered)
            self.setEnabled(True)
        if count := sum(event.type == EventType.CREATED for event in change.events):
            self._session.offer_undo(tr("Imported {cards}.", cards=counted(count, "card", "cards")))
        else:
            self._session.notices.tell(tr("Those cards have been imported already."))

    async def run(self) -> None:
        self._session.spawn(self._find_agents())
        try:
            await dialogs.finished(self)
        finally:
            self._is_closed = True
            self._stop.set()
