"""The cards that are being tried. Each one's program ends with its card's review, or with the runtime."""

import asyncio
import threading
from dataclasses import dataclass, field, replace
from functools import partial

from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.lease import CheckLease, Claim
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.runtime.context import RuntimeContext
from kanban_desktop.runtime.events import TryChanged, TryServing
from kanban_desktop.runtime.try_status import TryPhase, TryStatus
from kanban_desktop.settings import files


def _may_go_on(board: Snapshot, card_id: str) -> bool:
    card, lease = board.card(card_id), board.leases.get(card_id)
    is_left_alone = (
        not lease or isinstance(lease, CheckLease) or (isinstance(lease, Claim) and lease.by_person)
    )
    return bool(card and card.lands_on and not card.cancelled and is_left_alone)


@dataclass
class _Try:
    status: TryStatus
    stop: threading.Event = field(default_factory=threading.Event)
    task: asyncio.Task[None] | None = None


class CardTries:
    def __init__(self, context: RuntimeContext) -> None:
        self._context, self._board = context, context.board
        self._tries: dict[str, _Try] = {}

    def status_of(self, card_id: str) -> TryStatus | None:
        """One that ended by itself stays, for its log, until it is stopped or started again."""
        return found.status if (found := self._tries.get(card_id)) else None

    def start(self, card: Summary) -> None:
        """The run command must be set and approved, or the try fails."""
        status = self.status_of(card.id)
        if self._context.is_closing or (status and status.is_live):
            return
        self._tries[card.id] = one = _Try(TryStatus(card.id))
        one.task = self._context.spawn(self._run(card, one))
        self._context.emit(TryChanged(card.id))

    async def stop(self, card_id: str) -> None:
        """When this returns, nothing of its program is left."""
        if one := self._tries.get(card_id):
            self._ask_to_stop(one)
            if one.task:
                await asyncio.wait([one.task])

    def notice(self, board: Snapshot) -> None:
        for card_id, one in list(self._tries.items()):
            if not _may_go_on(board, card_id):
                self._ask_to_stop(one)

    async def close(self) -> None:
        await asyncio.gather(*map(self.stop, list(self._tries)))

    def _ask_to_stop(self, one: _Try) -> None:
        one.stop.set()
        if one.status.is_live:
            self._show(one, replace(one.status, phase=TryPhase.STOPPING, address=""))
        else:
            self._forget(one)

    def _show(self, one: _Try, status: TryStatus) -> None:
        if status != one.status:
            one.status = status
            self._tell_of(one)

    def _forget(self, one: _Try) -> None:
        del self._tries[one.status.card]
        self._tell_of(one)

    def _tell_of(self, one: _Try) -> None:
        # A listener would start git to read the worktree again, and that would outlast the runtime.
        if not self._context.is_closing:
            self._context.emit(TryChanged(one.status.card))

    def _advance(self, one: _Try, address: str = "") -> None:
        if one.status.is_live and not one.stop.is_set():
            self._show(one, replace(one.status, phase=TryPhase.RUNNING, address=address))
            if address:
                self._context.emit(TryServing(one.status.card))

    async def _exit_code(self, card: Summary, one: _Try) -> int | None:
        from kanban_desktop.delivery import check_job
        from kanban_desktop.delivery.project_commands import StoppedError
        from kanban_desktop.delivery.try_process import TryProcess

        settings = await asyncio.to_thread(files.load, self._board.folder.settings)
        job = await asyncio.to_thread(
            check_job.job_context_for, self._board, card.id, "try", settings, one.stop
        )
        self._show(one, replace(one.status, log=job.transcript.path))
        advance = partial(self._context.loop.call_soon_threadsafe, self._advance, one)
        try:
            return await on_own_thread(partial(TryProcess(job, advance, advance).run, self._board, card))
        except StoppedError:
            return None

    async def _run(self, card: Summary, one: _Try) -> None:
        exit_code, problem = None, ""
        try:
            if exit_code := await self._exit_code(card, one):
                problem = Message("It ended with exit code {exit_code}.", exit_code=exit_code)
        except BoardError as error:
            problem = str(error)
        finally:
            if one.stop.is_set() or (exit_code is None and not problem):
                self._forget(one)
            else:
                phase = TryPhase.FAILED if problem else TryPhase.ENDED
                self._show(one, replace(one.status, phase=phase, address="", problem=problem))
