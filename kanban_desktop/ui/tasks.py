"""The one owner of the window's background work, which reports whatever fails."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from shiboken6 import isValid

from kanban_desktop.model.errors import BoardError
from kanban_desktop.ui import error_handler
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.parts.notices import Notices, Offer

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        # Qt may deliver a signal while the loop is not marked as running, such as just after it has stopped.
        self._loop = asyncio.get_running_loop()
        self._running: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
        task = self._loop.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._done)
        return task

    def spawn_for(self, widget: QObject, work: Coroutine[Any, Any, object]) -> None:
        """It is cancelled when the widget is deleted."""
        if not isValid(widget):
            work.close()
            return
        task = self.spawn(work)
        connection = widget.destroyed.connect(lambda: task.cancel())
        task.add_done_callback(lambda _task: isValid(widget) and QObject.disconnect(connection))

    def _done(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.report(error)

    def report(self, error: BaseException) -> None:
        if isinstance(error, BoardError):
            self._notices.refuse(translate(str(error)))
            return
        log.error("Unexpected error", exc_info=error)
        details = error_handler.details_of(error)
        copy = Offer(tr("Copy details"), lambda: QGuiApplication.clipboard().setText(details))
        self._notices.refuse(
            tr(
                "Something went wrong: {without_secrets}",
                without_secrets=error_handler.without_secrets(repr(error)),
            ),
            copy,
        )

    async def close(self) -> None:
        others = self._running - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
