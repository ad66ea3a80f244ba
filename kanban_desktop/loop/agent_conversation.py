"""Getting a report from an agent CLI: the launch, its repairs, and telling its failures apart."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from kanban_desktop.agents import failures
from kanban_desktop.agents.adapter import Access, AgentRequest, McpTools, OutputLine
from kanban_desktop.agents.finding import Agent
from kanban_desktop.agents.launch import LaunchResult, LaunchSpec, launch
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.loop import mcp_offer, prompts, reports, routing_policy, saved_conversations
from kanban_desktop.loop.attempt_workspace import AttemptWorkspace
from kanban_desktop.loop.outcome import AttemptOutcome, OutcomeKind, UnfinishedError
from kanban_desktop.loop.reports import Report, ReportError
from kanban_desktop.loop.routing_state import Route
from kanban_desktop.loop.saved_conversations import SavedConversation
from kanban_desktop.loop.status import LaunchRecord
from kanban_desktop.model import rework
from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.card import Card
from kanban_desktop.model.clock import time_of_day
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.events import Actor, Event, in_force
from kanban_desktop.model.message import Message
from kanban_desktop.model.status_line import NO_VALID_REPORT, OUT_OF_USAGE
from kanban_desktop.model.text import printable, quoted
from kanban_desktop.model.usage import Usage
from kanban_desktop.ops import queries, work
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk

REPAIRS = 2
_ERROR_LENGTH = 4000
_ACCESS = {
    "definition": Access.READ,
    "triage": Access.READ,
    "implementation": Access.EDIT,
    "verification": Access.RUN,
}
_ADVICE = {
    "not_started": Message(
        "Check the agent's program and its path in your settings, then run the card again."
    ),
    "timeout": Message(
        "Read the transcript. If it needs longer, raise `loop.idle_minutes` or `loop.stage_minutes`."
    ),
    failures.SIGN_IN: Message("Sign in to the agent's CLI in a terminal, then run the card again."),
    failures.RATE_LIMIT: Message("That passes by itself; no allowance is spent. Run the card again later."),
    failures.NETWORK: Message("The service could not be reached, or had a fault. Run the card again later."),
    failures.MODEL: Message("Choose another model on the card or in Settings, then run the card again."),
    failures.ALLOWANCE: Message("Run the card again when it resets, or set a fallback agent."),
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
    terms: AttemptContext
    transcript: Transcript
    stop: asyncio.Event
    place: AttemptWorkspace
    # It was ended from outside, and may have been at work without having said so yet.
    cut_off: bool = False
    usage: Usage | None = None
    refused_thinking: bool = False

    def begin(self) -> None:
        """Before each dispatch."""
        if self.stop.is_set():
            raise UnfinishedError(AttemptOutcome(OutcomeKind.STOPPED, cause=routing_policy.CANCELLED))
        if refusal := self.terms.spend():
            raise UnfinishedError(AttemptOutcome(OutcomeKind.BUDGET, refusal))

    async def keep(self, card: Card) -> None:
        try:
            await self.place.keep(card)
        except BoardError as error:
            reason = Message("The agent's work could not be committed. {error}", error=error)
            raise UnfinishedError(AttemptOutcome(OutcomeKind.FAILED, reason, failures.ERROR)) from error

    def prompt_place(self) -> prompts.PromptPaths:
        place = self.place
        return prompts.PromptPaths(
            self.board.folder,
            place.folder,
            place.is_worktree,
            place.conflicts,
            place.briefing,
            place.checkout_top,
        )

    def note(self, *texts: str) -> None:
        with disk.saving(Message("the transcript")):
            self.transcript.write(OutputLine("note", text) for text in texts)

    def remark(self, card: Card, kind: str, heading: str, text: str) -> None:
        self.board.acting_as(Actor("loop")).call(work.remark, card.id, kind, heading, text)
        self.note(f"{heading}: {text}")


def _cleaned(text: str) -> str:
    return Redactor(environment.of_person())(printable(text)).strip()[:_ERROR_LENGTH]


def _spent(message: str, resets_at: int | None) -> AttemptOutcome:
    resets_at = resets_at or failures.reset_time(message, now_ms())
    until = Message(" until {time_of_day}", time_of_day=time_of_day(resets_at, now_ms())) if resets_at else ""
    reason = f"{OUT_OF_USAGE}{until}: {_cleaned(message)}\n\n{_ADVICE[failures.ALLOWANCE]}"
    return AttemptOutcome(OutcomeKind.INTERRUPTED, reason, failures.ALLOWANCE, resets_at)


def failure_in(result: LaunchResult) -> AttemptOutcome | None:
    if result.ending == "stopped":
        return AttemptOutcome(OutcomeKind.STOPPED, cause=routing_policy.CANCELLED)
    if not result.error:
        return None
    reader, cause = result.reader, failures.ERROR
    # The last thing that it said counts only if it is a limit message and no more.
    said = reader.answer if failures.is_limit_message(reader.answer) else ""
    message = reader.error or failures.last_error(result.complaint) or said
    if result.ending == "exited":
        cause = (reader.error and reader.cause) or failures.by_wording(message)
    if cause == failures.ALLOWANCE:
        return _spent(message, reader.resets_at)
    advice = _ADVICE.get(result.ending) or _ADVICE.get(
        cause, Message("Deal with that, then run the card again.")
    )
    kind = OutcomeKind.UNLAUNCHABLE if result.ending == "not_started" else OutcomeKind.FAILED
    return AttemptOutcome(kind, f"{_cleaned(result.error)}\n\n{advice}", cause)


async def _launch(
    exchange: AgentConversation, agent: Agent, request: AgentRequest, detail: queries.CardDetail
) -> LaunchResult:
    exchange.begin()
    folder, settings = exchange.board.folder, exchange.terms.settings
    variables = {
        "KANBAN_CARD_ID": detail.card.id,
        **(
            {"KANBAN_SERVER": address.server, "KANBAN_PROJECT": address.project}
            if (address := exchange.board.address)
            else {"KANBAN_CARD_FILE": str(folder.cards / detail.summary.file)}
        ),
        "KANBAN_STAGE": exchange.stage,
        "KANBAN_MODEL": request.model,
        "KANBAN_THINKING": request.thinking,
        "KANBAN_MCP_CONFIG": request.tools.file if request.tools else "",
    }
    given = {name: value for name, value in variables.items() if value}
    limits = (settings.get(declared.IDLE_MINUTES) * 60, settings.get(declared.STAGE_MINUTES) * 60)
    place, session = exchange.place, exchange.board.actor.session
    request = replace(
        request, prompt=prompts.without_checkout(request.prompt, exchange.prompt_place()), top=place.top
    )
    try:
        async with place.watched(detail.card) as tracing:
            site = LaunchSpec(
                place.folder,
                folder.root,
                session,
                {**given, **tracing},
                exchange.transcript,
                *limits,
                place.environment,
            )
            result = await launch(agent, request, site, exchange.stop)
    except BoardError as error:
        await exchange.keep(detail.card)
        reason = Message("Your checkout could not be watched for changes by the agent. {error}", error=error)
        raise UnfinishedError(AttemptOutcome(OutcomeKind.FAILED, reason, failures.ERROR)) from error
    reader = result.reader
    exchange.cut_off, exchange.usage = result.ending in ("stopped", "timeout"), reader.usage or exchange.usage
    exchange.terms.launched(
        LaunchRecord(exchange.stage, agent.label, reader.model or request.model, reader.figures)
    )
    if is_argument(conversation := reader.conversation or request.fresh_id * exchange.transcript.began):
        had = SavedConversation(agent.name, conversation, str(site.project))
        await asyncio.to_thread(saved_conversations.remember, folder, detail.card.id, exchange.stage, had)
    await exchange.keep(detail.card)
    return result


def _report_in(exchange: AgentConversation, result: LaunchResult, before: Card) -> Report:
    # The next agent works from a definition, so a wrong guess there would change what gets built.
    redact = Redactor(environment.of_person(), guesses=exchange.stage != "definition")
    try:
        return reports.parse(exchange.stage, result.reader.answer, before, redact)
    except ReportError:
        after = exchange.board.call(queries.show, before.id).card
        if report := reports.left_on_card(exchange.stage, before, after):
            return report
        # Some CLIs say that their allowance is spent, and exit 0.
        if failures.is_limit_message(
            last_words := result.reader.answer or failures.last_error(result.complaint)
        ):
            raise UnfinishedError(_spent(last_words, result.reader.resets_at)) from None
        raise


def _to_resume(exchange: AgentConversation, agent: Agent, detail: queries.CardDetail) -> str:
    """Work that has come back goes on in the conversation that did it."""
    if exchange.stage != "implementation" or not rework.feedback(detail.events):
        return ""
    had = saved_conversations.recall(exchange.board.folder, detail.card.id, exchange.stage)
    return had.id if (had.agent, had.folder) == (agent.name, str(exchange.place.folder)) else ""


def _new_notes(exchange: AgentConversation, card: Card, seen: set[str]) -> list[Event]:
    """What people have written to a running card since the agent's last turn began."""
    try:
        events = in_force(exchange.board.call(queries.show, card.id).events)
    except (MissingCardError, UnreadableError):
        # Recording the report deals with that.
        return []
    notes = [
        one for one in events if one.type == "note" and one.actor.kind == "person" and one.id not in seen
    ]
    seen.update(one.id for one in notes)
    return notes if exchange.stage == "implementation" else []


