"""The dialog that opens a server's board."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from kanban_desktop.loop.threads import abandonable
from kanban_desktop.model.address import USUAL_HOST, USUAL_PORT, Address, as_server, is_in_the_clear
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.remote import connecting, connections
from kanban_desktop.remote.connecting import TokenScope
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import button, column, frame, label, pairs, paragraph, row
from kanban_desktop.ui.parts.dialogs import Form, choose_folder, ends_with
from kanban_desktop.ui.parts.fields import LineField
from kanban_desktop.ui.parts.rows import Row, RowList
from kanban_desktop.ui.remote.admin_dialog import AdminDialog
from kanban_desktop.ui.tasks import Tasks

_ROWS_SHOWN = 4


class ConnectForm(Form):
    """The first press lists the projects that the token reaches, and the second opens one."""

    def __init__(self, parent: QWidget, tasks: Tasks, server: str) -> None:
        self._tasks = tasks
        self.opened: BoardFolder | None = None
        self.server = LineField(tr("Address"), f"http://{USUAL_HOST}:{USUAL_PORT}")
        self.server.setText(server)
        self.token = LineField(tr("Token"), tr("Goes to your keyring. Leave it empty if it is there"))
        self.token.setEchoMode(QLineEdit.EchoMode.Password)
        grid = pairs(8, (0, 0, 0, 0))
        for place, field in enumerate((self.server, self.token)):
            grid.addWidget(label(field.accessibleName(), "muted"), place, 0)
            grid.addWidget(field, place, 1)
            field.textChanged.connect(lambda: self._show(None))
            field.submitted.connect(lambda: self.go_ahead.click())
        self._clear = paragraph(
            tr("With http:// the token crosses the network in the clear."), tone=Tone.WARNING
        )
        self.projects = RowList(tr("Projects"), 1)
        self.clone = LineField(tr("Your clone"), tr("The project's folder here. Only agents need it"))
        choose = button(tr("Choose…"), lambda: tasks.spawn(self._choose()))
        self._choice = frame(
            column(
                label(tr("Projects"), "section"),
                frame(column(self.projects, margins=4), "box"),
                label(tr("Your clone"), "section"),
                row(self.clone, choose),
            )
        )
        super().__init__(
            parent,
            tr("Connect to a server"),
            paragraph(tr("A team's boards run on “kanban serve”. Its admin gives you a token."), "muted"),
            grid,
            self._clear,
            self._choice,
            accept=tr("Connect"),
            spawn=tasks.spawn,
        )
        self.manage = button(tr("Manage…"), lambda: ends_with(self, tasks.spawn(self._manage())))
        self.buttons.insertWidget(0, self.manage)
        self.setMinimumWidth(540)
        self._show(None)

    def _typed(self) -> tuple[str, str]:
        server = as_server(self.server.text().strip() or self.server.placeholderText())
        return server, self.token.text().strip() and connections.as_token(self.token.text())

    def _show(self, reach: TokenScope | None) -> None:
        self.projects.show_rows([Row(key, None) for key in reach.projects] if reach else [])
        self.projects.select_row(0)
        self.projects.setFixedHeight(
            min(len(self.projects.rows), _ROWS_SHOWN) * self.projects.sizeHintForRow(0)
        )
        self._choice.setVisible(bool(reach and reach.projects))
        self.manage.setVisible(bool(reach and reach.is_admin))
        self._clear.setVisible(is_in_the_clear(self.server.text().strip()))
        self.problem.hide()
        self._name_step()
        self.adjustSize()

    def _name_step(self) -> None:
        self.go_ahead.setText(tr("Open") if self.projects.rows else tr("Connect"))

    async def _choose(self) -> None:
        if folder := await choose_folder(self, tr("Your clone")):
            self.clone.setText(str(folder))

    async def _manage(self) -> None:
        server, token = self._typed()
        await AdminDialog(
            self, self._tasks, server, token or await abandonable(partial(connections.token_for, server))
        ).run()
        await self._list()

    def accept(self) -> None:
        if self.projects.rows:
            super().accept()
        else:
            ends_with(self, self._tasks.spawn(self._list()))

    async def _list(self) -> None:
        self.problem.hide()
        self.go_ahead.setEnabled(False)
        self.go_ahead.setText(tr("Connecting…"))
        try:
            typed = self._typed()
            reach = await abandonable(partial(connecting.reach_of, *typed))
            if typed == self._typed():
                self._show(reach)
            if not reach.projects:
                raise BoardError(
                    tr("The server has no project yet. Add one under Manage.")
                    if reach.is_admin
                    else tr("The token reaches no project yet.")
                )
        except BoardError as error:
            self.problem.setText(translate(str(error)))
            self.problem.show()
        self.go_ahead.setEnabled(True)
        self._name_step()

    async def save(self) -> None:
        (server, token), chosen = self._typed(), self.projects.current_row() or self.projects.rows[0]
        address, clone = Address(server, chosen.title), self.clone.text().strip()
        if clone and not Path(clone).expanduser().is_dir():
            raise BoardError(tr("There is no folder {clone}.", clone=clone))
        folder = BoardFolder.at(Path(clone)) if clone else connections.folder_for(address)
        await abandonable(partial(connecting.connect, folder, address, token))
        self.opened = folder
