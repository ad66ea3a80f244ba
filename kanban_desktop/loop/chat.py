"""Getting a report through the person's own chat: hand over the prompt, and watch the card."""

import asyncio
import os
from contextlib import ExitStack, suppress

from kanban_desktop.agents.terminal import open_in_terminal
from kanban_desktop.loop import attachment_folder, prompts, reports
from kanban_desktop.loop.agent_conversation import AgentConversation
from kanban_desktop.loop.attachment_folder import AttachmentFolder
from kanban_desktop.loop.outcome import AttemptOutcome, UnfinishedError
from kanban_desktop.loop.reports import Report
from kanban_desktop.loop.status import LaunchRecord
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError, MissingCardError, UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import (
    Cause,
    Outcome,
    Stage,
)
from kanban_desktop.ops import queries
from kanban_desktop.settings import declared
from kanban_desktop.store import disk

_AWAITED: dict[str, str] = {
    Stage.DEFINITION: Message("a description and criteria"),
    Stage.TRIAGE: Message("an assignee"),
    Stage.IMPLEMENTATION: Message("a STATUS line in Activity"),
    Stage.VERIFICATION: Message("a VERIFY line in Activity"),
}


def _prepare(conversation: AgentConversation, card: Card, files: AttachmentFolder) -> str:
    route, project = conversation.route, conversation.board.folder.project
    detail = conversation.board.call(queries.show, card.id)
    files.update(detail.card)
    prompt = files.added_to_prompt(
        prompts.for_chat(
            conversation.stage, detail, conversation.prompt_paths(), route.model.value, route.level
        )
    )
    file = conversation.transcript.path.with_suffix(".md")
    disk.replace_text(file, prompt)
    conversation.note(Message("The prompt is in {file}", file=file))
    if route.agent:
        # One line, since a whole prompt does not survive as an argument on Windows.
        arguments = route.agent.driver.opening(f"Read {os.path.relpath(file, project)} and do what it says.")
        try:
            terminal = conversation.context.settings.get(declared.TERMINAL)
            script = file.with_suffix(".command")
            open_in_terminal(route.agent, arguments, project, script, terminal, files.variables)
            conversation.note(Message("Opened {agent} in a terminal.", agent=route.agent.label))
        except BoardError as error:
            conversation.note(str(error))
    conversation.note(
        Message("Waiting for the card to have {awaited}.", awaited=_AWAITED[conversation.stage])
    )
    return prompt


def _evidence(conversation: AgentConversation, before: Card, files: AttachmentFolder) -> Report | None:
    try:
        after = conversation.board.call(queries.show, before.id).card
    except (MissingCardError, UnreadableError):
        # In mid-save. If it stays away, the attempt is stopped.
        return None
    # The report counts even if a file that came meanwhile cannot be copied.
    with suppress(BoardError):
        files.update(after)
    return reports.left_on_card(conversation.stage, before, after)


async def report_from(conversation: AgentConversation, card: Card, changed: asyncio.Event) -> Report:
    """There is no timeout: a person may take as long as they like."""
    conversation.begin()
    conversation.context.launched(LaunchRecord(conversation.stage, conversation.route.label, "", {}))
    stack = ExitStack()
    try:
        files = await asyncio.to_thread(stack.enter_context, attachment_folder.made(conversation.board))
        conversation.context.hand_over(await asyncio.to_thread(_prepare, conversation, card, files))
        while True:
            changed.clear()
            if conversation.stop.is_set():
                raise UnfinishedError(AttemptOutcome(Outcome.STOPPED, cause=Cause.CANCELLED))
            if report := await asyncio.to_thread(_evidence, conversation, card, files):
                return report
            await changed.wait()
    finally:
        await asyncio.to_thread(stack.close)