async def _turn(
    exchange: AgentConversation, agent: Agent, request: AgentRequest, detail: queries.CardDetail
) -> LaunchResult:
    """One turn that did not fail."""
    while True:
        request = replace(request, thinking="") if exchange.refused_thinking else request
        fresh_id = str(uuid.uuid4()) if agent.adapter.takes_fresh_id and not request.resume else ""
        result = await _launch(exchange, agent, replace(request, fresh_id=fresh_id), detail)
        if not (failure := failure_in(result)):
            return result
        if failure.cause != failures.THINKING or not request.thinking:
            never_began = result.ending == "exited" and not exchange.transcript.began
            raise UnfinishedError(failure._replace(never_began=never_began))
        text = Message(
            "{thinking} is not applied. {cleaned}",
            thinking=request.thinking,
            cleaned=_cleaned(result.reader.error or result.complaint),
        )
        await asyncio.to_thread(
            exchange.remark, detail.card, "not_applied", Message("The thinking level was refused"), text
        )
        exchange.refused_thinking = True


async def _first_turn(
    exchange: AgentConversation, agent: Agent, request: AgentRequest, detail: queries.CardDetail
) -> LaunchResult:
    resume = await asyncio.to_thread(_to_resume, exchange, agent, detail)
    exchange.transcript.began = False
    try:
        return await _turn(exchange, agent, replace(request, resume=resume), detail)
    except UnfinishedError as unfinished:
        outcome = unfinished.outcome
        if (
            not resume
            or exchange.transcript.began
            or (outcome.kind, outcome.cause) != (OutcomeKind.FAILED, failures.ERROR)
        ):
            raise
    # CLIs forget old conversations. The prompt has all that a new one needs.
    await asyncio.to_thread(
        exchange.note, Message("The earlier conversation could not be resumed, so a new one begins.")
    )
    return await _turn(exchange, agent, request, detail)


