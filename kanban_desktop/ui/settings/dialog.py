"""The settings dialog: its pages, the scope switch, and saving."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QFileSystemWatcher, QSize, Qt
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from kanban_desktop.bundled import resource_text
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.settings import declared, vscode_import
from kanban_desktop.settings.declared import Setting
from kanban_desktop.settings.files import SettingScope
from kanban_desktop.store import disk
from kanban_desktop.ui.board_controls import BoardControls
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
from kanban_desktop.ui.settings.allowed_list import AllowedList
from kanban_desktop.ui.settings.checks_page import ChecksPage
from kanban_desktop.ui.settings.language_page import LanguagePage
from kanban_desktop.ui.settings.license_page import LicensePage
from kanban_desktop.ui.settings.models_page import ModelsPage
from kanban_desktop.ui.settings.notices_page import NoticesPage
from kanban_desktop.ui.settings.pages import SettingsPage
from kanban_desktop.ui.settings.pending_settings import PendingSettings
from kanban_desktop.ui.settings.sandbox_page import SandboxPage
from kanban_desktop.ui.settings.schedule_page import SchedulePage
from kanban_desktop.ui.settings.setting_row import SettingRow
from kanban_desktop.ui.settings.stages_page import StagesPage
from kanban_desktop.ui.tasks import Tasks

_TITLES = {
    SettingsPage.LOOP: tr("Loop"),
    SettingsPage.AGENTS: tr("Agents"),
    SettingsPage.MODELS: tr("Models"),
    SettingsPage.STAGES: tr("Stages"),
    SettingsPage.CHECKS: tr("Checks"),
    SettingsPage.WORKTREES: tr("Worktrees"),
    SettingsPage.SANDBOX: tr("Sandbox"),
    SettingsPage.LIMITS: tr("Limits and fallback"),
    SettingsPage.SCHEDULE: tr("Schedule"),
    SettingsPage.NOTICES: tr("Notices"),
    SettingsPage.SHARING: tr("Sharing"),
    SettingsPage.LINKS: tr("Links"),
    SettingsPage.CHAT: tr("Chat"),
    SettingsPage.LANGUAGE: tr("Language"),
    SettingsPage.LICENSE: tr("License"),
}
_ABOUT = {
    SettingsPage.LOOP: tr("Who does the work, and what a person looks at. A board's values win over yours."),
    SettingsPage.AGENTS: tr(
        "The CLIs on this computer, and your own commands. You sign in to each in a terminal."
    ),
    SettingsPage.MODELS: tr(
        "A card's own choice wins, then its stage, then the default. Grey values are inherited."
    ),
    SettingsPage.STAGES: tr("Each stage can have an agent and instructions of its own."),
    SettingsPage.CHECKS: tr(
        "What the app runs to prove the work. The commands are the board's; saving approves them."
    ),
    SettingsPage.WORKTREES: tr(
        "In a git project each card is built on a branch of its own, away from your files."
    ),
    SettingsPage.SANDBOX: tr(
        "It protects your files. An agent keeps the network and its own login. A board has no say in it."
    ),
    SettingsPage.LIMITS: tr("What a run may spend, and what it does when an attempt does not finish."),
    SettingsPage.SCHEDULE: tr(
        "This computer's own scheduler starts the loop, even with the window closed. Changes count at once."
    ),
    SettingsPage.NOTICES: tr(
        "News of your runs, on any board, goes to your phone or a chat. Changes count at once."
    ),
    SettingsPage.SHARING: tr(
        "Agents that you start in a terminal claim cards with the kanban command, or through MCP."
    ),
    SettingsPage.LINKS: tr(
        "A link mirrors your tickets as cards and sends the results back. It is kept on this computer."
    ),
    SettingsPage.CHAT: tr("With the chat agent, you take each prompt to a chat of your own."),
    SettingsPage.LANGUAGE: tr("The language of the window. Commands and the board's files stay in English."),
    SettingsPage.LICENSE: tr(
        "The board, the loop, checks and Insights are free. Pro adds the Portfolio and its reports."
    ),
}
# What these hold is in neither settings file, so they have no scope.
_WITHOUT_FILE = (SettingsPage.SCHEDULE, SettingsPage.NOTICES, SettingsPage.LANGUAGE, SettingsPage.LICENSE)
_ROWS: dict[SettingsPage, tuple[Setting[Any], ...]] = {
    SettingsPage.LOOP: (
        declared.AGENT,
        declared.VERIFY_CARDS,
        declared.VERIFIER,
        declared.REVIEW_DEFINITIONS,
        declared.PARALLEL,
        declared.ASK_PERMISSIONS,
        declared.ANSWER_MINUTES,
        declared.KEEP_AWAKE,
    ),
    SettingsPage.CHECKS: (declared.FIX_ATTEMPTS, declared.CHECK_MINUTES, declared.HELD_LINES_MINUTES),
    SettingsPage.WORKTREES: (
        declared.ISOLATION,
        declared.AUTOMATIC_ENVIRONMENT,
        declared.SETUP,
        declared.RUN,
        declared.COPIED,
        declared.WORKTREE_FOLDER,
        declared.EDITOR,
        declared.PULL_REQUESTS,
        declared.PUSH,
    ),
    SettingsPage.LIMITS: (
        declared.MAX_DISPATCHES,
        declared.MAX_COST,
        declared.FALLBACK,
        declared.EXCLUDED,
        declared.WAIT_FOR_RESET,
        declared.COMMIT_BOARD,
        declared.ESCALATE,
        declared.ESCALATE_CARD_MODELS,
        declared.IDLE_MINUTES,
        declared.STAGE_MINUTES,
    ),
    SettingsPage.SHARING: (declared.LEASE_MINUTES, declared.GRACE_MINUTES, declared.PROJECT_NAME),
    SettingsPage.LINKS: (declared.NO_WORK_ALERT, declared.ALERT_COMMAND),
    SettingsPage.CHAT: (declared.CHAT_OPENS, declared.TERMINAL),
}


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, board: BoardControls | None, licensing: Licensing) -> None:
        super().__init__(parent)
        self._licensing = licensing
        self.setWindowTitle(tr("Settings"))
        self._folder = folder = board.session.board.folder if board else None
        self._board = board.session.board if board else None
        self._notices = Notices(self)
        # Its own, so that a probe which is still out ends with the dialog.
        self._tasks = Tasks(self._notices)
        self.pending = PendingSettings(self, folder.settings if folder else None)
        self.checks = ChecksPage(folder, self._tasks) if folder else None
        self.links = LinksPage(board.session, board.links, self._tasks) if board else None
        self.language = LanguagePage()
        self._offer = vscode_import.VsCodeImport({}, [])
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._files_changed)
        self._watcher.directoryChanged.connect(self._files_changed)
        self._open = True
        self._stack = QStackedWidget()
        self._title, self._about = label(look="heading"), paragraph(look="muted")
        self.problem = paragraph(tone=Tone.BAD)
        self.sections = RowList(tr("Pages"), lines=1)
        self._scopes = {
            scope: button(text, partial(self.pending.choose_scope, scope))
            for scope, text in ((SettingScope.USER, tr("User")), (SettingScope.BOARD, tr("This board")))
        }
        self._page = SettingsPage.LOOP
        self._file = button(tr("Open settings.toml"), lambda: self._tasks.spawn(self._open_file()), "link")
        self._import = button(
            tr("Import from VS Code…"), lambda: self._tasks.spawn(self._offer_import()), "link"
        )
        self.save = button(tr("Save"), lambda: self._tasks.spawn(self._save()), "primary")

    def _content_of(self, page: SettingsPage) -> QWidget:
        match page:
            case SettingsPage.AGENTS:
                self._agents = AgentsPage(self.pending, self._tasks)
                return self._agents
            case SettingsPage.LICENSE:
                self.license = LicensePage(self._licensing, self._tasks)
                return self.license
            case SettingsPage.LANGUAGE:
                return self.language
            case SettingsPage.MODELS:
                return ModelsPage(self.pending, self._tasks, self._locate)
            case SettingsPage.STAGES:
                return StagesPage(self.pending)
            case SettingsPage.SANDBOX:
                return SandboxPage(self.pending, self._folder.project if self._folder else None, self._tasks)
            case SettingsPage.SCHEDULE:
                if not self._board:
                    return paragraph(tr("Open a board to schedule its runs."), "muted")
                return SchedulePage(self._board, self._tasks, partial(open_path, self._notices))
            case SettingsPage.NOTICES:
                return NoticesPage(self._tasks)
            case _:
                editor = {SettingsPage.CHECKS: self.checks, SettingsPage.LINKS: self.links}.get(page)
                rows: list[QWidget] = [SettingRow(self.pending, setting) for setting in _ROWS[page]]
                if page is SettingsPage.LOOP and self._folder:
                    rows.append(AllowedList(self._folder, self._tasks))
                return frame(column(*([editor] if editor else []), *rows, STRETCH, spacing=14))

    def _build(self) -> None:
        for page in SettingsPage:
            self._stack.addWidget(area := scrolling(column(self._content_of(page), margins=(0, 12, 10, 0))))
            if page is SettingsPage.MODELS:
                area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.sections.show_rows([Row(_TITLES[page], partial(self.show_page, page)) for page in SettingsPage])
        self.sections.selectionModel().currentChanged.connect(
            lambda index: self.show_page(list(SettingsPage)[index.row()])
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
        self.show_page(SettingsPage.AGENTS)

    def show_page(self, page: SettingsPage) -> None:
        place = list(SettingsPage).index(page)
        self._stack.setCurrentIndex(place)
        self.sections.select_row(place)
        self._title.setText(
            tr("Models and thinking levels") if page is SettingsPage.MODELS else _TITLES[page]
        )
        self._about.setText(_ABOUT[page])
        self._page = page
        self._show()

    def _show(self) -> None:
        has_file = self._page not in _WITHOUT_FILE
        self._file.setVisible(has_file)
        for scope, one in self._scopes.items():
            one.setVisible(has_file and scope in self.pending.paths)
            styled(one, "chosen" if scope == self.pending.scope else "flat")
            one.setAccessibleDescription(tr("Chosen") if scope == self.pending.scope else "")
        reasons = [reason for _, reason in self.pending.invalid.values()]
        reasons += [self.checks.problem] if self.checks and self.checks.problem else []
        self.problem.setText("\n".join(map(translate, [*reasons, *self.pending.saved.problems][:4])))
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
            self.pending.paths[SettingScope.USER].parent.mkdir(parents=True, exist_ok=True)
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
        open_path(
            self._notices,
            path.parent if path.is_symlink() and self.pending.scope == SettingScope.BOARD else path,
        )

    async def _offer_import(self) -> None:
        values = self._importable()
        listed = paragraph("\n".join(f"{'.'.join(key)} = {value}" for key, value in values.items()))
        left = (
            [paragraph(tr("Left out:") + "\n" + "\n".join(map(translate, self._offer.left_out)), "small")]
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
            self.pending.choose_scope(SettingScope.BOARD)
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

    async def run(self, page: SettingsPage, *, importing: bool = False) -> None:
        await self._reload()
        if self._folder:
            self._offer = await asyncio.to_thread(
                vscode_import.offer, self._folder.project, self.pending.saved
            )
        self._build()
        self.show_page(page)
        if importing:
            self._tasks.spawn(self._offer_import())
        try:
            await finished(self, delete=False)
        finally:
            self._open = False
            await self._tasks.close()
            self.deleteLater()
