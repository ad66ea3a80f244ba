"""The open board as the window uses it: its latest snapshot, calls off the UI thread, undo and redo."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ops import queries, undo
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.declarations import Change, Operation, P, R
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.needs_you import NeedsYou
from kanban_desktop.ui.parts.notices import Notices, Offer
from kanban_desktop.ui.tasks import Tasks

_TO_PAINT_S = 0.05
# With nothing to take back, when it is refused, and when it is done.
_UNDO = (
    Message("There is nothing to undo."),
    Message("Cannot undo {change}. {reason}"),
    Message("Undid {change}."),
)
_REDO = (
    Message("There is nothing to redo."),
    Message("Cannot redo {change}. {reason}"),
    Message("Redid {change}."),
)


class UndoStep(NamedTuple):
    # Completes "Undo ...".
    words: str
    steps: list[tuple[str, str]]
    # Saves of one stretch of typing share this, and are undone as one.
    typing: object = None


class BoardSession(QObject):
    changed = Signal()

    def __init__(self, board: Board, tasks: Tasks, notices: Notices) -> None:
        super().__init__()
        self.board, self.tasks, self.notices = board, tasks, notices
        self.snapshot = board.snapshot()
        self._needs = NeedsYou()
        self.needs_you = self._needs.on(self.snapshot)
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []
        self._loop = asyncio.get_running_loop()
        # One thread, so edits land in the order that they were made.
        self._worker = ThreadPoolExecutor(1, "board")
        # The first search of a new board waits for its texts, and no edit may wait behind that.
        self._searcher = ThreadPoolExecutor(1, "search")
        self._reverting = asyncio.Lock()
        self._closed = False
        # Set once all cards are on show. Work that can wait does, since threads slow each other down.
        self.shown = asyncio.Event()
        self._unfollow = board.follow(self._wake)
        self._loop.call_soon(self.catch_up)

    def _wake(self, _board: Snapshot) -> None:
        self._loop.call_soon_threadsafe(self.catch_up)

    def catch_up(self) -> None:
        if not self._closed and (latest := self.board.snapshot()) is not self.snapshot:
            self.snapshot, self.needs_you = latest, self._needs.on(latest)
            self.changed.emit()
        if not self.shown.is_set() and not self.snapshot.loading:
            self._loop.call_later(_TO_PAINT_S, self.shown.set)

    async def call(self, operation: Operation[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._closed:
            raise asyncio.CancelledError
        result = await self._loop.run_in_executor(
            self._worker, partial(self.board.call, operation, *args, **kwargs)
        )
        self.catch_up()
        return result

    async def files_with(self, words: Sequence[str]) -> set[str]:
        if self._closed:
            raise asyncio.CancelledError
        return await self._loop.run_in_executor(self._searcher, self.board.call, queries.files_with, words)

    async def edit(
        self, words: str, operation: Operation[P, Change], /, *args: P.args, **kwargs: P.kwargs
    ) -> Change:
        """A change that the person can undo."""
        return self.remember(words, await self.call(operation, *args, **kwargs))

    def do(self, words: str, operation: Operation[P, Change], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """As `edit`, with nothing to do afterwards. A refusal becomes a notice."""
        self.spawn(self.edit(words, operation, *args, **kwargs))

    def editor(self, words: str, operation: Operation[..., Change]) -> Callable[..., Awaitable[Change]]:
        """`edit`, waiting for its arguments."""
        return lambda *args: self.edit(words, operation, *args)

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        # Widgets still send signals while they are being deleted.
        if self._closed:
            work.close()
        else:
            self.tasks.spawn(work)

    def spawn_for(self, widget: QObject, work: Coroutine[Any, Any, object]) -> None:
        """For work that ends by showing something. The session outlives its widgets, and this must not."""
        if self._closed:
            work.close()
        else:
            self.tasks.spawn_for(widget, work)

    def remember(self, words: str, change: Change, typing: object = None) -> Change:
        if steps := undo.steps_of(change):
            if typing and self.done and self.done[-1].typing == typing:
                steps = self.done.pop().steps + steps
            self.done.append(UndoStep(words, steps, typing))
            self.undone.clear()
        return change

    def offer_undo(self, text: str) -> None:
        """Of the edit just made, whatever is done before the offer is taken."""
        edit = self.done[-1]
        self.notices.tell(text, Offer(tr("Undo"), lambda: self.spawn(self.undo(edit))))

    async def undo(self, edit: UndoStep | None = None) -> None:
        if edit in self.done:
            self.done.append(self.done.pop(self.done.index(edit)))
        elif edit:
            return
        await self._revert(self.done, self.undone, _UNDO)

    async def redo(self) -> None:
        await self._revert(self.undone, self.done, _REDO)

    async def _revert(
        self, source: list[UndoStep], target: list[UndoStep], sentences: tuple[str, str, str]
    ) -> None:
        nothing, refused, reverted = sentences
        async with self._reverting:
            # An edit that is still on its way to the disk is the one that the person means.
            await self._loop.run_in_executor(self._worker, lambda: None)
            if not source:
                self.notices.tell(tr(nothing))
                return
            edit = source.pop()
            try:
                change = await self.call(undo.undo, edit.steps)
            except BoardError as error:
                # A conflict will not go away, and must not bar the edits under it. A full disk may.
                if not isinstance(error, ConflictError):
                    source.append(edit)
                raise BoardError(tr(refused, change=edit.words, reason=error)) from error
            target.append(UndoStep(edit.words, undo.steps_of(change)))
            self.notices.tell(tr(reverted, change=edit.words))

    async def close(self) -> None:
        self._closed = True
        self._unfollow()
        for thread in (self._worker, self._searcher):
            await asyncio.to_thread(thread.shutdown)
        await asyncio.to_thread(self.board.close)
