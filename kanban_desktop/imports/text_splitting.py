"""Having an agent split a text into cards. Its answer is kept, so a preview and its import share one."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Annotated

from pydantic import BaseModel, Field

from kanban_desktop.agents.transcript import log_name
from kanban_desktop.bundled import resource_text
from kanban_desktop.imports.card_ids import card_id
from kanban_desktop.imports.drafts import CardDraft, DraftNote, ImportBatch, ImportKind, of_proposal
from kanban_desktop.loop import read_only_question
from kanban_desktop.loop.answers import ReportError
from kanban_desktop.loop.reports import ReportedCard
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.events import id_from
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, printable
from kanban_desktop.ops.board import Board
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.settings import files
from kanban_desktop.store import disk

_MAX_CHARACTERS = 200_000
_MAX_CARDS = 200


class _Split(BaseModel):
    cards: Annotated[list[ReportedCard], Field(min_length=1, max_length=_MAX_CARDS)]


async def _ask(board: Board, text: str, name: str, stop: asyncio.Event) -> _Split:
    folder = board.folder
    settings = await asyncio.to_thread(files.load, folder.settings)
    settings.refuse_if_unreadable()
    agent = await asyncio.to_thread(read_only_question.chosen_agent, name, settings)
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
    batch.drafts.extend(of_proposal([card.proposed for card in split.cards]))
    original = Redactor(environment.of_person(), guesses=False)(text)
    batch.drafts[0].notes.append(DraftNote("The text that was split", original))
    return batch
