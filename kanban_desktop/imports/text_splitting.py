"""Having an agent split a text into cards. Its answer is kept, so a preview and its import share one."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Annotated

from pydantic import BaseModel, Field

from kanban_desktop.agents.discovery import Agent, find_agents
from kanban_desktop.agents.transcript import log_name
from kanban_desktop.bundled import resource_text
from kanban_desktop.imports.card_ids import card_id
from kanban_desktop.imports.drafts import CardDraft, DraftNote, ImportBatch, ImportKind
from kanban_desktop.loop import read_only_question
from kanban_desktop.loop.answers import ReportError
from kanban_desktop.loop.reports import Text
from kanban_desktop.model import agent_names
from kanban_desktop.model.criteria import Criterion
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.events import id_from
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, printable, quoted
from kanban_desktop.ops.board import Board
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.settings import declared, files
from kanban_desktop.store import disk

_MAX_CHARACTERS = 200_000
_MAX_CARDS = 200


class _Card(BaseModel):
    title: Text
    description: Text
    acceptance_criteria: Annotated[list[Text], Field(min_length=1)]
    depends_on: list[Annotated[int, Field(ge=1)]] = []


class _Split(BaseModel):
    cards: Annotated[list[_Card], Field(min_length=1, max_length=_MAX_CARDS)]


def usable(agents: Mapping[str, Agent]) -> list[Agent]:
    return [agent for agent in agents.values() if agent.command and agent.name != agent_names.CURSOR_OTHER]


def _agent(name: str, settings: files.Settings) -> Agent:
    """The one that is named, else the loop's, else the only CLI there is."""
    agents = find_agents(settings)
    if name and name not in agents:
        raise UsageError(
            Message(
                "There is no agent {name}. The agents are {agents}.",
                name=quoted(name),
                agents=", ".join(agents),
            )
        )
    if agent := agents.get(name or settings.get(declared.AGENT)):
        if agent.problem:
            raise BoardError(agent.problem)
        return agent
    found = usable(agents)
    if only := agent_names.only_one(agent.name for agent in found if not agent.driver.is_custom):
        return agents[only]
    if found:
        names = ", ".join(agent.name for agent in found)
        raise UsageError(Message("Say which agent splits the text, with --agent: {names}.", names=names))
    raise BoardError(
        Message(
            "An agent splits a text into cards, and no agent CLI was found. Install one, or set "
            "its path in the settings."
        )
    )


async def _ask(board: Board, text: str, name: str, stop: asyncio.Event) -> _Split:
    folder = board.folder
    settings = await asyncio.to_thread(files.load, folder.settings)
    settings.refuse_if_unreadable()
    agent = await asyncio.to_thread(_agent, name, settings)
    shown = "\n".join(f"> {line}" for line in text.split("\n"))
    prompt = Template(resource_text("prompts/split.md")).substitute(text=shown, most=_MAX_CARDS)
    log = folder.runs / log_name(board.clock(), "text", "import")
    try:
        return await read_only_question.ask(
            agent, prompt, _Split, stage="import", folder=folder, settings=settings, log=log, stop=stop
        )
    except read_only_question.NoAnswerError as error:
        raise BoardError(
            Message("{agent} did not split the text. {error}", agent=agent.label, error=error)
        ) from error
    except ReportError as invalid:
        raise BoardError(
            Message(
                "{agent} gave no valid cards in three tries ({errors}). Its transcript is {log}",
                agent=agent.label,
                errors="; ".join(invalid.errors[:3]),
                log=log,
            )
        ) from None


def _saved_split(path: Path) -> _Split | None:
    with suppress(FileNotFoundError, UnreadableError, ReportError):
        return read_only_question.parsed(_Split, disk.read_text(path))
    return None


def _on_board(board: Board, scope: str) -> list[CardDraft]:
    snapshot = board.snapshot()
    cards = {key: snapshot.card(card_id(scope, key)) for key in map(str, range(1, _MAX_CARDS + 1))}
    return [CardDraft(key, card.title) for key, card in cards.items() if card]


async def read(
    board: Board, name: str, text: str, agent: str, stop: asyncio.Event, *, again: bool
) -> ImportBatch:
    if len(text) > _MAX_CHARACTERS:
        raise UsageError(
            Message(
                "The text is over the limit of {count} characters. Import it in parts.",
                count=f"{_MAX_CHARACTERS:,}",
            )
        )
    if not (text := block(printable(block(text))).strip()):
        raise UsageError(Message("There is no text to split."))
    digest = id_from(text.split())
    batch = ImportBatch(ImportKind.TEXT, name, [], f"text:{digest}")
    # No two splits are alike, so a text whose cards are on the board is never split again.
    if present := await asyncio.to_thread(_on_board, board, batch.scope):
        return replace(batch, drafts=present)
    path = board.folder.local / "splits" / f"{digest}.json"
    if again or not (split := await asyncio.to_thread(_saved_split, path)):
        split = await _ask(board, text, agent, stop)
        await asyncio.to_thread(disk.replace_text, path, split.model_dump_json())
    for number, card in enumerate(split.cards, 1):
        checks = [Criterion(criterion, False) for criterion in card.acceptance_criteria]
        needs = list(map(str, card.depends_on))
        batch.drafts.append(CardDraft(str(number), card.title, card.description, checks, needs=needs))
    original = Redactor(environment.of_person(), guesses=False)(text)
    batch.drafts[0].notes.append(DraftNote("The text that was split", original))
    return batch
