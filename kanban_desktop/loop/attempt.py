"""One agent's attempt at one stage of one card, from the lease to the result."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from kanban_desktop.agents.adapter import Access, Line, Request
from kanban_desktop.agents.finding import Agent
from kanban_desktop.agents.launch import Result, Site, launch
from kanban_desktop.agents.redaction import Redactor
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.loop import handoffs, prompts, reports, router
from kanban_desktop.loop.planner import Step
from kanban_desktop.loop.reports import Definition, Implementation, Report, ReportError, Triage
from kanban_desktop.model import activity, criteria
from kanban_desktop.model.card import Card, new_id
from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.lease import LEASE_MS, Handoff, Lease
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.standing import STOPPED_BY_PERSON
from kanban_desktop.model.text import printable
from kanban_desktop.ops import queries, work
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk

REPAIRS = 2
_ACCESS = {
    "definition": Access.READ,
    "triage": Access.READ,
    "implementation": Access.EDIT,
    "verification": Access.RUN,
}
_ADVICE = {
    "exited": "Deal with that, then run the card again.",
    "not_started": "Check the agent's program and its path in your settings, then run the card again.",
    "timeout": "Read the transcript. If it needs longer, raise `loop.idle_minutes` or `loop.stage_minutes`.",
}
# An editor that saves by rename makes the file vanish for a moment.
_VANISH_GRACE_S = 1.0
_DELETED = "The card was deleted."
_ERROR_LENGTH = 4000


class Outcome(NamedTuple):
    # done, blocked, failed, unlaunchable, stopped or budget.
    kind: str
    reason: str = ""


class _Unfinished(Exception):
    def __init__(self, kind: str, reason: str) -> None:
        self.outcome = Outcome(kind, reason)


@dataclass(frozen=True)
class Terms:
    settings: Settings
    # Counts one launch against the run's budget, or says why there can be none.
    spend: Callable[[], str]
    # A card that was only to be filled in stays where it is.
    define_only: bool = False


class Attempt:
    def __init__(self, board: Board, step: Step, agent: Agent, terms: Terms) -> None:
        self.card, self.stage, self.agent = step.card, step.action, agent
        self.started_at = now_ms()
        self._terms = terms
        self._board = board.acting_as(Actor("agent", agent.label, new_id("s")))
        self._stop = asyncio.Event()
        self._stop_reason = ""
        self._cut_off = False
        self._lease: Lease | None = None
        self._vanished: asyncio.TimerHandle | None = None
        stamp = activity.iso(self.started_at).replace(":", "").replace(".", "")
        log = board.folder.runs / f"{stamp}-{self.card.id}-{self.stage}.log"
        self.transcript = Transcript(log, board.folder.project)

    def stop(self, reason: str = STOPPED_BY_PERSON) -> None:
        self._stop_reason = self._stop_reason or reason
        self._stop.set()

    def notice(self, board: Snapshot) -> None:
        """Stop the agent if its card has left, in the window or on disk."""
        if not self._lease:
            return
        card = board.card(self.card.id)
        if card and (reason := self._lease.void_because(board.column_of(card), card.for_ai)):
            self.stop(reason)
        if card or self.card.file in board.files:
            self._forget_vanishing()
        elif not self._vanished:
            self._vanished = asyncio.get_running_loop().call_later(_VANISH_GRACE_S, self.stop, _DELETED)

    def _forget_vanishing(self) -> None:
        if self._vanished:
            self._vanished.cancel()
            self._vanished = None

    async def run(self) -> Outcome:
        """Raises BoardError only if the card could not be taken, or nothing could be written on it."""
        board, card_id = self._board, self.card.id
        card = (await asyncio.to_thread(board.call, queries.show, card_id)).card
        model = router.model_for(card, self.stage, self.agent.name, self._terms.settings)
        remark = f"Model: {model.value}, from {model.source}" if model.value else ""
        log = self.transcript.path.name
        change = await asyncio.to_thread(
            board.call, work.claim, card_id, self.card.revision, self.stage, log, remark
        )
        column = board.snapshot().columns.showing(change.card.column).id
        lease = Lease(
            card_id, board.actor.session, self.agent.label, self.stage, column, self.started_at, 0, log
        )
        self._lease = lease
        self.notice(board.snapshot())
        renewing = asyncio.create_task(self._renew())
        try:
            report = await self._converse(change.card, model.value)
            return await asyncio.to_thread(self._record, lease, change.card, report)
        except _Unfinished as unfinished:
            outcome = unfinished.outcome
        except MissingCardError:
            outcome = Outcome("stopped", _DELETED)
        except ConflictError as late:
            outcome = Outcome("stopped", f"{late} The agent's result was ignored.")
        except BoardError as error:
            outcome = Outcome("failed", f"The agent's result could not be written. {error}")
        finally:
            renewing.cancel()
            self._lease = None
            self._forget_vanishing()
        await asyncio.to_thread(self._give_up, lease, change.card, outcome)
        return outcome

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(LEASE_MS / 3000)
            try:
                await asyncio.to_thread(self._board.call, work.renew, self.card.id)
            except BoardError as error:
                self.stop(f"The lease could not be renewed. {error}")

    async def _launch(self, request: Request) -> Result:
        if self._stop.is_set():
            raise _Unfinished("stopped", self._stop_reason)
        if refusal := self._terms.spend():
            raise _Unfinished("budget", refusal)
        folder, settings = self._board.folder, self._terms.settings
        variables = {
            "KANBAN_CARD_ID": self.card.id,
            "KANBAN_CARD_FILE": str(folder.cards / self.card.file),
            "KANBAN_STAGE": self.stage,
            **({"KANBAN_MODEL": request.model} if request.model else {}),
        }
        limits = (settings.get(declared.IDLE_MINUTES) * 60, settings.get(declared.STAGE_MINUTES) * 60)
        site = Site(
            folder.project, folder.root, self._board.actor.session, variables, self.transcript, *limits
        )
        result = await launch(self.agent, request, site, self._stop)
        # One that was cut off may have been at work without having said so yet.
        self._cut_off = result.ending in ("stopped", "timeout")
        if result.ending == "stopped":
            raise _Unfinished("stopped", self._stop_reason)
        if result.error:
            error = Redactor(os.environ)(printable(result.error))[:_ERROR_LENGTH]
            kind = "unlaunchable" if result.ending == "not_started" else "failed"
            raise _Unfinished(kind, f"{error}\n\n{_ADVICE[result.ending]}")
        return result

    def _report_in(self, answer: str, before: Card) -> Report:
        try:
            return reports.parse(self.stage, answer, before, Redactor(os.environ))
        except ReportError:
            if report := reports.left_on_card(
                self.stage, before, self._board.call(queries.show, before.id).card
            ):
                return report
            raise

    async def _converse(self, card: Card, model: str) -> Report:
        if model and not router.is_argument(model):
            raise _Unfinished(
                "failed", f"“{model}” is not a model's name. Correct it, then run the card again."
            )
        detail = await asyncio.to_thread(self._board.call, queries.show, card.id)
        prompt = await asyncio.to_thread(prompts.for_stage, self.stage, detail)
        request, repairs = Request(prompt, _ACCESS[self.stage], model), 0
        while True:
            reader = (await self._launch(request)).reader
            try:
                return await asyncio.to_thread(self._report_in, reader.answer, card)
            except ReportError as invalid:
                if repairs == REPAIRS:
                    advice = "Read the transcript: the work itself may be done."
                    raise _Unfinished(
                        "failed", f"It gave no valid report in three tries ({invalid}).\n\n{advice}"
                    ) from None
                repairs += 1
                repair = await asyncio.to_thread(self._ask_again, invalid)
            # An agent that cannot resume a conversation needs the card again.
            resume = reader.conversation if router.is_argument(reader.conversation) else ""
            request = replace(request, prompt=repair if resume else f"{prompt}\n{repair}", resume=resume)

    def _ask_again(self, invalid: ReportError) -> str:
        heading = "The report was not valid"
        self._board.acting_as(Actor("loop")).call(work.remark, self.card.id, "repair", heading, str(invalid))
        with disk.saving("the transcript"):
            self.transcript.write([Line("note", f"{heading}, so the agent is asked again: {invalid}")])
        return prompts.for_repair(self.stage, invalid.errors)

    def _record(self, lease: Lease, before: Card, report: Report) -> Outcome:
        call, card_id = self._board.call, before.id
        if isinstance(report, Definition):
            to_ready, review = (
                not self._terms.define_only,
                self._terms.settings.get(declared.REVIEW_DEFINITIONS),
            )
            call(work.defined, card_id, report.description, report.acceptance_criteria, to_ready, review)
        elif isinstance(report, Triage):
            call(work.triaged, card_id, report.assignee, report.reason)
        elif isinstance(report, Implementation):
            return self._record_work(lease, before, report)
        else:
            call(work.verified, card_id, report.verdict, report.reason)
        return Outcome("done")

    def _record_work(self, lease: Lease, before: Card, report: Implementation) -> Outcome:
        listed = criteria.listed(before.criteria)
        met = [listed[number - 1].text for number in report.criteria_met]
        if report.decision == "completed":
            account = report.account()
            if self._board.call(queries.show, before.id).card.brief != before.brief:
                account += "\n\nThe card was edited during the work, and the agent may not have seen that."
            self._board.call(work.implemented, before.id, account, met)
            return Outcome("done")
        blockers, questions = report.blocker_resolve_requests, report.clarification_questions
        files = handoffs.changed_files(self._board.folder, lease)
        handoff = Handoff(
            "\n".join(report.completed_steps), "\n".join(report.next_steps), blockers, questions, files
        )
        self._board.call(work.blocked, before.id, blockers or questions, met, handoff)
        return Outcome("blocked", (blockers or questions)[0])

    def _give_up(self, lease: Lease, card: Card, outcome: Outcome) -> None:
        handoff = handoffs.written_by_app(self._board.folder, lease, card)
        began = self._cut_off or self.transcript.began or bool(handoff.files)
        if outcome.kind in ("stopped", "budget"):
            kind, reason = "stopped", f"{outcome.reason} Run the card again to go on."
            mark = outcome.reason if outcome.kind == "budget" else STOPPED_BY_PERSON
        else:
            kind, reason, mark = "failed", outcome.reason, outcome.reason
        self._board.call(work.gave_up, card.id, self.stage, kind, reason, mark, handoff if began else None)
