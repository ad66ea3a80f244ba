"""The dialog that sets up a link, or gives one a new token or mapping."""

import os
from collections.abc import Coroutine
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.link import Link, LinkKind
from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.errors import AuthError, BoardError
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import button, column, label, pairs, paragraph, row
from kanban_desktop.ui.parts.dialogs import Form, ends_with
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.tasks import Tasks

_MISSING_SHOWN = 8
_STATES = {
    "todo": tr("State for Ready"),
    "doing": tr("State for In Progress"),
    "blocked": tr("State for Blocked"),
    "review": tr("State for Verify"),
}
_ABOUT: dict[str, str] = {
    LinkKind.PLANE: tr("The tickets that are assigned to you become cards, and the results go back."),
    LinkKind.OPENVIKING: tr("The tasks of its ov-kanban boards become cards, and the results go back."),
}


class LinkForm(Form):
    def __init__(
        self, parent: QWidget, tasks: Tasks, folder: BoardFolder, link: Link, *, is_new: bool
    ) -> None:
        self._folder, self._link, self._is_new = folder, link, is_new
        self._tasks, self._is_saving = tasks, False
        self._verb = tr("Link") if is_new else tr("Save")
        # The missing states that the person has been shown.
        self._told: set[str] = set()
        self._grid = pairs(8, (0, 0, 0, 0))
        is_plane = link.kind == LinkKind.PLANE
        self.fields: dict[str, LineField] = {}
        self._ask("name", tr("Name"), link.name)
        self._ask("url", tr("Address"), link.url)
        if is_plane:
            self._ask("workspace", tr("Workspace"), link.workspace, tr("Its slug, as in Plane's address"))
        else:
            self._ask(
                "boards",
                tr("Boards"),
                ", ".join(link.boards),
                tr("All of them, or names with commas between"),
            )
            self._ask("root", tr("Root"), link.root, tr("Found by itself, or such as viking://agent/kanban"))
        hint = (
            tr("Goes to your keyring") if is_plane else tr("If the server asks for one. Goes to your keyring")
        )
        hint = tr("Kept as it is") if link.has_token else hint
        self._ask("token", tr("Token"), "", hint).setEchoMode(QLineEdit.EchoMode.Password)
        self._ask("variable", tr("Or its variable"), link.token_variable, links.USUAL_VARIABLES[link.kind])
        # Side by side, or the form would outgrow a low screen once it has something to say.
        states = row()
        for status, name in _STATES.items() if is_plane else ():
            field = self._field(status, name, link.states.get(status, ""), links.USUAL_STATES[status])
            states.addLayout(column(label(name, "small"), field, spacing=3), 1)
        for name in self.fields.keys() & {"name", "url", "workspace"}:
            self.fields[name].setEnabled(is_new)
        self.queue = QCheckBox(tr("Tell each waiting ticket its place in the queue"))
        self.queue.setChecked(link.queue_comments)
        self.create_states = QCheckBox(tr("Create the states for Blocked and Verify"))
        self.outcome = paragraph(tone=Tone.GOOD)
        self.missing = paragraph(tone=Tone.WARNING)
        super().__init__(
            parent,
            tr("Link to {link}", link=link.label),
            paragraph(_ABOUT[link.kind], "muted"),
            self._grid,
            states,
            self.queue,
            self.outcome,
            self.missing,
            self.create_states,
            accept=self._verb,
            spawn=self._start,
        )
        self.test = button(tr("Test connection"), lambda: self._start(self._test()))
        self.buttons.insertWidget(0, self.test)
        self.setMinimumWidth(620)
        self.queue.setVisible(is_plane)
        self.outcome.hide()
        self.missing.hide()
        self.create_states.hide()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        ends_with(self, self._tasks.spawn(work))

    def done(self, result: int) -> None:
        """Cancel ends what waits for the server, unless the link is being written."""
        if not self._is_saving:
            super().done(result)

    def _field(self, key: str, name: str, value: str, hint: str) -> LineField:
        field = self.fields[key] = LineField(name, hint)
        field.setText(value)
        field.submitted.connect(lambda: self.go_ahead.click())
        return field

    def _ask(self, key: str, name: str, value: str, hint: str = "") -> LineField:
        field = self._field(key, name, value, hint)
        self._grid.addWidget(label(name, "muted"), place := self._grid.rowCount(), 0)
        self._grid.addWidget(field, place, 1)
        return field

    async def _typed(self) -> tuple[Link, str]:
        typed = {key: field.text().strip() for key, field in self.fields.items()}
        # Those of single projects are set with the command, and stay.
        states = self._link.states | {status: typed.get(status, "") for status in _STATES}
        link = replace(
            self._link,
            name=typed["name"],
            url=typed["url"],
            workspace=typed.get("workspace", ""),
            token_variable="" if typed["token"] else typed["variable"],
            states={key: name for key, name in states.items() if name},
            queue_comments=self.queue.isChecked(),
            boards=[name.strip() for name in typed.get("boards", "").split(",") if name.strip()],
            root=typed.get("root", ""),
        )
        if self._is_new and any(old.name == link.name for old in links.all_of(self._folder)):
            raise BoardError(tr("This board has a link of that name already."))
        if not (typed["token"] or link.token_variable or link.has_token):
            usual = links.USUAL_VARIABLES[link.kind]
            link = replace(link, token_variable=usual if os.environ.get(usual) else "")
        token = links.as_token(typed["token"]) or await abandonable(
            partial(links.token_of, self._folder, link)
        )
        if not token and link.kind == LinkKind.PLANE:
            raise AuthError(tr("Paste a personal access token from your Plane profile."))
        return link, token

    def _show(self, tested: syncing.LinkTestResult) -> None:
        missing = tested.missing_states
        self._told = set(missing)
        shown = ", ".join(missing[:_MISSING_SHOWN]) + (
            f" (+{len(missing) - _MISSING_SHOWN})" if len(missing) > _MISSING_SHOWN else ""
        )
        self.outcome.setText(translate(tested.words))
        self.outcome.show()
        self.missing.setText(tr("Missing states: {shown}.", shown=shown))
        self.missing.setVisible(bool(missing))
        self.create_states.setVisible(bool(missing))

    async def _test(self) -> None:
        self.test.setEnabled(False)
        self.test.setText(tr("Connecting…"))
        self.problem.hide()
        self.outcome.hide()
        try:
            self._show(await abandonable(partial(syncing.test, self._folder, *await self._typed())))
        except BoardError as error:
            self.problem.setText(translate(str(error)))
            self.problem.show()
        self.test.setText(tr("Test connection"))
        self.test.setEnabled(True)

    async def save(self) -> None:
        self.go_ahead.setText(tr("Connecting…"))
        self.problem.hide()
        self.outcome.hide()
        try:
            await self._add(*await self._typed())
        except BoardError:
            self.go_ahead.setText(self._verb)
            raise

    async def _add(self, link: Link, token: str) -> None:
        told = self._told
        self._show(await abandonable(partial(syncing.test, self._folder, link, token)))
        if self._told - told:
            raise BoardError(
                tr("Tick the box, or name states that exist. Then press {verb} again.", verb=self._verb)
            )
        create, self._is_saving = self.create_states.isChecked(), True
        try:
            await abandonable(partial(syncing.add, self._folder, link, token, create_states=create))
        finally:
            self._is_saving = False