async def report_from(exchange: AgentConversation, agent: Agent, card: Card) -> Report:
    with ExitStack() as stack:
        offer = mcp_offer.offered(exchange.board)
        # A stage that only reads must not write to the board either.
        reads = _ACCESS[exchange.stage] is Access.READ
        given = None if reads else await asyncio.to_thread(stack.enter_context, offer)
        return await _converse(exchange, agent, card, given)


async def _converse(exchange: AgentConversation, agent: Agent, card: Card, given: McpTools | None) -> Report:
    route, stage = exchange.route, exchange.stage
    if route.model.value and not is_argument(route.model.value):
        reason: str = Message(
            "{model} is not a model's name.\n\n{advice}",
            model=quoted(route.model.value),
            advice=_ADVICE[failures.MODEL],
        )
        raise UnfinishedError(AttemptOutcome(OutcomeKind.FAILED, reason, failures.MODEL))
    detail = await asyncio.to_thread(exchange.board.call, queries.show, card.id)
    prompt = await asyncio.to_thread(
        prompts.for_stage, stage, detail, exchange.prompt_place(), route.interruption
    )
    await asyncio.to_thread(exchange.note, *route.ranking)
    request = AgentRequest(prompt, _ACCESS[stage], route.model.value, route.level, tools=given)
    seen, repairs = {event.id for event in detail.events}, 0
    result = await _first_turn(exchange, agent, request, detail)
    while True:
        try:
            report = await asyncio.to_thread(_report_in, exchange, result, card)
            if exchange.stop.is_set() or not exchange.terms.can_spend():
                return report
            if not (notes := await asyncio.to_thread(_new_notes, exchange, card, seen)):
                return report
            sequel = prompts.for_notes(notes)
            await asyncio.to_thread(
                exchange.remark,
                card,
                "notes_sent",
                Message("Another turn"),
                Message("A note came during the last."),
            )
        except ReportError as invalid:
            if repairs == REPAIRS:
                reason = f"{NO_VALID_REPORT} ({invalid})."
                advice = Message("Read the transcript: the work itself may be done.")
                raise UnfinishedError(
                    AttemptOutcome(OutcomeKind.FAILED, f"{reason}\n\n{advice}", routing_policy.NO_EVIDENCE)
                ) from None
            repairs += 1
            await asyncio.to_thread(
                exchange.remark, card, "repair", Message("The report was not valid"), str(invalid)
            )
            sequel = prompts.for_repair(reports.schema(stage), invalid.errors)
        # An agent that cannot resume a conversation needs the card again.
        resume = result.reader.conversation if is_argument(result.reader.conversation) else ""
        following = replace(request, prompt=sequel if resume else f"{prompt}\n{sequel}", resume=resume)
        result = await _turn(exchange, agent, following, detail)
