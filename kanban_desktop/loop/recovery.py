"""One loop on a board at a time, and cleaning up after one that died."""

from contextlib import suppress

from filelock import FileLock

from kanban_desktop.agents.process_tree import ProcessTree, marks
from kanban_desktop.loop.handoffs import written_by_app
from kanban_desktop.model.errors import BoardError, BusyError
from kanban_desktop.model.events import Actor
from kanban_desktop.ops import queries, work
from kanban_desktop.ops.board import Board
from kanban_desktop.store import disk, leases

_REASON = "The app ended while the agent was working. Look at the handoff, then start the loop to go on."


class LoopLock:
    """The system frees it when its process dies. So whoever holds it knows that any loop's lease is lost."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._lock = FileLock(board.folder.local / "loop.lock", thread_local=False)

    def take(self, wait_s: float = 2) -> list[str]:
        """Blocks. Returns the cards whose lost work was handed off."""
        with disk.saving("the loop's lock"):
            try:
                self._lock.acquire(timeout=wait_s)
            except TimeoutError:
                raise BusyError("A loop is running on this board already, in another process.") from None
        try:
            return self._recover()
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._lock.release()

    def _recover(self) -> list[str]:
        folder, recovered = self._board.folder, []
        for lease in leases.read_all(folder).values():
            ProcessTree(marks(folder.root, lease.session)).end()
            card = None
            with suppress(BoardError):
                card = self._board.call(queries.show, lease.card).card
            as_holder = self._board.acting_as(Actor("agent", lease.holder, lease.session))
            # A card that cannot be written keeps its lease, and so stays out of every run until it can.
            with suppress(BoardError):
                handoff = written_by_app(folder, lease, card)
                as_holder.call(work.gave_up, lease.card, lease.stage, "stopped", _REASON, _REASON, handoff)
                recovered.append(lease.card)
        return recovered


def recover(board: Board) -> list[str]:
    """For a start that runs no loop. Leaves the board alone while another process's loop is on it."""
    if not leases.read_all(board.folder):
        return []
    lock = LoopLock(board)
    try:
        return lock.take(wait_s=0)
    except BusyError:
        return []
    finally:
        lock.release()
