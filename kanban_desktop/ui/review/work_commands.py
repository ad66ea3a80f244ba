"""What a person can do with a card's work."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from kanban_desktop.loop.status import FinishedJob, RunPhase
from kanban_desktop.model import stacks
from kanban_desktop.model.card import Summary
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType, Trait, types_with
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.text import counted, quoted, shortened
from kanban_desktop.model.vocabulary import ActorKind, BlockKind, LandingOutcome, ProofState, Stage, Tone
from kanban_desktop.ops import cards as card_ops
from kanban_desktop.ops import notes, queries
from kanban_desktop.runtime import events
from kanban_desktop.runtime.card_jobs import CheckTally
from kanban_desktop.runtime.project_runtime import ProjectRuntime
from kanban_desktop.settings import files
from kanban_desktop.ui.drawer.drafts import Drafts
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.parts.dialogs import confirmed
from kanban_desktop.ui.parts.notices import Offer, open_path
from kanban_desktop.ui.ports import ShowCard
from kanban_desktop.ui.review.change_requests import ChangeRequests
from kanban_desktop.ui.review.comments import Comments
from kanban_desktop.ui.review.pull_request_commands import PullRequestCommands
from kanban_desktop.ui.session import BoardSession

if TYPE_CHECKING:
    from kanban_desktop.delivery.review import Review

T = TypeVar("T")


class WorkCommands(QObject):
    # A check or a landing has got further, or has ended.
    progressed = Signal()
    # Code or checks may have changed, which no card's file says.
    review_outdated = Signal()
    comments_sent = Signal()

    def __init__(
        self,
        dialog_parent: QWidget,
        session: BoardSession,
        runtime: ProjectRuntime,
        drafts: Drafts,
        loop: LoopControl,
        show_card: ShowCard,
    ) -> None:
        super().__init__()
        self._parent, self._session, self._drafts = dialog_parent, session, drafts
        self._loop, self._show_card = loop, show_card
        self._board, self._notices = session.board, session.notices
        self.comments = Comments(self, session)
        self._jobs, self._stale_results = runtime.jobs, runtime.stale_results
        self._tries, self.questions = runtime.tries, runtime.jobs.questions
        # Tells what the Changes tab shows, while the board has widgets.
        self.shown_changes: Callable[[], Review | None] | None = None
        self._change_requests = ChangeRequests(dialog_parent, session, self.comments)
        self.pull_requests = PullRequestCommands(dialog_parent, session, runtime, show_card)
        self._closing = False
        runtime.subscribe(self._handle)

    def look_for_stale_results(self) -> None:
        self._stale_results.look()

    def review_again(self) -> None:
        self.look_for_stale_results()
        self.review_outdated.emit()

    async def in_git(self, work: Callable[[], T]) -> T:
        return await self._jobs.in_git(work)

    def is_working_on(self, card: Summary) -> bool:
        """Checking or landing it, outside a run."""
        if not (job := self._jobs.working_on(card.id)):
            return False
        # A landing that was refused is still clearing up when its card is back, and there is nothing to stop.
        return job.stage != Stage.LANDING or card.id in self._session.snapshot.leases

    def stop(self, card: Summary) -> None:
        self._jobs.stop_card(card.id)

    def _handle(self, event: events.RuntimeEvent) -> None:
        match event:
            case events.JobsChanged():
                self.progressed.emit()
            case events.JobEnded():
                # The card's file last changed while the job still ran.
                self.progressed.emit()
                self.review_again()
            case events.LandingEnded(job):
                self._tell_of(job)

    def _tell_of(self, landing: FinishedJob) -> None:
        title, show = (
            quoted(landing.working.title),
            Offer(tr("Show it"), partial(self._show_card, landing.working.card)),
        )
        if landing.outcome == LandingOutcome.LANDED:
            self._notices.tell(tr("{title} has landed. {reason}", title=title, reason=landing.reason))
        elif landing.outcome == LandingOutcome.PULL_REQUEST:
            self.pull_requests.tell_of_offer(landing.working.title, landing.reason)
        else:
            self._notices.refuse(
                tr(
                    "{title} has not landed. {reason}",
                    title=title,
                    reason=shortened(translate(landing.reason).partition("\n\n")[0], 400),
                ),
                show,
            )

    async def may_land(self, cards: Sequence[Summary]) -> bool:
        meant = [await self._commit_of(card) for card in cards]
        if any(card.lands_on for card in cards) and not await self._is_approved():
            return False
        if not await self._may_leave_comments(cards):
            return False
        await self._refuse_if_changed(cards, meant)
        await self._get_ready_to_land(cards)
        return True

    async def _refuse_if_changed(self, cards: Sequence[Summary], meant: Sequence[str]) -> None:
        """While a dialog was open. `meant` has the commit of each from before it."""
        for card, commit in zip(cards, meant, strict=True):
            if await self._commit_of(card) != commit:
                raise BoardError(
                    tr("The work on {title} has just changed. Look at it again.", title=quoted(card.title))
                )

    async def _commit_of(self, card: Summary) -> str:
        """The last that its journal names, which is what would land."""
        return (await self._session.call(queries.show, card.id)).summary.commit if card.lands_on else ""

    async def _may_leave_comments(self, cards: Sequence[Summary]) -> bool:
        count = sum([len(await self.comments.load(card.id)) for card in cards if card.lands_on])
        return not count or await confirmed(
            self._parent,
            tr("Accept with {comments} unsent?", comments=counted(count, "comment", "comments")),
            tr("The agent has not seen what you wrote on the lines. Request changes sends it."),
            tr("Accept anyway"),
        )

    def _stop_questions(self, *cards: Summary) -> None:
        """An agent that is answering holds its card's files."""
        for card in cards:
            self.questions.stop(card.id)

    async def _get_ready_to_land(self, cards: Sequence[Summary]) -> None:
        """Edits in a worktree are accepted with the rest only while the Changes tab shows them."""
        from kanban_desktop.delivery import reviewed_commit
        from kanban_desktop.workspace import git_in_progress

        self._stop_questions(*cards)
        shown = self.shown_changes() if self.shown_changes else None
        bases = [card.lands_on for card in cards]
        await asyncio.to_thread(git_in_progress.refuse_to_accept, self._board.folder.project, bases)
        if shown and shown.span and any(card.id == shown.card for card in cards):
            await self.in_git(partial(reviewed_commit.record_shown, self._board, shown.card, shown.span.work))

    async def _is_approved(self) -> bool:
        from kanban_desktop.ui.review import approval

        return await approval.approved(self._parent, self._board.folder)

    async def _with_chain(self, cards: Sequence[Summary]) -> list[Summary]:
        """In the order in which they land. Empty if the person would rather look at the others first."""
        board, chosen = self._session.snapshot, {card.id for card in cards}
        chain = [
            one
            for one in stacks.in_order(cards, board.unmet)
            if one.id in chosen or one.id not in board.leases
        ]
        others = [one for one in chain if one.id not in chosen]
        if not others or not all(stacks.has_work_in_review(board, one) for one in others):
            return stacks.prerequisites_first(cards)
        lines = (
            f"{number}. {shortened(one.title, 80)} · {translate(status_line_of(board, one).text)}"
            for number, one in enumerate(chain, 1)
        )
        about = tr("It builds on work that you have not accepted. These land in this order, one commit each.")
        go_ahead = tr("Accept {cards}", cards=counted(len(chain), "card", "cards"))
        meant = [await self._commit_of(card) for card in chain]
        is_wanted = await confirmed(
            self._parent, tr("Accept the whole chain?"), "\n".join([about, "", *lines]), go_ahead
        )
        if not is_wanted:
            return []
        await self._refuse_if_changed(chain, meant)
        return chain

    async def accept(self, cards: Sequence[Summary], *, force: bool = False) -> None:
        text = tr("The checks still run, and the timeline records that you overrode them.")
        if force and not await confirmed(
            self._parent, tr("Land it even if checks fail?"), text, tr("Land anyway")
        ):
            return
        if not (cards := await self._with_chain(cards)):
            return
        await self._drafts.save()
        if force:
            await self._get_ready_to_land(cards)
        if force or await self.may_land(cards):
            for card in cards:
                await self._session.edit(
                    tr("accepting {title}", title=quoted(card.title)), card_ops.accept, card.id, force
                )

    async def _send_back(self, card: Summary, reason: str) -> None:
        await self._session.edit(
            tr("sending {title} back", title=quoted(card.title)), card_ops.send_back, [card.id], reason
        )

    def _run(self, card: Summary, agent: str = "") -> None:
        self._loop.run_cards([self._session.snapshot.card(card.id) or card], agent)

    async def answer(self, card_id: str, text: str) -> None:
        """The agent that asked, or whose check failed, goes on at once, in the same conversation."""
        from kanban_desktop.loop.run_preconditions import why_not_runnable

        detail = await self._session.call(queries.show, card_id)
        events = detail.events
        askers = [event.actor.kind for event in events if event.type == EventType.BLOCKED]
        is_for_agent = askers[-1:] == [ActorKind.AGENT] or detail.card.block_kind is BlockKind.CHECK_FAILED
        was_worked_by_loop = any(event.type in types_with(Trait.STARTS_ATTEMPT) for event in events)
        await self._session.edit(tr("the answer"), notes.answer, card_id, text)
        board = self._session.snapshot
        if not (was_worked_by_loop and is_for_agent and (card := board.card(card_id))):
            return
        # A run that has the whole board comes to it by itself.
        is_free = not self._loop.is_running or (self._loop.is_own and self._loop.phase is RunPhase.RUNNING)
        if card.for_ai and is_free and not self._loop.has_whole_board and not why_not_runnable(board, card):
            self._run(card)

    async def request_changes(self, card: Summary) -> None:
        from kanban_desktop.delivery import review_rounds

        if sent := await self._change_requests.ask(card, partial(self._send_back, card)):
            self.comments_sent.emit()
            self._run(card)
            await asyncio.to_thread(review_rounds.record, self._board, card.id, sent)
            self.review_outdated.emit()

    async def resolve_by_agent(self, card: Summary) -> None:
        await self._send_back(card, f"Resolve the conflict with {card.lands_on}.")
        self._run(card)

    async def repair(self, card: Summary, *, to_resolve: bool = False) -> None:
        from kanban_desktop.delivery import check_job, worktree_admin
        from kanban_desktop.delivery.project_commands import StoppedError

        settings = await asyncio.to_thread(files.load, self._board.folder.settings)
        context = check_job.job_context_for(self._board, card.id, "repair", settings)
        work = partial(worktree_admin.repair, self._board, card.id, context, catch_up=to_resolve)
        try:
            folder, warning = await self._jobs.in_git(work, context.stop.set)
        except StoppedError:
            return
        text = tr(
            "The conflicts are marked in the files under {folder}. Resolve them, then accept the card again.",
            folder=folder,
        )
        offer = Offer(tr("Open the folder"), partial(open_path, self._notices, folder))
        self._notices.tell(
            f"{text} {translate(warning)}".strip()
            if to_resolve
            else tr("The worktree is back, with its work."),
            offer,
        )

    async def check_again(self, cards: Sequence[Summary]) -> None:
        """One after the other. A card that cannot be checked holds no other back, and Stop ends them all."""
        await self._drafts.save()
        if self._closing or not await self._is_approved():
            return
        self._stop_questions(*cards)
        tally = await self._jobs.check_again(cards)
        if len(cards) > 1:
            self._tell_of_checks(tally)

    def _tell_of_checks(self, tally: CheckTally) -> None:
        failed = tally.outcomes[ProofState.FAILED]
        summary = tr(
            "Checks: {passed} passed, {failed} failed, {unproven} not proven.",
            passed=tally.outcomes[ProofState.PASSED],
            failed=failed,
            unproven=tally.outcomes[ProofState.UNPROVEN],
        )
        if tally.nothing_broke:
            summary += " " + tr(
                "In {count} more, nothing broke and no test shows the change.", count=tally.nothing_broke
            )
        refusals = [
            tr("{title}: {error}", title=quoted(card.title), error=shortened(translate(str(error)), 200))
            for card, error in tally.refusals
        ]
        self._notices.tell("\n".join([summary, *refusals]), tone=Tone.BAD if refusals or failed else "")

    async def propose(self) -> None:
        from kanban_desktop.ui.review import approval

        await approval.propose(self._parent, self._board.folder)
        self._loop.setup_changed.emit()
        self.review_again()

    async def rewind(self, card: Summary, commit: str, *, retry: bool) -> None:
        from kanban_desktop.delivery import rollback

        text = tr("The card's branch and worktree go back to it. You can return to what came later.")
        agent = await self._loop.agent_for_once(tr("Rewind and retry")) if retry else ""
        if agent or (
            not retry
            and await confirmed(
                self._parent, tr("Rewind to {commit}?", commit=commit[:7]), text, tr("Rewind")
            )
        ):
            self._stop_questions(card)
            await self.in_git(partial(rollback.rewind, self._board, card.id, commit, retry=retry))
            if retry:
                self._session.catch_up()
                self._run(card, agent)

    async def revert(self, card: Summary) -> None:
        from kanban_desktop.delivery import rollback

        text = tr("A new commit takes its work off the base branch, and the card comes back for review.")
        if await confirmed(self._parent, tr("Revert {title}?", title=quoted(card.title)), text, tr("Revert")):
            self._notices.tell(translate(await self.in_git(partial(rollback.revert, self._board, card.id))))

    async def discard(self, card: Summary) -> None:
        from kanban_desktop.delivery import rollback

        text = tr("Its branch and worktree are removed. The timeline can still rewind to the work.")
        if await confirmed(
            self._parent, tr("Discard the work on {title}?", title=quoted(card.title)), text, tr("Discard")
        ):
            self._stop_questions(card)
            # Or a program that is being tried could write its folder back.
            await self._tries.stop(card.id)
            await self.in_git(partial(rollback.discard, self._board, card.id))

    async def open_folder(self, card: Summary) -> None:
        from kanban_desktop.delivery import worktree_admin

        if not (folder := await asyncio.to_thread(worktree_admin.folder_of, self._board, card)):
            raise BoardError(tr("The card's worktree is not on this machine."))
        open_path(self._notices, folder)

    async def close(self) -> None:
        self._closing = True
        await asyncio.gather(self.comments.save(), return_exceptions=True)
