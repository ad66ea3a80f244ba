"""The dialog that sets up a link, or gives one a new token or mapping."""

import os
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.link import Link
from kanban_desktop.model.errors import AuthError, BoardError
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import button, label, pairs, paragraph
from kanban_desktop.ui.parts.dialogs import Form
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.sentences import said
from kanban_desktop.ui.tasks import Tasks, abandonable

_STATES = {
    "todo": tr("State for Ready"),
    "doing": tr("State for In Progress"),
    "blocked": tr("State for Blocked"),
    "review": tr("State for Verify"),
}


class LinkForm(Form):
    def __init__(
        self, parent: QWidget, tasks: Tasks, folder: BoardFolder, link: Link, *, is_new: bool
    ) -> None:
        self._folder, self._link, self._is_new = folder, link, is_new
        self._grid = pairs(8, (0, 0, 0, 0))
        is_plane = link.kind == links.PLANE
        self.fields: dict[str, LineField] = {}
        self._ask("name", tr("Name"), link.name)
        self._ask("url", tr("Address"), link.url)
        if is_plane:
            self._ask("workspace", tr("Workspace"), link.workspace, tr("Its slug, as in Plane's address"))
        else:
            self._ask("boards", tr("Boards"), ", ".join(link.boards), tr("All of them"))
            self._ask("root", tr("Root"), link.root, tr("Found by itself"))
        hint = tr("Kept as it is") if link.has_token else tr("Goes to your keyring")
        self._ask("token", tr("Token"), "", hint).setEchoMode(QLineEdit.EchoMode.Password)
        self._ask("variable", tr("Or its variable"), link.token_variable, links.USUAL_VARIABLES[link.kind])
        for status, name in _STATES.items() if is_plane else ():
            self._ask(status, name, link.states.get(status, ""), links.USUAL_STATES[status])
        for name in self.fields.keys() & {"name", "url", "workspace"}:
            self.fields[name].setEnabled(is_new)
        self.queue = QCheckBox(tr("Tell each waiting ticket its place in the queue"))
        self.queue.setChecked(link.queue_comments)
        self.create_states = QCheckBox(tr("Create the missing states"))
        self.outcome = paragraph(tone="good")
        super().__init__(
            parent,
            tr("Link to %1", link.label),
            self._grid,
            self.queue,
            self.outcome,
            self.create_states,
            accept=tr("Link") if is_new else tr("Save"),
            spawn=tasks.spawn,
        )
        self.test = button(tr("Test connection"), lambda: tasks.spawn(self._test()))
        self.buttons.insertWidget(0, self.test)
        self.setMinimumWidth(560)
        self.queue.setVisible(is_plane)
        self.outcome.hide()
        self.create_states.hide()

    def _ask(self, key: str, name: str, value: str, hint: str = "") -> LineField:
        field = self.fields[key] = LineField(name, hint)
        field.setText(value)
        field.submitted.connect(lambda: self.go_ahead.click())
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
        if not token and link.kind == links.PLANE:
            raise AuthError(tr("Paste a personal access token from your Plane profile."))
        return link, token

    def _show(self, tested: syncing.Tested) -> None:
        missing = [tr("Missing states: %1.", ", ".join(tested.missing_states))] * bool(tested.missing_states)
        self.outcome.setText("\n".join([said(tested.words), *missing]))
        self.outcome.show()
        self.create_states.setVisible(bool(missing))

    async def _test(self) -> None:
        self.test.setEnabled(False)
        self.problem.hide()
        self.outcome.hide()
        try:
            self._show(await abandonable(partial(syncing.test, self._folder, *await self._typed())))
        except BoardError as error:
            self.problem.setText(said(str(error)))
            self.problem.show()
        finally:
            self.test.setEnabled(True)

    async def save(self) -> None:
        link, token = await self._typed()
        self.problem.hide()
        if self.create_states.isHidden():
            self._show(tested := await abandonable(partial(syncing.test, self._folder, link, token)))
            if tested.missing_states:
                raise BoardError(tr("Have them created, or name other states above. Then go on."))
        create = self.create_states.isChecked()
        await abandonable(partial(syncing.add, self._folder, link, token, create_states=create))
