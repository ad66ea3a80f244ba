"""The place where one attempt's agent works, and committing what it does there."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from kanban_desktop.delivery import card_worktree, receipts
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding, uses_worktrees
from kanban_desktop.delivery.outside_worktree_watch import OutsideWatch
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.delivery.receipts import Receipt, ReceiptFile
from kanban_desktop.loop import prompt_context
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import (
    CODE_STAGES,
    Stage,
)
from kanban_desktop.ops.board import Board
from kanban_desktop.process.bubblewrap import Mount, MountKind
from kanban_desktop.projects import worktree_variables
from kanban_desktop.sandbox.confinement import SandboxSpec
from kanban_desktop.store import disk
from kanban_desktop.workspace import branch_snapshots, git_trace, shared_look
from kanban_desktop.workspace.repository import Repository

SNAPSHOT_EVERY_S = 15.0
_STASH_EVERY_S = 0.2
_TRIES, _PAUSE_S = 5, 0.4


async def _follow_stash(watch: OutsideWatch, ended: asyncio.Event) -> None:
    while not ended.is_set():
        with suppress(TimeoutError):
            await asyncio.wait_for(ended.wait(), _STASH_EVERY_S)
        if not ended.is_set():
            with suppress(BoardError):
                await asyncio.to_thread(watch.follow_stash)


class AttemptWorkspace:
    """Definition and triage only read, so they use the project's folder."""

    def __init__(self, board: Board, stage: str, job: JobContext) -> None:
        self._board, self._stage, self.job = board, stage, job
        self._workspace: CardWorkspace | None = None
        self._repository: Repository | None = None
        self._given = ""
        self.conflicts: list[str] = []
        # What the prompt says of the checks, and for a verifier of the work.
        self.briefing = ""

    @property
    def folder(self) -> Path:
        return self._workspace.folder if self._workspace else self._board.folder.project

    @property
    def is_worktree(self) -> bool:
        return bool(self._workspace and self._workspace.branch)

    @property
    def checkout_top(self) -> Path:
        """Of the person's checkout."""
        return self._repository.top if self._repository else self._board.folder.project

    @property
    def top(self) -> str:
        """In a monorepo, the folder above the project's that the agent may use too."""
        if not (self._repository and self._repository.prefix):
            return ""
        if not self._workspace:
            return str(self._repository.top)
        # In place, only the project's own folder counts as the card's work.
        return str(self._workspace.branch.path) if self._workspace.branch else ""

    def _find_repository(self) -> None:
        # A stage that only reads needs no git.
        with suppress(BoardError):
            self._repository = Repository.of(self._board.folder.project)

    @shared_look.block()
    def _prepare(self, card: Card, by_chat: bool) -> Card:
        folder = self._board.folder
        # The person's own chat is in the project's folder.
        isolated = not by_chat and uses_worktrees(folder.project, self.job.settings)
        card, self._workspace, self.conflicts = card_worktree.prepare(
            self._board, card, self._stage, self.job, isolated=isolated
        )
        self._repository = self._workspace.repository
        self.job.transcript.works_in(self.folder)
        self._given = self._workspace.tree() if self._stage == Stage.VERIFICATION else ""
        if self._given and (checkout := self._workspace.checkout()):
            checkout.expect_litter(self.job.session, self._given)
        receipts.save(
            folder, card.id, ReceiptFile.INPUTS, inputs := receipts.freeze(folder, card, self._given)
        )
        parts = [prompt_context.of_checks(self._workspace, inputs, self.job)]
        if self._stage == Stage.VERIFICATION:
            parts.append(
                prompt_context.of_work(
                    self._workspace, receipts.load(folder, card.id, ReceiptFile.CHECKS, Receipt)
                )
            )
        self.briefing = "\n\n".join(filter(None, parts))
        return card

    def environment(self, inherited: Mapping[str, str]) -> Mapping[str, str]:
        """The agent has the environment that the checks will have."""
        return worktree_variables.for_worktree(
            self._board.folder.project, self.folder, inherited, for_agent=True
        )

    def sandbox_spec(self, relay: Mount | None, tracing: Mapping[str, str]) -> SandboxSpec:
        """Blocks. `tracing` is what `watched` gave."""
        spec = SandboxSpec(self._board.folder.project, self.folder, may_write=self._stage in CODE_STAGES)
        if not relay:
            return spec
        mounts = [relay]
        if trace := git_trace.file_in(tracing):
            with disk.saving(Message("the record of the launch")):
                trace.touch()
            mounts.append(Mount(MountKind.WRITE, trace))
        return replace(self.job.sandbox_spec(self.folder), may_write=spec.may_write, mounts=mounts)

    async def prepare(self, card: Card, *, by_chat: bool) -> Card:
        if self._stage not in CODE_STAGES:
            await asyncio.to_thread(self._find_repository)
            return card
        return await on_own_thread(lambda: self._prepare(card, by_chat))

    @asynccontextmanager
    async def watched(self, card: Card) -> AsyncIterator[Mapping[str, str]]:
        """Around each launch. Gives variables for the agent, and then notes what happened outside."""
        if not self._repository:
            yield {}
            return
        branch = self._workspace.branch if self._workspace else None
        in_place, log = bool(self._workspace and not branch), self.job.transcript.path
        watch = await asyncio.to_thread(
            OutsideWatch.begin, self._board, self._repository, card, branch, log, in_place=in_place
        )
        following = asyncio.create_task(_follow_stash(watch, ended := asyncio.Event()))
        try:
            yield watch.variables
        finally:
            ended.set()
            await following
            await asyncio.to_thread(self._settle, watch)

    def _settle(self, watch: OutsideWatch) -> None:
        # A file in mid-save is soon whole. After the last try the next start does it.
        for tries_left in reversed(range(_TRIES)):
            try:
                watch.settle(self._board)
                return
            except BoardError as error:
                if not tries_left and not isinstance(error, UnreadableError):
                    raise
                time.sleep(_PAUSE_S if tries_left else 0)

    def _commit_work(self, card: Card, workspace: CardWorkspace) -> None:
        with holding(self._board.folder, card.id), shared_look.block():
            if workspace.branch:
                workspace.branch.unlock()
            if self._given and (checkout := workspace.checkout()):
                checkout.count_as_litter(self._given, workspace.tree())
            # The commit is made even for a card that has gone, or cannot be read just now.
            with suppress(MissingCardError, UnreadableError):
                if workspace.branch or not self._given:
                    card_worktree.commit_work(
                        self._board,
                        card,
                        workspace,
                        f"{self._stage.capitalize()} by {self._board.actor.name}",
                    )
            workspace.hand_look_on()

    async def commit_work(self, card: Card) -> None:
        """After each dispatch, however it ended."""
        if self._workspace:
            await asyncio.to_thread(self._commit_work, card, self._workspace)

    def _snapshot(self) -> None:
        if self._workspace and (branch := self._workspace.branch):
            # The agent is changing the files as they are read. The next round will do.
            with suppress(BoardError), holding(self._board.folder, branch.card_id, wait_s=0):
                branch_snapshots.take(branch)

    async def take_snapshots(self) -> None:
        """So that a folder which vanishes in mid-dispatch takes little work with it."""
        while True:
            await asyncio.sleep(SNAPSHOT_EVERY_S)
            await asyncio.to_thread(self._snapshot)
