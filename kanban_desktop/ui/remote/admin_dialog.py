"""A server's projects and tokens."""

from collections.abc import Callable, Coroutine
from contextlib import closing
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import quoted
from kanban_desktop.remote.client import Client
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import (
    STRETCH,
    button,
    column,
    frame,
    label,
    named,
    paragraph,
    row,
    scrolling,
)
from kanban_desktop.ui.parts.dialogs import Question, ask_text, confirmed, finished
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.sentences import said
from kanban_desktop.ui.tasks import Tasks, abandonable

Json = dict[str, Any]


def _row_of(token: Json) -> Row:
    reach = tr("Admin: every project") if token["role"] == "admin" else ", ".join(token["projects"])
    return Row(
        token["name"], None, reach or tr("No project"), "" if token["valid"] else tr("No longer valid"), "bad"
    )


class AdminDialog(QDialog):
    def __init__(self, parent: QWidget, tasks: Tasks, server: str, token: str) -> None:
        super().__init__(parent)
        self._client, self._tasks = Client(server, token), tasks
        self._tokens: list[Json] = []
        self.setWindowTitle(tr("Manage the server"))
        self.projects, self.tokens = RowList(tr("Projects"), 1), RowList(tr("Tokens"), 2)
        self.problem = paragraph(tone="bad")
        left = self._side(self.projects, {tr("Add…"): self._add_project, tr("Delete"): self._delete_project})
        right = self._side(
            self.tokens,
            {
                tr("New token…"): partial(self._edit_token, is_new=True),
                tr("Edit…"): self._edit_token,
                tr("Revoke"): self._revoke,
            },
        )
        sides = row(spacing=16)
        sides.addWidget(left, 2)
        sides.addWidget(right, 3)
        head = column(label(tr("Manage the server"), "heading"), label(server, "muted"), spacing=4)
        foot = row(STRETCH, button(tr("Close"), self.accept, "primary"))
        self.setLayout(column(head, sides, self.problem, foot, spacing=14, margins=22))
        self.resize(720, 480)

    def _side(self, rows: RowList, actions: dict[str, Callable[[], Coroutine[Any, Any, None]]]) -> QWidget:
        buttons = (button(text, partial(self._do, work)) for text, work in actions.items())
        box = frame(column(rows, margins=4), "box")
        return frame(column(label(rows.accessibleName(), "section"), box, row(*buttons, STRETCH)))

    async def _ask(self, method: str, route: str, body: Json | None = None) -> Any:
        return await abandonable(partial(self._client.ask, method, f"admin/{route}", body, wait_s=15))

    def _do(self, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._tasks.spawn(self._refresh(after=work()))

    async def _refresh(self, after: Coroutine[Any, Any, None] | None = None) -> None:
        self.problem.hide()
        try:
            if after:
                await after
            projects, tokens = await self._ask("GET", "projects"), await self._ask("GET", "tokens")
        except BoardError as error:
            self.problem.setText(said(str(error)))
            self.problem.show()
            return
        self._tokens = sorted(tokens, key=lambda one: not one["valid"])
        self.projects.show_rows([Row(one["key"], None) for one in projects])
        self.tokens.show_rows(list(map(_row_of, self._tokens)))

    def _chosen_token(self) -> Json:
        if not self.tokens.current_row():
            raise BoardError(tr("Choose one in the list first."))
        return self._tokens[self.tokens.currentIndex().row()]

    async def _add_project(self) -> None:
        if key := await ask_text(self, tr("Add a project"), tr("Its key, such as my-app"), tr("Add")):
            await self._ask("POST", "projects", {"key": key})

    async def _delete_project(self) -> None:
        if not (chosen := self.projects.current_row()):
            raise BoardError(tr("Choose one in the list first."))
        text = tr("Nobody can reach %1 afterwards. The server keeps its folder.", quoted(chosen.title))
        if await confirmed(self, tr("Delete this project?"), text, tr("Delete")):
            await self._ask("DELETE", f"projects/{chosen.title}?force=1")

    async def _edit_token(self, *, is_new: bool = False) -> None:
        token: Json = {"name": "", "projects": [], "role": ""} if is_new else self._chosen_token()
        name, admin = LineField(tr("Name"), tr("Whose it is")), QCheckBox(tr("Admin: every project"))
        name.setText(token["name"])
        boxes = {one.title: named(QCheckBox(one.title), one.title) for one in self.projects.rows}
        for key, box in boxes.items():
            box.setChecked(key in token["projects"])
        listed = scrolling(column(*boxes.values(), STRETCH))
        admin.toggled.connect(listed.setDisabled)
        admin.setChecked(token["role"] == "admin")
        admin.setEnabled(is_new)
        title = tr("New token") if is_new else tr("Edit the token")
        if not await finished(Question(self, title, name, admin, listed, accept=tr("Save"))):
            return
        keys = [key for key, box in boxes.items() if box.isChecked() and not admin.isChecked()]
        values = {"name": name.text(), "projects": keys}
        if is_new:
            made = await self._ask(
                "POST", "tokens", values | {"role": "admin" if admin.isChecked() else "project"}
            )
            await self._show_once(made["token"])
        else:
            await self._ask("PATCH", f"tokens/{token['id']}", values)

    async def _show_once(self, secret: str) -> None:
        shown = label(secret, "strong")
        shown.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        about = paragraph(tr("It is shown only now. The server keeps just its hash."), "muted")
        if await finished(Question(self, tr("New token"), shown, about, accept=tr("Copy"))):
            QGuiApplication.clipboard().setText(secret)

    async def _revoke(self) -> None:
        token = self._chosen_token()
        text = tr("%1 stops working at once, and for good.", quoted(token["name"]))
        if await confirmed(self, tr("Revoke this token?"), text, tr("Revoke")):
            await self._ask("POST", f"tokens/{token['id']}/revoke")

    async def run(self) -> None:
        with closing(self._client):
            await self._refresh()
            await finished(self)
