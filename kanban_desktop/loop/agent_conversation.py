"""Getting a report from an agent CLI: the launch, its repairs, and telling its failures apart."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from kanban_desktop.agents import failures
from kanban_desktop.agents.adapter import Access, AgentRequest, McpTools, OutputKind, OutputLine
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.launch import LaunchEnding, LaunchResult, LaunchSpec, launch
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.loop import mcp_offer, prompts, reports, saved_conversations
from kanban_desktop.loop.attempt_workspace import AttemptWorkspace
from kanban_desktop.loop.outcome import AttemptOutcome, UnfinishedError, with_advice
from kanban_desktop.loop.reports import Report, ReportError
from kanban_desktop.loop.routing_state import Route
from kanban_desktop.loop.saved_conversations import SavedConversation
from kanban_desktop.loop.status import LaunchRecord
from kanban_desktop.model import rework
from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.card import Card
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Actor, Event, in_force
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import printable, quoted
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import (
    ActorKind,
    Cause,
    Outcome,
    Stage,
)
from kanban_desktop.model.work_state import NO_VALID_REPORT
from kanban_desktop.ops import loop_stages, queries
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk

REPAIRS = 2
_ERROR_LENGTH = 4000
_ACCESS: dict[str, Access] = {
    Stage.DEFINITION: Access.READ,
    Stage.TRIAGE: Access.READ,
    Stage.IMPLEMENTATION: Access.EDIT,
    Stage.VERIFICATION: Access.RUN,
}
_ADVICE: dict[LaunchEnding | Cause, str] = {
    LaunchEnding.NOT_STARTED: Message(
        "Check the agent's program and its path in your settings, then run the card again."
    ),
    LaunchEnding.TIMEOUT: Message(
        "Read the transcript. If it needs longer, raise `loop.idle_minutes` or `loop.stage_minutes`."
    ),
    Cause.SIGN_IN: Message("Sign in to the agent's CLI in a terminal, then run the card again."),
    Cause.RATE_LIMIT: Message("That passes by itself; no allowance is spent. Run the card again later."),
    Cause.NETWORK: Message("The service could not be reached, or had a fault. Run the card again later."),
    Cause.MODEL: Message("Choose another model on the card or in Settings, then run the card again."),
    Cause.ALLOWANCE: Message("Run the card again when it resets, or set a fallback agent."),
}


@dataclass(frozen=True)
class AttemptContext:
    """What the run gives an attempt."""

    settings: Settings
    # Counts one dispatch against the budget, or says why there can be none.
    spend: Callable[[], str]
    can_spend: Callable[[], bool]
    launched: Callable[[LaunchRecord], None]
    # Shows a chat's prompt to the person.
    hand_over: Callable[[str], None]
    # A card that was only to be filled in stays where it is.
    define_only: bool = False


@dataclass
class AgentConversation:
    """One attempt's dealings with whoever does the work."""

    board: Board
    stage: str
    route: Route
    context: AttemptContext
    transcript: Transcript
    stop: asyncio.Event
    workspace: AttemptWorkspace
    # It was ended from outside, and may have been at work without having said so yet.
    cut_off: bool = False
    usage: Usage | None = None
    refused_thinking: bool = False

    def begin(self) -> None:
        """Before each dispatch."""
        if self.stop.is_set():
            raise UnfinishedError(AttemptOutcome(Outcome.STOPPED, cause=Cause.CANCELLED))
        if refusal := self.context.spend():
            raise UnfinishedError(AttemptOutcome(Outcome.BUDGET, refusal))

    async def commit_work(self, card: Card) -> None:
        try:
            await self.workspace.commit_work(card)
        except BoardError as error:
            reason = Message("The agent's work could not be committed. {error}", error=error)
            raise UnfinishedError(AttemptOutcome(Outcome.FAILED, reason, Cause.ERROR)) from error

    def prompt_paths(self) -> prompts.PromptPaths:
        workspace = self.workspace
        return prompts.PromptPaths(
            self.board.folder,
            workspace.folder,
            workspace.is_worktree,
            workspace.conflicts,
            workspace.briefing,
            workspace.checkout_top,
        )

    def note(self, *texts: str) -> None:
        with disk.saving(Message("the transcript")):
            self.transcript.write(OutputLine(OutputKind.NOTE, text) for text in texts)

    def remark(self, card: Card, kind: EventType, heading: str, text: str) -> None:
        self.board.acting_as(Actor(ActorKind.LOOP)).call(loop_stages.remark, card.id, kind, heading, text)
        self.note(joined(": ", [heading, text]))


