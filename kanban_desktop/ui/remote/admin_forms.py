"""What the admin dialog asks: a new project, a token's reach, and a new token's secret."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.vocabulary import TokenRole
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import STRETCH, button, column, label, named, paragraph, row, scrolling
from kanban_desktop.ui.parts.dialogs import Form
from kanban_desktop.ui.parts.fields import LineField

Json = dict[str, Any]
# Takes a method, a route under admin/ and a body.
Ask = Callable[[str, str, Json], Awaitable[Any]]
Spawn = Callable[[Coroutine[Any, Any, None]], object]


class ProjectForm(Form):
    def __init__(self, parent: QWidget, ask: Ask, spawn: Spawn) -> None:
        self._ask = ask
        self._key = LineField(about := tr("Its key, such as my-app"), about)
        super().__init__(parent, tr("Add a project"), self._key, accept=tr("Add"), spawn=spawn)

    async def save(self) -> None:
        await self._ask("POST", "projects", {"key": self._key.text().strip()})


class TokenForm(Form):
    """With no `token`, it makes one."""

    def __init__(
        self, parent: QWidget, ask: Ask, spawn: Spawn, projects: Sequence[str], token: Json | None = None
    ) -> None:
        self._ask, self._token = ask, token
        self.secret = ""
        self._name = LineField(tr("Name"), tr("The person or machine that will use it"))
        self._admin = QCheckBox(tr("Admin: every project"))
        self._boxes = {key: named(QCheckBox(key), key) for key in projects}
        listed = scrolling(column(*self._boxes.values(), STRETCH))
        self._admin.toggled.connect(listed.setDisabled)
        if token:
            self._name.setText(token["name"])
            self._admin.setChecked(token["role"] == TokenRole.ADMIN)
            self._admin.setEnabled(False)
            for key, box in self._boxes.items():
                box.setChecked(key in token["projects"])
        super().__init__(
            parent,
            tr("Edit the token") if token else tr("New token"),
            self._name,
            label(tr("It reaches"), "section"),
            self._admin,
            listed,
            accept=tr("Save") if token else tr("Create"),
            spawn=spawn,
        )

    async def save(self) -> None:
        is_admin = self._admin.isChecked()
        keys = [key for key, box in self._boxes.items() if box.isChecked() and not is_admin]
        values: Json = {"name": self._name.text(), "projects": keys}
        if self._token:
            await self._ask("PATCH", f"tokens/{self._token['id']}", values)
        elif is_admin or keys:
            made = await self._ask(
                "POST", "tokens", values | {"role": TokenRole.ADMIN if is_admin else TokenRole.PROJECT}
            )
            self.secret = made["token"]
        else:
            raise UsageError(tr("Tick what it may reach."))


class SecretDialog(QDialog):
    """It has no Cancel, since the token exists already."""

    def __init__(self, parent: QWidget, secret: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("New token"))
        self.setMinimumWidth(440)

        def copy() -> None:
            QGuiApplication.clipboard().setText(secret)
            self.accept()

        buttons = row(STRETCH, button(tr("Close"), self.reject), first := button(tr("Copy"), copy, "primary"))
        about = paragraph(tr("It is shown only now. The server keeps just its hash."), "muted")
        content = (label(tr("New token"), "heading"), paragraph(secret, "strong"), about, buttons)
        self.setLayout(column(*content, spacing=12, margins=22))
        first.setFocus()
