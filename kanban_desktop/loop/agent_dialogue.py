"""Getting a report from an agent CLI: its turns, the repairs, and the notes that come meanwhile."""

import asyncio
from contextlib import ExitStack
from dataclasses import replace

from kanban_desktop.agents import failures
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.events import TurnEnded, TurnEnding
from kanban_desktop.agents.request import Access, AgentRequest, McpTools
from kanban_desktop.agents.session import AgentSession, LaunchSpec
from kanban_desktop.loop import (
    agent_variables,
    attachment_folder,
    mcp_offer,
    prompts,
    relay,
    reports,
    saved_conversations,
)
from kanban_desktop.loop.agent_conversation import AgentConversation
from kanban_desktop.loop.answers import ReportError
from kanban_desktop.loop.attachment_folder import AttachmentFolder
from kanban_desktop.loop.outcome import AttemptOutcome, UnfinishedError, with_advice
from kanban_desktop.loop.repairs import with_repairs
from kanban_desktop.loop.reports import Report
from kanban_desktop.loop.saved_conversations import SavedConversation
from kanban_desktop.loop.status import LaunchRecord
from kanban_desktop.loop.turn_failures import (
    ADVICE,
    cleaned,
    failed_before_beginning,
    failure_in,
    out_of_usage,
)
from kanban_desktop.loop.turn_supervisor import TurnSupervisor
from kanban_desktop.model import rework
from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Cause, Outcome, Stage
from kanban_desktop.model.work_state import NO_VALID_REPORT
from kanban_desktop.ops import queries
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor

_ACCESS: dict[str, Access] = {
    Stage.DEFINITION: Access.READ,
    Stage.TRIAGE: Access.READ,
    Stage.IMPLEMENTATION: Access.EDIT,
    Stage.VERIFICATION: Access.RUN,
}