def _cleaned(text: str) -> str:
    cleaned = Redactor(environment.of_person())(printable(text)).strip()[:_ERROR_LENGTH]
    # The text itself may be a Message, which its copy is not.
    return text if cleaned == text else cleaned


def _spent(message: str, resets_at: int | None) -> AttemptOutcome:
    resets_at = resets_at or failures.reset_time(message, now_ms())
    if resets_at:
        cause = Message(
            "Out of usage until {time}: {error}",
            time=time_of_day(resets_at, now_ms()),
            error=_cleaned(message),
        )
    else:
        cause = Message("Out of usage: {error}", error=_cleaned(message))
    reason = with_advice(cause, _ADVICE[Cause.ALLOWANCE])
    return AttemptOutcome(Outcome.INTERRUPTED, reason, Cause.ALLOWANCE, resets_at)


def failure_in(result: LaunchResult) -> AttemptOutcome | None:
    if result.ending is LaunchEnding.STOPPED:
        return AttemptOutcome(Outcome.STOPPED, cause=Cause.CANCELLED)
    if not result.error:
        return None
    reader, cause = result.reader, Cause.ERROR
    # The last thing that it said counts only if it is a limit message and no more.
    last_words = reader.answer if failures.is_limit_message(reader.answer) else ""
    message = reader.error or failures.last_error(result.complaint) or last_words
    if result.ending is LaunchEnding.EXITED:
        cause = (reader.error and reader.cause) or failures.by_wording(message)
    if cause == Cause.ALLOWANCE:
        return _spent(message, reader.resets_at)
    advice = _ADVICE.get(result.ending) or _ADVICE.get(
        cause, Message("Deal with that, then run the card again.")
    )
    kind = Outcome.UNLAUNCHABLE if result.ending is LaunchEnding.NOT_STARTED else Outcome.FAILED
    return AttemptOutcome(kind, with_advice(_cleaned(result.error), advice), cause)


async def _launch(
    conversation: AgentConversation, agent: Agent, request: AgentRequest, detail: queries.CardDetail
) -> LaunchResult:
    conversation.begin()
    folder, settings = conversation.board.folder, conversation.context.settings
    variables = {
        "KANBAN_CARD_ID": detail.card.id,
        **(
            {"KANBAN_SERVER": address.server, "KANBAN_PROJECT": address.project}
            if (address := conversation.board.address)
            else {"KANBAN_CARD_FILE": str(folder.cards / detail.summary.file)}
        ),
        "KANBAN_STAGE": conversation.stage,
        "KANBAN_MODEL": request.model,
        "KANBAN_THINKING": request.thinking,
        "KANBAN_MCP_CONFIG": request.tools.file if request.tools else "",
    }
    given = {name: value for name, value in variables.items() if value}
    limits = (settings.get(declared.IDLE_MINUTES) * 60, settings.get(declared.STAGE_MINUTES) * 60)
    workspace, session = conversation.workspace, conversation.board.actor.session
    request = replace(
        request,
        prompt=prompts.without_checkout(request.prompt, conversation.prompt_paths()),
        top=workspace.top,
    )
    try:
        async with workspace.watched(detail.card) as tracing:
            spec = LaunchSpec(
                workspace.folder,
                folder.root,
                session,
                {**given, **tracing},
                conversation.transcript,
                *limits,
                workspace.environment,
            )
            result = await launch(agent, request, spec, conversation.stop)
    except BoardError as error:
        await conversation.commit_work(detail.card)
        reason = Message("Your checkout could not be watched for changes by the agent. {error}", error=error)
        raise UnfinishedError(AttemptOutcome(Outcome.FAILED, reason, Cause.ERROR)) from error
    reader = result.reader
    conversation.cut_off, conversation.usage = (
        result.ending in (LaunchEnding.STOPPED, LaunchEnding.TIMEOUT),
        reader.usage or conversation.usage,
    )
    conversation.context.launched(
        LaunchRecord(conversation.stage, agent.label, reader.model or request.model, reader.figures)
    )
    conversation_id = reader.conversation or (request.fresh_id if conversation.transcript.began else "")
    if is_argument(conversation_id):
        saved = SavedConversation(agent.name, conversation_id, str(spec.project))
        await asyncio.to_thread(
            saved_conversations.remember, folder, detail.card.id, conversation.stage, saved
        )
    await conversation.commit_work(detail.card)
    return result


