"""Getting a report through the person's own chat: hand over the prompt, and watch the card."""

import asyncio
import os

from kanban_desktop.agents.terminal import open_in_terminal
from kanban_desktop.loop import prompts, reports, routing_policy
from kanban_desktop.loop.agent_conversation import AgentConversation
from kanban_desktop.loop.outcome import AttemptOutcome, OutcomeKind, UnfinishedError
from kanban_desktop.loop.reports import Report
from kanban_desktop.loop.status import LaunchRecord
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.ops import queries
from kanban_desktop.settings import declared
from kanban_desktop.store import disk

_AWAITED = {
    "definition": Message("a description and criteria"),
    "triage": Message("an assignee"),
    "implementation": Message("a STATUS line in Activity"),
    "verification": Message("a VERIFY line in Activity"),
}


def _prepare(exchange: AgentConversation, card: Card) -> str:
    route, project = exchange.route, exchange.board.folder.project
    prompt = prompts.for_chat(
        exchange.stage,
        exchange.board.call(queries.show, card.id),
        exchange.prompt_place(),
        route.model.value,
        route.level,
    )
    file = exchange.transcript.path.with_suffix(".md")
    disk.replace_text(file, prompt)
    exchange.note(Message("The prompt is in {file}", file=file))
    if route.agent:
        # One line, since a whole prompt does not survive as an argument on Windows.
        arguments = route.agent.adapter.opening(f"Read {os.path.relpath(file, project)} and do what it says.")
        try:
            terminal = exchange.terms.settings.get(declared.TERMINAL)
            open_in_terminal(route.agent, arguments, project, file.with_suffix(".command"), terminal)
            exchange.note(Message("Opened {agent} in a terminal.", agent=route.agent.label))
        except BoardError as error:
            exchange.note(str(error))
    exchange.note(Message("Waiting for the card to have {awaited}.", awaited=_AWAITED[exchange.stage]))
    return prompt


def _evidence(exchange: AgentConversation, before: Card) -> Report | None:
    try:
        return reports.left_on_card(exchange.stage, before, exchange.board.call(queries.show, before.id).card)
    except (MissingCardError, UnreadableError):
        # In mid-save. If it stays away, the attempt is stopped.
        return None


async def report_from(exchange: AgentConversation, card: Card, changed: asyncio.Event) -> Report:
    """There is no timeout: a person may take as long as they like."""
    exchange.begin()
    exchange.terms.launched(LaunchRecord(exchange.stage, exchange.route.label, "", {}))
    exchange.terms.hand_over(await asyncio.to_thread(_prepare, exchange, card))
    while True:
        changed.clear()
        if exchange.stop.is_set():
            raise UnfinishedError(AttemptOutcome(OutcomeKind.STOPPED, cause=routing_policy.CANCELLED))
        if report := await asyncio.to_thread(_evidence, exchange, card):
            return report
        await changed.wait()