class _Dialogue:
    """The turns that it takes to get one report."""

    def __init__(
        self,
        conversation: AgentConversation,
        session: AgentSession,
        detail: queries.CardDetail,
        card: Card,
        files: AttachmentFolder,
    ) -> None:
        """`card` is as it was when the attempt took it, which is what a report's numbers are read against."""
        self._conversation, self._session, self._detail = conversation, session, detail
        self._context, self._stage, self._card = conversation.context, conversation.stage, card
        self._files = files
        self.supervisor = TurnSupervisor(
            conversation.board, detail, self._stage, self._context, session, self._word_note, files
        )

    def _word_note(self, note: Event) -> str:
        return prompts.without_checkout(prompts.for_note(note), self._conversation.prompt_paths())

    def _variables(self) -> dict[str, str]:
        of_card = agent_variables.of_card(self._conversation.board, self._detail.summary)
        return of_card | self._files.variables | agent_variables.of_stage(self._stage, self._session.request)

    async def _launch(self, prompt: str) -> TurnEnded:
        conversation, session, settings = self._conversation, self._session, self._context.settings
        conversation.begin()
        board, workspace = conversation.board, conversation.workspace
        session.request = replace(session.request, max_cost=self._context.budget.cost_left)
        try:
            async with workspace.watched(self._card) as tracing:
                sandbox_spec = await asyncio.to_thread(workspace.sandbox_spec, conversation.relay, tracing)
                spec = LaunchSpec(
                    board.folder.root,
                    board.actor.session,
                    {**self._variables(), **tracing},
                    settings,
                    self._files.shown_in(sandbox_spec),
                    workspace.environment,
                )
                prompt = prompts.without_checkout(prompt, conversation.prompt_paths())
                ended = await self.supervisor.turn(prompt, spec)
                await self._learn(ended)
        except BoardError as error:
            await conversation.commit_work(self._card)
            reason = Message(
                "Your checkout could not be watched for changes by the agent. {error}", error=error
            )
            raise UnfinishedError(AttemptOutcome(Outcome.FAILED, reason, Cause.ERROR)) from error
        await conversation.commit_work(self._card)
        return ended

    async def _learn(self, ended: TurnEnded) -> None:
        conversation, session, state = self._conversation, self._session, ended.state
        conversation.cut_off = ended.ending not in (TurnEnding.EXITED, TurnEnding.NOT_STARTED)
        conversation.usage = state.usage or conversation.usage
        conversation.confinement = session.confinement
        model = state.model or session.request.model
        self._context.launched(
            LaunchRecord(self._stage, session.agent.label, model, state.figures, state.spent)
        )
        if session.conversation:
            place = str(session.request.folder)
            saved = SavedConversation(
                session.agent.name, session.conversation, place, session.cost, sorted(session.pictures.seen)
            )
            folder = conversation.board.folder
            await asyncio.to_thread(saved_conversations.remember, folder, self._card.id, self._stage, saved)

    async def _remark(self, kind: EventType, heading: str, text: str) -> None:
        await asyncio.to_thread(self._conversation.remark, self._card, kind, heading, text)

    async def _take_notes(self) -> str:
        notes, self._session.unheard[:] = list(self._session.unheard), []
        if notes:
            await self._remark(
                EventType.NOTES_SENT, Message("Another turn"), Message("A note came during the last.")
            )
        return "\n\n".join(notes)

    async def _after_interrupt(self) -> str:
        """The next prompt."""
        conversation = self._conversation
        await self._remark(
            EventType.TURN_INTERRUPTED, Message("Interrupted"), Message("The conversation is kept.")
        )
        if await self.supervisor.wait_for_person():
            return prompts.after_interrupt(await self._take_notes())
        conversation.was_left = True
        reason = "" if conversation.stop.is_set() else Message("It was interrupted, and nobody had it go on.")
        raise UnfinishedError(AttemptOutcome(Outcome.STOPPED, reason, Cause.CANCELLED))

    async def _try_otherwise(self, ended: TurnEnded, failure: AttemptOutcome) -> bool:
        """Whether the same prompt is worth another launch."""
        session = self._session
        if failure.cause == Cause.THINKING and (level := session.request.thinking):
            error = cleaned(ended.state.error or ended.complaint)
            text = Message("{thinking} is not applied. {error}", thinking=level, error=error)
            await self._remark(EventType.NOT_APPLIED, Message("The thinking level was refused"), text)
            self._conversation.refused_thinking = True
            session.request = replace(session.request, thinking="")
            return True
        if session.conversation and failed_before_beginning(ended, failure):
            # CLIs forget old conversations. The prompts have all that a new one needs.
            words = Message("The earlier conversation could not be resumed, so a new one begins.")
            await asyncio.to_thread(self._conversation.note, words)
            session.forget_conversation()
            return True
        if failed_before_beginning(ended, failure) and session.pictures.withdraw():
            # Some models take no pictures, and any refuses one that is damaged.
            words = Message("It failed at once, so it is started again with the pictures only as files.")
            await asyncio.to_thread(self._conversation.note, words)
            return True
        return False

    async def _turn(self, prompt: str) -> TurnEnded:
        """One that came to its own end, and did not fail."""
        while True:
            ended = await self._launch(prompt)
            if ended.ending is TurnEnding.INTERRUPTED:
                prompt = await self._after_interrupt()
            elif ended.ending is TurnEnding.OVER_BUDGET:
                reason = self._context.budget.cap_reached()
                raise UnfinishedError(AttemptOutcome(Outcome.BUDGET, reason, Cause.COST_CAP))
            elif not (failure := failure_in(ended)):
                return ended
            elif not await self._try_otherwise(ended, failure):
                never_began = ended.ending is TurnEnding.EXITED and not self._conversation.transcript.began
                raise UnfinishedError(failure._replace(never_began=never_began))

    def _parse(self, answer: str) -> Report:
        # The next agent works from a definition, so a wrong guess there would change what gets built.
        redact = Redactor(environment.of_person(), guesses=self._stage != Stage.DEFINITION)
        return reports.parse(self._stage, answer, self._card, redact, self._session.told)

    def is_report(self, answer: str) -> bool:
        try:
            return bool(self._parse(answer))
        except ReportError:
            return False

    def _report_in(self, ended: TurnEnded) -> Report:
        try:
            return self._parse(ended.state.answer)
        except ReportError:
            after = self._conversation.board.call(queries.show, self._card.id).card
            if report := reports.left_on_card(self._stage, self._card, after):
                return report
            # Some CLIs say that their allowance is spent, and exit 0.
            last_words = ended.state.last_words or failures.last_error(ended.complaint)
            if failures.is_limit_message(last_words):
                raise UnfinishedError(out_of_usage(last_words, ended.state.resets_at)) from None
            raise

    async def _answer_to(self, prompt: str) -> Report:
        return await asyncio.to_thread(self._report_in, await self._turn(prompt))

    async def _valid_report(self, prompt: str) -> Report:
        async def before_repair(invalid: ReportError) -> None:
            await self._remark(EventType.REPAIR, Message("The report was not valid"), str(invalid))

        try:
            return await with_repairs(self._answer_to, prompt, reports.schema(self._stage), before_repair)
        except ReportError as invalid:
            cause = Message("{cause} ({errors}).", cause=NO_VALID_REPORT, errors=invalid)
            reason = with_advice(cause, Message("Read the transcript: the work itself may be done."))
            raise UnfinishedError(AttemptOutcome(Outcome.FAILED, reason, Cause.NO_EVIDENCE)) from None

    async def report(self, prompt: str) -> Report:
        while True:
            report = await self._valid_report(prompt)
            if self._conversation.stop.is_set() or self._context.budget.refusal():
                return report
            await self.supervisor.pass_on_notes()
            if not (notes := await self._take_notes()):
                return report
            prompt = prompts.for_notes(notes)