def _report_in(conversation: AgentConversation, result: LaunchResult, before: Card) -> Report:
    # The next agent works from a definition, so a wrong guess there would change what gets built.
    redact = Redactor(environment.of_person(), guesses=conversation.stage != Stage.DEFINITION)
    try:
        return reports.parse(conversation.stage, result.reader.answer, before, redact)
    except ReportError:
        after = conversation.board.call(queries.show, before.id).card
        if report := reports.left_on_card(conversation.stage, before, after):
            return report
        # Some CLIs say that their allowance is spent, and exit 0.
        if failures.is_limit_message(
            last_words := result.reader.answer or failures.last_error(result.complaint)
        ):
            raise UnfinishedError(_spent(last_words, result.reader.resets_at)) from None
        raise


def _to_resume(conversation: AgentConversation, agent: Agent, detail: queries.CardDetail) -> str:
    """Work that has come back goes on in the conversation that did it."""
    if conversation.stage != Stage.IMPLEMENTATION or not rework.feedback(detail.events):
        return ""
    saved = saved_conversations.recall(conversation.board.folder, detail.card.id, conversation.stage)
    return saved.id if (saved.agent, saved.folder) == (agent.name, str(conversation.workspace.folder)) else ""


def _new_notes(conversation: AgentConversation, card: Card, seen: set[str]) -> list[Event]:
    """What people have written to a running card since the agent's last turn began."""
    try:
        events = in_force(conversation.board.call(queries.show, card.id).events)
    except (MissingCardError, UnreadableError):
        # Recording the report deals with that.
        return []
    notes = [
        one
        for one in events
        if one.type == EventType.NOTE and one.actor.kind == ActorKind.PERSON and one.id not in seen
    ]
    seen.update(one.id for one in notes)
    return notes if conversation.stage == Stage.IMPLEMENTATION else []


async def _turn(
    conversation: AgentConversation, agent: Agent, request: AgentRequest, detail: queries.CardDetail
) -> LaunchResult:
    """One turn that did not fail."""
    while True:
        request = replace(request, thinking="") if conversation.refused_thinking else request
        fresh_id = str(uuid.uuid4()) if agent.adapter.takes_fresh_id and not request.resume else ""
        result = await _launch(conversation, agent, replace(request, fresh_id=fresh_id), detail)
        if not (failure := failure_in(result)):
            return result
        if failure.cause != Cause.THINKING or not request.thinking:
            never_began = result.ending is LaunchEnding.EXITED and not conversation.transcript.began
            raise UnfinishedError(failure._replace(never_began=never_began))
        text = Message(
            "{thinking} is not applied. {error}",
            thinking=request.thinking,
            error=_cleaned(result.reader.error or result.complaint),
        )
        await asyncio.to_thread(
            conversation.remark,
            detail.card,
            EventType.NOT_APPLIED,
            Message("The thinking level was refused"),
            text,
        )
        conversation.refused_thinking = True


