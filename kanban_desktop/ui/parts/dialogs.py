"""Dialogs that are awaited. `exec()` inside a coroutine would strand every other task."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QLayout, QWidget

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.vocabulary import Tone
from kanban_desktop.store import disk
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.controls import STRETCH, button, column, paragraph, row
from kanban_desktop.ui.parts.fields import LineField


async def finished(dialog: QDialog, *, delete: bool = True) -> int:
    """The dialog's widgets can be read until the next `await`. Without `delete`, the caller does that."""
    closed = asyncio.Event()
    dialog.finished.connect(lambda _code: closed.set())
    dialog.open()
    try:
        await closed.wait()
        return dialog.result()
    finally:
        dialog.hide()
        if delete:
            dialog.deleteLater()


def ends_with(dialog: QDialog, task: asyncio.Task[Any]) -> None:
    """For work that would otherwise wake to a closed dialog, whose widgets are gone."""
    dialog.finished.connect(lambda _code: task.cancel())


class Question(QDialog):
    """A heading, some content, and a button to go ahead."""

    def __init__(
        self, parent: QWidget, title: str, *content: QWidget | QLayout, accept: str, dangerous: bool = False
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.go_ahead = button(accept, self.accept, "danger" if dangerous else "primary")
        cancel = button(tr("Cancel"), self.reject)
        self.problem = paragraph(tone=Tone.BAD)
        self.buttons = buttons = row(STRETCH, cancel, self.go_ahead, margins=(0, 6, 0, 0))
        self.setLayout(
            column(paragraph(title, "heading"), *content, self.problem, buttons, spacing=12, margins=22)
        )
        self.problem.hide()
        for one in (cancel, self.go_ahead):
            one.setAutoDefault(True)
        (cancel if dangerous else self.go_ahead).setDefault(True)

    def sizeHint(self) -> QSize:
        """Qt measures wrapped text at less than our least width, which would leave gaps under it."""
        width = max(super().sizeHint().width(), self.minimumWidth())
        return QSize(width, self.heightForWidth(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """It grows downwards when it has more to say, which would push the buttons off a low screen."""
        super().resizeEvent(event)
        room = self.screen().availableGeometry()
        if self.isVisible() and (over := self.frameGeometry().bottom() - room.bottom()) > 0:
            self.move(self.x(), max(self.y() - over, room.top()))


class Form(Question):
    """Stays open, with what was typed and the reason, for as long as `save` refuses."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *content: QWidget | QLayout,
        accept: str,
        spawn: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        super().__init__(parent, title, *content, accept=accept)
        self._spawn, self._is_closed = spawn, False

    def done(self, result: int) -> None:
        self._is_closed = True
        super().done(result)

    async def save(self) -> None:
        raise NotImplementedError

    def accept(self) -> None:
        self.go_ahead.setEnabled(False)
        self._spawn(self._try_saving())

    async def _try_saving(self) -> None:
        """A save goes on if the form is closed meanwhile, and its refusal is then the window's to show."""
        try:
            await self.save()
        except BoardError as error:
            if self._is_closed:
                raise
            self.problem.setText(translate(str(error)))
            self.problem.show()
            self.go_ahead.setEnabled(True)
        else:
            if not self._is_closed:
                super().accept()


async def confirmed(parent: QWidget, title: str, text: str, accept: str) -> bool:
    return bool(await finished(Question(parent, title, paragraph(text), accept=accept, dangerous=True)))


async def ask_text(parent: QWidget, title: str, name: str, accept: str) -> str:
    field = LineField(name, name)
    return field.text().strip() if await finished(Question(parent, title, field, accept=accept)) else ""


async def choose_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(Path.home()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return Path(dialog.selectedFiles()[0]) if await finished(dialog) else None


async def save_csv(parent: QWidget, title: str, name: str, make: Callable[[], str]) -> Path | None:
    dialog = QFileDialog(parent, title, str(Path.home() / name), "CSV (*.csv)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("csv")
    if not await finished(dialog):
        return None
    path = Path(dialog.selectedFiles()[0])
    # Without the mark, Excel takes UTF-8 for the system's old encoding.
    await asyncio.to_thread(lambda: disk.replace_text(path, "\ufeff" + make()))
    return path
