"""The place where one attempt's agent works, and the keeping of what it does there."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kanban_desktop.delivery import preparing, receipts
from kanban_desktop.delivery.bench import Bench, holding, uses_worktrees
from kanban_desktop.delivery.commands import Shift
from kanban_desktop.delivery.receipts import Receipt
from kanban_desktop.loop import briefing
from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.lease import CHECKS
from kanban_desktop.ops.board import Board
from kanban_desktop.projects import variables

SNAPSHOT_EVERY_S = 15.0


class Workplace:
    """Definition and triage only read, so they use the project's folder."""

    def __init__(self, board: Board, stage: str, shift: Shift) -> None:
        self._board, self._stage, self.shift = board, stage, shift
        self._bench: Bench | None = None
        self._given = ""
        self.conflicts: list[str] = []
        # What the prompt says of the checks, and for a verifier of the work.
        self.briefing = ""

    @property
    def folder(self) -> Path:
        return self._bench.folder if self._bench else self._board.folder.project

    @property
    def is_worktree(self) -> bool:
        return bool(self._bench and self._bench.branch)

    def _prepare(self, card: Card, by_chat: bool) -> Card:
        folder = self._board.folder
        # The person's own chat is in the project's folder.
        isolated = not by_chat and uses_worktrees(folder.project, self.shift.settings)
        card, self._bench, self.conflicts = preparing.prepare(
            self._board, card, self._stage, self.shift, isolated=isolated
        )
        self.shift.transcript.works_in(self.folder)
        self._given = self._bench.tree() if self._stage == "verification" else ""
        if self._given and (checkout := self._bench.checkout()):
            checkout.expect_litter(self.shift.session, self._given)
        receipts.save(folder, card.id, "frozen", frozen := receipts.freeze(folder, card, self._given))
        parts = [briefing.of_checks(self._bench, frozen, self.shift)]
        if self._stage == "verification":
            parts.append(briefing.of_work(self._bench, receipts.load(folder, card.id, CHECKS, Receipt)))
        self.briefing = "\n\n".join(filter(None, parts))
        return card

    def environment(self, inherited: Mapping[str, str]) -> Mapping[str, str]:
        """The agent has the environment that the checks will have."""
        return variables.for_worktree(self._board.folder.project, self.folder, inherited, for_agent=True)

    async def prepare(self, card: Card, *, by_chat: bool) -> Card:
        if self._stage not in ("implementation", "verification"):
            return card
        return await on_own_thread(lambda: self._prepare(card, by_chat))

    def _keep(self, card: Card, bench: Bench) -> None:
        with holding(self._board.folder, card.id):
            if bench.branch:
                bench.branch.unlock()
            if self._given and (checkout := bench.checkout()):
                checkout.count_as_litter(self._given, bench.tree())
            # The commit is made even for a card that has gone, or cannot be read just now.
            with suppress(MissingCardError, UnreadableError):
                if bench.branch or not self._given:
                    preparing.keep(
                        self._board, card, bench, f"{self._stage.capitalize()} by {self._board.actor.name}"
                    )

    async def keep(self, card: Card) -> None:
        """After each dispatch, however it ended."""
        if self._bench:
            await asyncio.to_thread(self._keep, card, self._bench)

    def _snapshot(self) -> None:
        if self._bench and (branch := self._bench.branch):
            # The agent is changing the files as they are read. The next round will do.
            with suppress(BoardError), holding(self._board.folder, branch.card_id, wait_s=0):
                branch.snapshot()

    async def keep_snapshots(self) -> None:
        """So that a folder which vanishes in mid-dispatch takes little work with it."""
        while True:
            await asyncio.sleep(SNAPSHOT_EVERY_S)
            await asyncio.to_thread(self._snapshot)
