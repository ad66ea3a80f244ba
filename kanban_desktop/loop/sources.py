"""The run's dealings with the board's links, and its word that there is no work."""

import asyncio
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.syncing import Synced
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder

_AFTER_STOP_S = 5
_NO_WORK = "The loop has no work left."


class Sources:
    def __init__(self, board: Board, on_synced: Callable[[Synced], None]) -> None:
        self._board, self._on_synced = board, on_synced
        self.stop = threading.Event()

    async def sync(self, *, whole: bool) -> None:
        """A link that is down holds nothing up but its own cards."""
        for link in await asyncio.to_thread(links.all_of, self._board.folder):
            self._on_synced(
                await on_own_thread(partial(syncing.sync, self._board, link, self.stop, whole=whole))
            )

    async def claim(self, card: Summary) -> str:
        """Why the card cannot be taken, if it cannot."""
        try:
            await on_own_thread(partial(syncing.claim, self._board, card, self.stop))
        except BoardError as error:
            return str(error)
        return ""


async def sync_at_the_end(board: Board, on_synced: Callable[[Synced], None], *, stopped: bool) -> None:
    """Even after Stop, so that the tickets are free for others. But then not for long."""
    last = Sources(board, on_synced)
    limit = asyncio.get_running_loop().call_later(_AFTER_STOP_S, last.stop.set) if stopped else None
    try:
        await last.sync(whole=False)
    finally:
        if limit:
            limit.cancel()


def note_work(folder: BoardFolder) -> None:
    (folder.local / "no-work").unlink(missing_ok=True)


def alert_once(folder: BoardFolder, settings: Settings) -> None:
    """Blocks. Not again until there has been work."""
    if not settings.get(declared.NO_WORK_ALERT) or (mark := folder.local / "no-work").exists():
        return
    notify = (
        ["osascript", "-e", f'display notification "{_NO_WORK}" with title "Kanban Desktop"']
        if sys.platform == "darwin"
        else ["notify-send", "Kanban Desktop", _NO_WORK]
    )
    command = settings.get(declared.ALERT_COMMAND) or notify
    # An alert that fails is tried again by the next run.
    with suppress(OSError, subprocess.SubprocessError, BoardError):
        subprocess.run(
            command,
            cwd=folder.project,
            input=f"{_NO_WORK}\n".encode(),
            capture_output=True,
            timeout=30,
            check=True,
        )
        disk.replace_text(mark, "")