async def _first_turn(
    conversation: AgentConversation, agent: Agent, request: AgentRequest, detail: queries.CardDetail
) -> LaunchResult:
    resume = await asyncio.to_thread(_to_resume, conversation, agent, detail)
    conversation.transcript.began = False
    try:
        return await _turn(conversation, agent, replace(request, resume=resume), detail)
    except UnfinishedError as unfinished:
        outcome = unfinished.outcome
        if (
            not resume
            or conversation.transcript.began
            or (outcome.kind, outcome.cause) != (Outcome.FAILED, Cause.ERROR)
        ):
            raise
    # CLIs forget old conversations. The prompt has all that a new one needs.
    await asyncio.to_thread(
        conversation.note, Message("The earlier conversation could not be resumed, so a new one begins.")
    )
    return await _turn(conversation, agent, request, detail)


async def report_from(conversation: AgentConversation, agent: Agent, card: Card) -> Report:
    with ExitStack() as stack:
        offer = mcp_offer.offered(conversation.board)
        # A stage that only reads must not write to the board either.
        reads = _ACCESS[conversation.stage] is Access.READ
        given = None if reads else await asyncio.to_thread(stack.enter_context, offer)
        return await _converse(conversation, agent, card, given)


async def _converse(
    conversation: AgentConversation, agent: Agent, card: Card, given: McpTools | None
) -> Report:
    route, stage = conversation.route, conversation.stage
    if route.model.value and not is_argument(route.model.value):
        cause = Message("{model} is not a model's name.", model=quoted(route.model.value))
        reason = with_advice(cause, _ADVICE[Cause.MODEL])
        raise UnfinishedError(AttemptOutcome(Outcome.FAILED, reason, Cause.MODEL))
    detail = await asyncio.to_thread(conversation.board.call, queries.show, card.id)
    prompt = await asyncio.to_thread(
        prompts.for_stage, stage, detail, conversation.prompt_paths(), route.interruption
    )
    await asyncio.to_thread(conversation.note, *route.ranking)
    request = AgentRequest(prompt, _ACCESS[stage], route.model.value, route.level, tools=given)
    seen, repairs = {event.id for event in detail.events}, 0
    result = await _first_turn(conversation, agent, request, detail)
    while True:
        try:
            report = await asyncio.to_thread(_report_in, conversation, result, card)
            if conversation.stop.is_set() or not conversation.context.can_spend():
                return report
            if not (notes := await asyncio.to_thread(_new_notes, conversation, card, seen)):
                return report
            sequel = prompts.for_notes(notes)
            await asyncio.to_thread(
                conversation.remark,
                card,
                EventType.NOTES_SENT,
                Message("Another turn"),
                Message("A note came during the last."),
            )
        except ReportError as invalid:
            if repairs == REPAIRS:
                reason = Message("{cause} ({errors}).", cause=NO_VALID_REPORT, errors=invalid)
                advice = Message("Read the transcript: the work itself may be done.")
                raise UnfinishedError(
                    AttemptOutcome(Outcome.FAILED, with_advice(reason, advice), Cause.NO_EVIDENCE)
                ) from None
            repairs += 1
            await asyncio.to_thread(
                conversation.remark, card, EventType.REPAIR, Message("The report was not valid"), str(invalid)
            )
            sequel = prompts.for_repair(reports.schema(stage), invalid.errors)
        # An agent that cannot resume a conversation needs the card again.
        resume = result.reader.conversation if is_argument(result.reader.conversation) else ""
        following = replace(request, prompt=sequel if resume else f"{prompt}\n{sequel}", resume=resume)
        result = await _turn(conversation, agent, following, detail)
