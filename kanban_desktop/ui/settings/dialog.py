"""The settings dialog: its pages, the scope switch, and saving."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QFileSystemWatcher, QSize
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from kanban_desktop.bundled import resource_text
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import counted
from kanban_desktop.settings import declared, vscode
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import BOARD, USER
from kanban_desktop.store import disk
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.links.settings_page import LinksPage
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    paragraph,
    row,
    scrolling,
    styled,
)
from kanban_desktop.ui.parts.dialogs import Question, finished
from kanban_desktop.ui.parts.notices import Notices, open_path
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.pro.licensing import Licensing
from kanban_desktop.ui.settings.agents_page import AgentsPage
from kanban_desktop.ui.settings.checks_page import ChecksPage
from kanban_desktop.ui.settings.language_page import LanguagePage
from kanban_desktop.ui.settings.license_page import LicensePage
from kanban_desktop.ui.settings.models_page import ModelsPage
from kanban_desktop.ui.settings.pending_settings import PendingSettings
from kanban_desktop.ui.settings.setting_row import SettingRow
from kanban_desktop.ui.tasks import Tasks

if TYPE_CHECKING:
    from kanban_desktop.ui.page import BoardPage

_ABOUT: dict[str, str] = {
    Message("Loop"): tr("Who does the work, and what a person looks at. A board's values win over yours."),
    Message("Agents"): tr(
        "The CLIs on this computer, and your own commands. You sign in to each in a terminal."
    ),
    Message("Models"): tr(
        "A card's own choice wins, then its stage, then the default. Grey values are inherited."
    ),
    Message("Checks"): tr(
        "What the app runs to prove the work. The commands are the board's; saving approves them."
    ),
    Message("Worktrees"): tr(
        "In a git project each card is built on a branch of its own, away from your files."
    ),
    Message("Limits and fallback"): tr(
        "What a run may spend, and what it does when an attempt does not finish."
    ),
    Message("Sharing"): tr(
        "Agents that you start in a terminal claim cards with the kanban command, or through MCP."
    ),
    Message("Links"): tr(
        "A link mirrors your tickets as cards and sends the results back. It is kept on this computer."
    ),
    Message("Chat"): tr("With the chat agent, you take each prompt to a chat of your own."),
    Message("Language"): tr("The language of the window. Commands and the board's files stay in English."),
    Message("License"): tr(
        "The board, the loop, checks and Insights are free. Pro adds the Portfolio and its reports."
    ),
}
# What these hold is in neither settings file, so they have no scope.
_WITHOUT_FILE = (Message("Language"), Message("License"))
_ROWS: dict[str, tuple[Setting[Any], ...]] = {
    Message("Loop"): (
        declared.AGENT,
        declared.VERIFY_CARDS,
        declared.VERIFIER,
        declared.REVIEW_DEFINITIONS,
        declared.PARALLEL,
    ),
    Message("Checks"): (declared.FIX_ATTEMPTS, declared.CHECK_MINUTES, declared.HELD_LINES_MINUTES),
    Message("Worktrees"): (
        declared.ISOLATION,
        declared.AUTOMATIC_ENVIRONMENT,
        declared.SETUP,
        declared.COPIED,
        declared.WORKTREE_FOLDER,
        declared.PUSH,
    ),
    Message("Limits and fallback"): (
        declared.MAX_DISPATCHES,
        declared.FALLBACK,
        declared.EXCLUDED,
        declared.WAIT_FOR_RESET,
        declared.COMMIT_BOARD,
        declared.ESCALATE,
        declared.ESCALATE_CARD_MODELS,
        declared.IDLE_MINUTES,
        declared.STAGE_MINUTES,
    ),
    Message("Sharing"): (declared.LEASE_MINUTES, declared.GRACE_MINUTES, declared.PROJECT_NAME),
    Message("Links"): (declared.NO_WORK_ALERT, declared.ALERT_COMMAND),
    Message("Chat"): (declared.CHAT_OPENS, declared.TERMINAL),
}


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, page: "BoardPage | None", licensing: Licensing) -> None:
        super().__init__(parent)
        self._licensing = licensing
        self.setWindowTitle(tr("Settings"))
        self._folder = folder = page.session.board.folder if page else None
        self._notices = Notices(self)
        # Its own, so that a probe which is still out ends with the dialog.
        self._tasks = Tasks(self._notices)
        self.pending = PendingSettings(self, folder.settings if folder else None)
        self.checks = ChecksPage(folder, self._tasks) if folder else None
        self.links = LinksPage(page, self._tasks) if page else None
        self.language = LanguagePage()
        self._offer = vscode.VsCodeImport({}, [])
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._files_changed)
        self._watcher.directoryChanged.connect(self._files_changed)
        self._open = True
        self._stack = QStackedWidget()
        self._title, self._about = label(look="heading"), paragraph(look="muted")
        self.problem = paragraph(tone="bad")
        self.sections = RowList(tr("Pages"), lines=1)
        self._scopes = {
            scope: button(text, partial(self.pending.choose_scope, scope))
            for scope, text in ((USER, tr("User")), (BOARD, tr("This board")))
        }
        self._page = ""
        self._file = button(tr("Open settings.toml"), lambda: self._tasks.spawn(self._open_file()), "link")
        self._import = button(
            tr("Import from VS Code…"), lambda: self._tasks.spawn(self._offer_import()), "link"
        )
        self.save = button(tr("Save"), lambda: self._tasks.spawn(self._save()), "primary")

    def _build(self) -> None:
        for name in _ABOUT:
            page: QWidget
            if name == "Agents":
                page = self._agents = AgentsPage(self.pending, self._tasks)
            elif name == "License":
                page = self.license = LicensePage(self._licensing, self._tasks)
            elif name == "Language":
                page = self.language
            elif name == "Models":
                page = ModelsPage(self.pending, self._tasks, self._locate)
            else:
                first = filter(
                    None, [self.checks if name == "Checks" else self.links if name == "Links" else None]
                )
                rows = (SettingRow(self.pending, one) for one in _ROWS[name])
                page = frame(column(*first, *rows, STRETCH, spacing=14))
            self._stack.addWidget(scrolling(column(page, margins=(0, 12, 10, 0))))
        self.sections.show_rows([Row(tr(name), partial(self.show_page, name)) for name in _ABOUT])
        self.sections.selectionModel().currentChanged.connect(
            lambda index: self.show_page(list(_ABOUT)[index.row()])
        )
        side = frame(column(self.sections, margins=(0, 12, 0, 0)), "side")
        side.setFixedWidth(176)
        foot = row(
            self._file,
            self._import,
            STRETCH,
            row(button(tr("Cancel"), self.reject), self.save),
            spacing=18,
            margins=(0, 0, 10, 0),
        )
        # Or the page would jump when the scopes hide.
        self._title.setMinimumHeight(self.save.sizeHint().height())
        head = row(self._title, STRETCH, *self._scopes.values(), spacing=2, margins=(0, 0, 10, 0))
        main = column(head, self._about, spacing=6, margins=(22, 16, 12, 16))
        main.addWidget(self._stack, 1)
        main.addWidget(self.problem)
        main.addLayout(foot)
        self.setLayout(row(side, main, spacing=0))
        self.resize((self.screen().availableSize() - QSize(40, 70)).boundedTo(QSize(1190, 640)))
        self.pending.changed.connect(self._show)
        if self.checks:
            self.checks.changed.connect(self._show)
        self._show()

    def _locate(self, agent: str) -> None:
        self._agents.choose(agent)
        self.show_page("Agents")

    def show_page(self, name: str) -> None:
        place = list(_ABOUT).index(name)
        self._stack.setCurrentIndex(place)
        self.sections.select_row(place)
        self._title.setText(tr("Models and thinking levels") if name == "Models" else tr(name))
        self._about.setText(_ABOUT[name])
        self._page = name
        self._show()

    def _show(self) -> None:
        has_file = self._page not in _WITHOUT_FILE
        self._file.setVisible(has_file)
        for scope, one in self._scopes.items():
            one.setVisible(has_file and scope in self.pending.paths)
            styled(one, "chosen" if scope == self.pending.scope else "flat")
            one.setAccessibleDescription(tr("Chosen") * (scope == self.pending.scope))
        reasons = [reason for _, reason in self.pending.invalid.values()]
        reasons += [self.checks.problem] if self.checks and self.checks.problem else []
        self.problem.setText(translate("\n".join([*reasons, *self.pending.saved.problems][:4])))
        self.problem.setVisible(bool(self.problem.text()))
        self.save.setEnabled(not reasons)
        self._import.setVisible(has_file and bool(self._importable()))

    def _importable(self) -> dict[tuple[str, ...], Any]:
        return {key: value for key, value in self._offer.values.items() if key not in self.pending.both.board}

    def _files_changed(self) -> None:
        if self._open:
            self._tasks.spawn(self._reload())

    def _watchable(self) -> set[str]:
        """The folders too: an editor that saves by rename leaves a watch on the file alone behind."""
        with suppress(OSError):
            self.pending.paths[USER].parent.mkdir(parents=True, exist_ok=True)
        return {
            str(one) for path in self.pending.paths.values() for one in (path, path.parent) if one.exists()
        }

    async def _reload(self) -> None:
        if new := await asyncio.to_thread(self._watchable) - {
            *self._watcher.files(),
            *self._watcher.directories(),
        }:
            self._watcher.addPaths(list(new))
        await self.pending.reload()
        if self.checks:
            await self.checks.reload()

    async def _open_file(self) -> None:
        path = self.pending.paths[self.pending.scope]
        if not path.exists():
            await asyncio.to_thread(disk.replace_text, path, resource_text("settings-template.toml"))
        open_path(self._notices, path.parent if path.is_symlink() and self.pending.scope == BOARD else path)

    async def _offer_import(self) -> None:
        values = self._importable()
        listed = paragraph("\n".join(f"{'.'.join(key)} = {value}" for key, value in values.items()))
        left = (
            [paragraph(tr("Left out:") + "\n" + translate("\n".join(self._offer.left_out)), "small")]
            if self._offer.left_out
            else []
        )
        about = paragraph(
            tr(
                "{values} from .vscode/settings.json, for this board:",
                values=counted(len(values), "value", "values"),
            ),
            "muted",
        )
        question = Question(
            self,
            tr("Import MWNN Kanban's settings"),
            about,
            scrolling(column(listed, *left, STRETCH)),
            accept=tr("Import"),
        )
        question.resize(620, 400)
        if await finished(question):
            self.pending.choose_scope(BOARD)
            for key, value in values.items():
                self.pending.put(key, value)

    async def _save(self) -> None:
        try:
            if self.checks:
                await self.checks.save()
            await self.pending.save()
        except BoardError as error:
            self.problem.setText(translate(str(error)))
            self.problem.show()
        else:
            self.language.save()
            self.accept()

    async def run(self, page: str, *, importing: bool = False) -> None:
        await self._reload()
        if self._folder:
            self._offer = await asyncio.to_thread(vscode.offer, self._folder.project, self.pending.saved)
        self._build()
        self.show_page(page)
        if importing:
            self._tasks.spawn(self._offer_import())
        try:
            await finished(self, keep=True)
        finally:
            self._open = False
            await self._tasks.close()
            self.deleteLater()
