"""Where the cards come from: one small page for each kind of source."""

from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QSizePolicy, QWidget

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.imports.drafts import ImportKind
from kanban_desktop.imports.sources import ImportSource
from kanban_desktop.model.errors import UsageError
from kanban_desktop.store import disk
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts import dialogs
from kanban_desktop.ui.parts.controls import STRETCH, button, column, label, named, row
from kanban_desktop.ui.parts.fields import LineField, TextField

Spawn = Callable[[Coroutine[Any, Any, None]], object]


class SourcePage(QWidget):
    # What is shown no longer fits what is typed.
    edited = Signal()
    # The person wants the preview.
    asked = Signal()

    def __init__(self, title: str, about: str, waiting: str) -> None:
        super().__init__()
        self.title, self.about, self.waiting = title, about, waiting
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def source(self) -> ImportSource:
        raise NotImplementedError

    def _line(self, name: str, placeholder: str) -> LineField:
        field = LineField(name, placeholder)
        field.textChanged.connect(self.edited)
        field.submitted.connect(self.asked)
        self.setFocusProxy(field)
        return field


class _PathWords(NamedTuple):
    title: str
    about: str
    placeholder: str
    # For the file picker. A folder has none.
    file_types: str = ""


_TABLES = tr("CSV (*.csv *.tsv *.txt *.zip)")
_WORDS = {
    ImportKind.CSV: _PathWords(
        "CSV",
        tr("Choose a CSV file, or Vibe Kanban's exported zip. You can correct its columns here."),
        tr("A .csv, .tsv or .zip file"),
        _TABLES,
    ),
    ImportKind.JIRA: _PathWords(
        "Jira",
        tr("In Jira, search for the issues, export them as CSV with all fields, and choose that file."),
        tr("The exported .csv file"),
        _TABLES,
    ),
    ImportKind.LINEAR: _PathWords(
        "Linear",
        tr("In Linear, export a view's issues or the whole workspace as CSV, and choose that file."),
        tr("The exported .csv file"),
        _TABLES,
    ),
    ImportKind.TRELLO: _PathWords(
        "Trello",
        tr("In the Trello board's menu, export it as JSON, save the page, and choose that file."),
        tr("The exported .json file"),
        tr("JSON (*.json *.txt)"),
    ),
    ImportKind.BACKLOG: _PathWords(
        tr("Backlog.md"),
        tr("Choose a Backlog.md project. Its tasks come with criteria, dependencies, plans and notes."),
        tr("The project, or its backlog folder"),
    ),
}
PATH_KINDS = tuple(_WORDS)


class PathPage(SourcePage):
    def __init__(self, kind: ImportKind, project: Path, spawn: Spawn) -> None:
        words = _WORDS[kind]
        waiting = tr("Reading the file…") if words.file_types else tr("Reading the tasks…")
        super().__init__(words.title, words.about, waiting)
        self._kind, self._project, self._file_types = kind, project, words.file_types
        self.path = self._line(tr("File") if words.file_types else tr("Folder"), words.placeholder)
        choose = button(tr("Choose…"), lambda: spawn(self._choose()))
        self.archived = named(QCheckBox(tr("Archived cards too")), tr("Archived cards too"))
        self.archived.toggled.connect(self._archived_toggled)
        self.setLayout(row(self.path, self.archived, choose, button(tr("Preview"), self.asked.emit)))
        self.archived.setVisible(kind == ImportKind.TRELLO)

    def _archived_toggled(self) -> None:
        if self.path.text().strip():
            self.asked.emit()

    async def _choose(self) -> None:
        if self._file_types:
            picker = QFileDialog(self, tr("Import"), str(Path.home()), self._file_types)
            picker.setFileMode(QFileDialog.FileMode.ExistingFile)
            path = Path(picker.selectedFiles()[0]) if await dialogs.finished(picker) else None
        else:
            path = await dialogs.choose_folder(self, tr("Import"))
        if path:
            self.path.setText(str(path))
            self.asked.emit()

    def source(self) -> ImportSource:
        if not (typed := self.path.text().strip()):
            raise UsageError(tr("Choose what to import first."))
        where = str(disk.typed_path(typed, self._project))
        return ImportSource(where, self._kind, closed_issues=self.archived.isChecked())


class GitHubPage(SourcePage):
    def __init__(self) -> None:
        about = tr("Name a repository, or leave it empty for this project's. GitHub's gh fetches its issues.")
        super().__init__(tr("GitHub issues"), about, tr("Asking GitHub…"))
        self.repository = self._line(tr("Repository"), tr("owner/project, or its address"))
        self.closed = QCheckBox(tr("Closed issues too"))
        self.closed.toggled.connect(self.edited)
        self.setLayout(row(self.repository, self.closed, button(tr("Preview"), self.asked.emit), spacing=12))

    def source(self) -> ImportSource:
        return ImportSource(self.repository.text(), "github", closed_issues=self.closed.isChecked())


class TextPage(SourcePage):
    def __init__(self) -> None:
        about = tr("An agent splits the text into cards with criteria and dependencies. You see them first.")
        super().__init__(
            tr("Plan or text"), about, tr("The agent is splitting the text. This can take a few minutes…")
        )
        self.text = TextField(tr("Text"), tr("Paste a plan, meeting notes or a list"), lines=7)
        self.text.most_height = 116
        self.agent = named(QComboBox(), tr("Agent"))
        self.agent.setMinimumWidth(200)
        self.agent.setPlaceholderText(tr("Looking for agents…"))
        self._split = button(tr("Split into cards"), self.asked.emit)
        self.text.typed.connect(self.edited)
        self.text.submitted.connect(self.asked)
        self.setFocusProxy(self.text)
        self.show_split(False)
        self.setLayout(column(self.text, row(label(tr("Agent"), "muted"), self.agent, STRETCH, self._split)))

    def offer(self, agents: Mapping[str, Agent], chosen: str) -> None:
        self.agent.setPlaceholderText(tr("No agent was found"))
        for name, agent in agents.items():
            self.agent.addItem(agent.label, name)
        self.agent.setCurrentIndex(max(0, self.agent.findData(chosen)))

    def show_split(self, is_shown: bool) -> None:
        self._again = is_shown
        self._split.setText(tr("Split again") if is_shown else tr("Split into cards"))

    def source(self) -> ImportSource:
        source = ImportSource.pasted(self.text.text())
        return replace(source, agent=self.agent.currentData() or "", again=self._again)