def _to_resume(
    conversation: AgentConversation, agent: Agent, detail: queries.CardDetail
) -> SavedConversation:
    if conversation.stage != Stage.IMPLEMENTATION or not rework.goes_on(detail.events):
        return SavedConversation()
    saved = saved_conversations.recall(conversation.board.folder, detail.card.id, conversation.stage)
    is_the_same = (saved.agent, saved.folder) == (agent.name, str(conversation.workspace.folder))
    return saved if is_the_same else SavedConversation()


async def _converse(
    conversation: AgentConversation,
    agent: Agent,
    card: Card,
    tools: McpTools | None,
    files: AttachmentFolder,
    changed: asyncio.Event,
) -> Report:
    route, stage, workspace = conversation.route, conversation.stage, conversation.workspace
    if route.model.value and not is_argument(route.model.value):
        cause = Message("{model} is not a model's name.", model=quoted(route.model.value))
        raise UnfinishedError(
            AttemptOutcome(Outcome.FAILED, with_advice(cause, ADVICE[Cause.MODEL]), Cause.MODEL)
        )
    detail = await asyncio.to_thread(conversation.board.call, queries.show, card.id)
    prompt = await asyncio.to_thread(
        prompts.for_stage, stage, detail, conversation.prompt_paths(), route.interruption
    )
    await asyncio.to_thread(files.update, detail.card)
    await asyncio.to_thread(conversation.note, *route.ranking)
    saved = await asyncio.to_thread(_to_resume, conversation, agent, detail)
    request = AgentRequest(
        _ACCESS[stage],
        workspace.folder,
        route.model.value,
        route.level,
        tools,
        workspace.top,
        reports.schema(stage),
        lambda answer: dialogue.is_report(answer),
        attachments=str(files.path),
        resume=saved.id,
        cost_before=saved.cost,
    )
    session = AgentSession(agent, request, conversation.transcript, conversation.stop)
    session.pictures.seen.update(saved.pictures)
    session.offer_pictures(await asyncio.to_thread(files.pictures, prompt))
    dialogue: _Dialogue = _Dialogue(conversation, session, detail, card, files)
    # The worktree's setup is in the transcript too, and is not the agent's work.
    conversation.transcript.began = False
    conversation.supervisor = dialogue.supervisor
    try:
        async with dialogue.supervisor.following(changed):
            return await dialogue.report(files.added_to_prompt(prompt))
    finally:
        conversation.supervisor = None


async def report_from(
    conversation: AgentConversation, agent: Agent, card: Card, changed: asyncio.Event
) -> Report:
    """`changed` is set whenever the board changes."""
    stack = ExitStack()
    try:
        if conversation.context.sandbox is SandboxKind.BUBBLEWRAP:
            opened = relay.opened(conversation.board, card.id)
            conversation.relay = await asyncio.to_thread(stack.enter_context, opened)
        offer = mcp_offer.offered(conversation.board)
        # A stage that only reads must not write to the board either.
        reads = _ACCESS[conversation.stage] is Access.READ
        tools = None if reads else await asyncio.to_thread(stack.enter_context, offer)
        files = await asyncio.to_thread(stack.enter_context, attachment_folder.made(conversation.board))
        return await _converse(conversation, agent, card, tools, files, changed)
    finally:
        await asyncio.to_thread(stack.close)
