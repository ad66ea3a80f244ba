"""One loop on a board at a time, and cleaning up after one that died."""

from contextlib import suppress

from filelock import FileLock

from kanban_desktop import held_files
from kanban_desktop.delivery import (
    card_worktree,
    crash_cleanup,
    outside_worktree_watch,
    project_commands,
    running_marks,
)
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding
from kanban_desktop.loop import report_recording, reports
from kanban_desktop.loop.handoffs import log_path, written_by_app
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, BusyError, ConflictError, MissingCardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.lease import Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import replay
from kanban_desktop.model.vocabulary import (
    AGENT_STAGES,
    CODE_STAGES,
    ActorKind,
    Stage,
    StopKind,
)
from kanban_desktop.ops import delivery, loop_stages, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.process.process_tree import ProcessTree, marks
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.repository import lock_file

_REASON = Message(
    "The app ended while the agent was working. Look at the handoff, then start the loop to go on."
)


def _of_this_machine(board: Board) -> list[Lease]:
    return [lease for lease in board.call(queries.held).values() if lease.machine == board.machine]


def _tidy(board: Board, lease: Lease, card: Card) -> CardWorkspace:
    """What a setup command, checks or a verifier left must not pass for the card's work."""
    if (workspace := CardWorkspace(board.folder, card)).branch:
        workspace.branch.unlock()
    if checkout := workspace.checkout():
        checkout.count_expected_litter(lease.session)
    return workspace


def _settle(board: Board, lease: Lease) -> None:
    """Take the result if the agent got as far as one, so that nothing runs twice. Otherwise hand off."""
    card = None
    with suppress(MissingCardError, ConflictError):
        detail = board.call(queries.show, lease.card)
        card, log = detail.card, log_path(board.folder, lease.log)
        last_seen = log.stat().st_mtime_ns // 1_000_000 if log.exists() else lease.started_at
        board.acting_as(Actor(ActorKind.LOOP, APP)).call(loop_stages.cut_off, card.id, last_seen)
        if lease.stage in CODE_STAGES:
            with suppress(BoardError), holding(board.folder, card.id):
                workspace = _tidy(board, lease, card)
                if lease.stage == Stage.IMPLEMENTATION:
                    card_worktree.commit_work(board, card, workspace, f"{lease.holder} was cut off")
        own = [number for number, event in enumerate(detail.events) if event.actor.session == lease.session]
        if own and (before := replay(detail.events[: own[0] + 1])):
            saved = report_recording.saved_report(board, lease)
            report, options = saved or (
                reports.left_on_card(lease.stage, before, card),
                report_recording.RecordingOptions(),
            )
            if report:
                report_recording.record(board, lease, before, report, options)
                return
    handoff = written_by_app(board.folder, lease, card)
    board.call(
        loop_stages.gave_up,
        lease.card,
        lease.stage,
        EventType.STOPPED,
        _REASON,
        _REASON,
        handoff,
        stop_kind=StopKind.CUT_OFF,
    )


def _free_if_lost(board: Board, lease: Lease) -> None:
    """A person may be running checks with no loop. The next run takes up those that were cut off."""
    with suppress(BoardError), holding(board.folder, lease.card, wait_s=0):
        ProcessTree(project_commands.marks(board.folder, lease.session)).end()
        with suppress(BoardError):
            _tidy(board, lease, board.call(queries.show, lease.card).card)
        board.acting_as(Actor(ActorKind.LOOP, session=lease.session)).call(delivery.let_go, lease.card)


class LoopLock:
    """The system frees it when its process dies. So whoever holds it knows that any loop's lease is lost."""

    def __init__(self, board: Board) -> None:
        self._board = board
        # The board's own keeps other users out. The user's outlasts a `git clean -x` in mid-run.
        own = FileLock(board.folder.local / "loop.lock", thread_local=False)
        self._locks = [lock_file(board.folder.root, "loop"), own]

    def take(self, wait_s: float = 2) -> list[str]:
        """Blocks. Returns the cards whose lost work was settled."""
        try:
            with disk.saving(Message("the loop's lock")):
                self._acquire(wait_s)
                held_files.remove(self._board.folder.stop_request, missing_ok=True)
            return self._recover()
        except BaseException:
            self.release()
            raise

    def _acquire(self, wait_s: float) -> None:
        try:
            for lock in self._locks:
                lock.acquire(timeout=wait_s)
        except TimeoutError:
            raise BusyError(Message("A loop is running on this board already, in another process.")) from None

    def release(self) -> None:
        for lock in self._locks:
            lock.release()

    def _recover(self) -> list[str]:
        folder, recovered = self._board.folder, []
        leases = _of_this_machine(self._board)
        for lease in (one for one in leases if one.stage in AGENT_STAGES):
            for own in (marks(folder.root, lease.session), project_commands.marks(folder, lease.session)):
                ProcessTree(own).end()
        running_marks.end_orphans(folder)
        outside_worktree_watch.settle_lost(self._board)
        for lease in leases:
            if lease.stage == Stage.CHECKS:
                _free_if_lost(self._board, lease)
            if lease.stage not in AGENT_STAGES:
                continue
            # A card that cannot be written keeps its lease, and so stays out of every run until it can.
            with suppress(BoardError):
                _settle(self._board.acting_as(Actor(ActorKind.AGENT, lease.holder, lease.session)), lease)
                recovered.append(lease.card)
        crash_cleanup.clear_up(folder)
        return recovered


def recover(board: Board, *, refuse_if_busy: bool = False) -> list[str]:
    """For a start that runs no loop. Leaves the board alone while another process's loop is on it."""
    if not _of_this_machine(board):
        crash_cleanup.clear_up(board.folder)
        return []
    lock = LoopLock(board)
    try:
        return lock.take(wait_s=0)
    except BusyError:
        if refuse_if_busy:
            raise
        return []
    finally:
        lock.release()


def is_running(folder: BoardFolder) -> bool:
    """In any process."""
    try:
        with lock_file(folder.root, "loop").acquire(timeout=0):
            return False
    except TimeoutError:
        return True


def ask_to_stop(folder: BoardFolder) -> None:
    if not is_running(folder):
        raise BoardError(Message("No loop is running on this board."))
    folder.refuse_links()
    disk.replace_text(folder.stop_request, "")
