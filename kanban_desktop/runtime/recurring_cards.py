"""Making recurring cards while a board stays open."""

import asyncio

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ops import recurring
from kanban_desktop.runtime.context import CoalescedTask, RuntimeContext
from kanban_desktop.runtime.events import SettingsProblems

EVERY_S = 60.0


class RecurringCards:
    def __init__(self, context: RuntimeContext) -> None:
        self._context = context
        self._making = CoalescedTask(context, self._make)
        self._is_ready = False
        # Each is told once, and not every minute.
        self._told: set[str] = set()

    def start(self) -> None:
        self._context.every(EVERY_S, self.look)

    def notice(self, board: Snapshot) -> None:
        """It looks at once when the board has loaded."""
        was_ready, self._is_ready = self._is_ready, not (board.loading or board.problem)
        if not was_ready:
            self.look()

    def look(self) -> None:
        board = self._context.board
        # A server makes its own boards' cards.
        if self._is_ready and not board.address and board.folder.templates.exists():
            self._making.request()

    async def _make(self) -> None:
        try:
            made = await asyncio.to_thread(self._context.board.call, recurring.make_due)
            problems = [one["message"] for one in made["unreadable"]]
        except BoardError as error:
            problems = [error.args[0]]
        if new := [problem for problem in problems if problem not in self._told]:
            self._context.emit(SettingsProblems(new))
        self._told = set(problems)
