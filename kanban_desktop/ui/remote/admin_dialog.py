"""A server's projects and tokens."""

from collections.abc import Callable, Coroutine
from contextlib import closing
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import TokenRole, Tone
from kanban_desktop.remote.client import Client
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts import times
from kanban_desktop.ui.parts.controls import STRETCH, button, column, frame, label, paragraph, row
from kanban_desktop.ui.parts.dialogs import confirmed, ends_with, finished
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.remote.admin_forms import Json, ProjectForm, SecretDialog, TokenForm
from kanban_desktop.ui.tasks import Tasks


def _row_of(token: Json) -> Row:
    reach = tr("Admin: every project") if token["role"] == TokenRole.ADMIN else ", ".join(token["projects"])
    shown = Row(token["name"], None, reach or tr("No project"))
    if not token["valid"]:
        return shown._replace(hint=tr("No longer valid"), tone=Tone.BAD)
    return (
        shown._replace(hint=tr("Until {exact}", exact=times.exact(token["expires_at"])))
        if token["expires_at"]
        else shown
    )


def _side(rows: RowList, buttons: tuple[QPushButton, ...], *above: QWidget) -> QWidget:
    box = frame(column(*above, rows, margins=4), "box")
    return frame(column(label(rows.accessibleName(), "section"), box, row(*buttons, STRETCH)))


class AdminDialog(QDialog):
    def __init__(self, parent: QWidget, tasks: Tasks, server: str, token: str) -> None:
        super().__init__(parent)
        self._connect, self._tasks = partial(Client, server, token), tasks
        self._tokens: list[Json] = []
        self._is_changing = False
        self.setWindowTitle(tr("Manage the server"))
        self.projects, self.tokens = RowList(tr("Projects"), 1), RowList(tr("Tokens"), 2)
        self.problem = paragraph(tone=Tone.BAD)
        self._empty = paragraph(tr("Add a project, and then a token for each person or machine."), "muted")
        self._empty.setMargin(10)
        self._delete = self._button(tr("Delete"), self._delete_project)
        self._edit = self._button(tr("Edit…"), self._edit_token)
        self._revoke = self._button(tr("Revoke"), self._revoke_token)
        add, new = (
            self._button(tr("Add…"), self._add_project),
            self._button(tr("New token…"), self._add_token),
        )
        sides = row(spacing=16)
        sides.addWidget(_side(self.projects, (add, self._delete), self._empty), 2)
        sides.addWidget(_side(self.tokens, (new, self._edit, self._revoke)), 3)
        head = column(label(tr("Manage the server"), "heading"), label(server, "muted"), spacing=4)
        foot = row(STRETCH, button(tr("Close"), self.accept, "primary"))
        self.setLayout(column(head, sides, self.problem, foot, spacing=14, margins=22))
        self.resize(720, 480)
        for rows in (self.projects, self.tokens):
            rows.selectionModel().selectionChanged.connect(self._offer)
        self._offer()

    def _button(self, text: str, work: Callable[[], Coroutine[Any, Any, None]]) -> QPushButton:
        return button(text, lambda: ends_with(self, self._tasks.spawn(self._refresh(after=work))))

    def _offer(self) -> None:
        self._delete.setEnabled(self.projects.selectionModel().hasSelection())
        for one in (self._edit, self._revoke):
            one.setEnabled(self.tokens.selectionModel().hasSelection() and self._chosen_token()["valid"])

    async def _ask(self, method: str, route: str, body: Json | None = None) -> Any:
        def ask() -> Any:
            # A connection of its own, so that closing the dialog does not cut a change off.
            with closing(self._connect()) as client:
                return client.ask(method, f"admin/{route}", body, wait_s=15)

        return await abandonable(ask)

    async def _change(self, method: str, route: str) -> None:
        self._is_changing = True
        self.setEnabled(False)
        try:
            await self._ask(method, route)
        finally:
            self._is_changing = False
            self.setEnabled(True)

    def done(self, result: int) -> None:
        """Nobody may leave believing a token revoked that is not."""
        if not self._is_changing:
            super().done(result)

    async def _refresh(self, after: Callable[[], Coroutine[Any, Any, None]] | None = None) -> None:
        self.problem.hide()
        try:
            if after:
                await after()
            projects, tokens = await self._ask("GET", "projects"), await self._ask("GET", "tokens")
        except BoardError as error:
            self.problem.setText(translate(str(error)))
            self.problem.show()
            return
        self._tokens = sorted(tokens, key=lambda one: not one["valid"])
        self.projects.show_rows([Row(one["key"], None) for one in projects])
        self.tokens.show_rows(list(map(_row_of, self._tokens)))
        self._empty.setVisible(not projects)
        self._offer()

    def _chosen_token(self) -> Json:
        return self._tokens[self.tokens.selectedIndexes()[0].row()]

    async def _add_project(self) -> None:
        await finished(ProjectForm(self, self._ask, self._tasks.spawn))

    async def _delete_project(self) -> None:
        key = self.projects.rows[self.projects.selectedIndexes()[0].row()].title
        text = tr("Nobody can reach {key} afterwards. The server keeps its folder.", key=quoted(key))
        if await confirmed(self, tr("Delete this project?"), text, tr("Delete")):
            await self._change("DELETE", f"projects/{key}?force=1")

    def _token_form(self, token: Json | None = None) -> TokenForm:
        return TokenForm(self, self._ask, self._tasks.spawn, [one.title for one in self.projects.rows], token)

    async def _add_token(self) -> None:
        if await finished(form := self._token_form()):
            await finished(SecretDialog(self, form.secret))

    async def _edit_token(self) -> None:
        await finished(self._token_form(self._chosen_token()))

    async def _revoke_token(self) -> None:
        token = self._chosen_token()
        text = [tr("{name} stops working at once, and for good.", name=quoted(token["name"]))]
        if [one for one in self._tokens if one["valid"] and one["role"] == TokenRole.ADMIN] == [token]:
            text.append(
                tr("It is the last admin token. The server prints a new one only when it is restarted.")
            )
        if await confirmed(self, tr("Revoke this token?"), "\n\n".join(text), tr("Revoke")):
            await self._change("POST", f"tokens/{token['id']}/revoke")

    async def run(self) -> None:
        await self._refresh()
        await finished(self)
