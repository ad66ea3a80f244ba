"""Having an agent split a text into cards. Its answer is kept, so a preview and its import share one."""

import asyncio
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kanban_desktop.agents.adapter import Access, Request
from kanban_desktop.agents.finding import Agent, find_agents
from kanban_desktop.agents.launch import Site, launch
from kanban_desktop.agents.transcript import Transcript, log_name
from kanban_desktop.bundled import resource_text
from kanban_desktop.imports.drafts import Batch, Draft, Note
from kanban_desktop.imports.origins import card_id
from kanban_desktop.loop import prompts
from kanban_desktop.loop.exchange import REPAIRS, failure_in
from kanban_desktop.loop.reports import ReportError, Text
from kanban_desktop.model import agent_names
from kanban_desktop.model.card import new_id
from kanban_desktop.model.criteria import Criterion
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.events import id_from
from kanban_desktop.model.text import block, printable, quoted
from kanban_desktop.ops.board import Board
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.settings import declared, files, layers
from kanban_desktop.store import disk

_MAX_CHARACTERS = 200_000
_MAX_CARDS = 200
_ERRORS_SHOWN = 20
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class _Card(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    title: Text
    description: Text
    acceptance_criteria: Annotated[list[Text], Field(min_length=1)]
    depends_on: list[Annotated[int, Field(ge=1)]] = []


class _Split(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    cards: Annotated[list[_Card], Field(min_length=1, max_length=_MAX_CARDS)]


def _parsed(answer: str) -> _Split:
    fenced, redact = _FENCED.fullmatch(answer.strip()), Redactor(environment.of_person(), guesses=False)
    try:
        return _Split.model_validate_json(
            printable(fenced[1] if fenced else answer), context={"redact": redact}
        )
    except ValidationError as invalid:
        errors = invalid.errors()[:_ERRORS_SHOWN]
        raise ReportError(
            [redact(f"{'.'.join(map(str, one['loc'])) or 'report'}: {one['msg']}") for one in errors]
        ) from None


def usable(agents: Mapping[str, Agent]) -> list[Agent]:
    return [one for one in agents.values() if one.command and one.name != agent_names.CURSOR_OTHER]


def _agent(name: str, settings: files.Settings) -> Agent:
    """The one that is named, else the loop's, else the only CLI there is."""
    agents = find_agents(settings)
    if name and name not in agents:
        raise UsageError(f"There is no agent {quoted(name)}. The agents are {', '.join(agents)}.")
    if agent := agents.get(name or settings.get(declared.AGENT)):
        if agent.problem:
            raise BoardError(agent.problem)
        return agent
    found = usable(agents)
    if len(clis := [one for one in found if one.name in agent_names.CLIS]) == 1:
        return clis[0]
    if found:
        names = ", ".join(one.name for one in found)
        raise UsageError(f"Say which agent splits the text, with --agent: {names}.")
    raise BoardError(
        "An agent splits a text into cards, and no agent CLI was found. "
        "Install one, or set its path in the settings."
    )


def _request(text: str, agent: Agent, settings: files.Settings) -> Request:
    """Splitting is defining, so it takes that stage's model."""
    model, thinking = (
        layers.of_stage(axis, "definition", agent.name, settings).value
        for axis in (layers.MODEL, layers.THINKING)
    )
    if model and not agent_names.is_argument(model):
        raise BoardError(f"{quoted(model)} is not a model's name. Choose another in the settings.")
    shown = "\n".join(f"> {line}" for line in text.split("\n"))
    prompt = Template(resource_text("prompts/split.md")).substitute(text=shown, most=_MAX_CARDS)
    return Request(prompt, Access.READ, model, thinking * agent.adapter.can_apply(thinking))


async def _ask(board: Board, text: str, name: str, stop: asyncio.Event) -> _Split:
    folder = board.folder
    settings = await asyncio.to_thread(files.load, folder.settings)
    settings.refuse_if_unreadable()
    agent = await asyncio.to_thread(_agent, name, settings)
    request = first = _request(text, agent, settings)
    variables = {"KANBAN_STAGE": "import", "KANBAN_MODEL": first.model, "KANBAN_THINKING": first.thinking}
    log = folder.runs / log_name(board.clock(), "text", "import")
    site = Site(
        folder.project,
        folder.root,
        new_id("s"),
        {key: value for key, value in variables.items() if value},
        Transcript(log, folder.project),
        settings.get(declared.IDLE_MINUTES) * 60,
        settings.get(declared.STAGE_MINUTES) * 60,
    )
    for _ in range(1 + REPAIRS):
        result = await launch(agent, request, site, stop)
        if failure := failure_in(result):
            # Its last paragraph is advice about a card.
            cause = failure.reason.rpartition("\n\n")[0] or "It was stopped."
            raise BoardError(f"{agent.label} did not split the text. {cause}")
        try:
            return await asyncio.to_thread(_parsed, result.reader.answer)
        except ReportError as invalid:
            errors = invalid.errors
        # An agent that cannot resume a conversation needs the text again.
        resume = result.reader.conversation * agent_names.is_argument(result.reader.conversation)
        repair = prompts.for_repair(json.dumps(_Split.model_json_schema()), errors)
        request = replace(first, prompt=f"{first.prompt}\n" * (not resume) + repair, resume=resume)
    raise BoardError(
        f"{agent.label} gave no valid cards in three tries ({'; '.join(errors[:3])}). Its transcript is {log}"
    )


def _kept(path: Path) -> _Split | None:
    with suppress(FileNotFoundError, UnreadableError, ReportError):
        return _parsed(disk.read_text(path))
    return None


def _on_board(board: Board, scope: str) -> list[Draft]:
    snapshot = board.snapshot()
    cards = {key: snapshot.card(card_id(scope, key)) for key in map(str, range(1, _MAX_CARDS + 1))}
    return [Draft(key, card.title) for key, card in cards.items() if card]


async def read(board: Board, name: str, text: str, agent: str, stop: asyncio.Event, *, again: bool) -> Batch:
    if len(text) > _MAX_CHARACTERS:
        raise UsageError(f"The text is over the limit of {_MAX_CHARACTERS:,} characters. Import it in parts.")
    if not (text := block(printable(block(text))).strip()):
        raise UsageError("There is no text to split.")
    digest = id_from(text.split())
    batch = Batch("text", name, [], f"text:{digest}")
    # No two splits are alike, so a text whose cards are on the board is never split again.
    if present := await asyncio.to_thread(_on_board, board, batch.scope):
        return replace(batch, drafts=present)
    path = board.folder.local / "splits" / f"{digest}.json"
    if again or not (split := await asyncio.to_thread(_kept, path)):
        split = await _ask(board, text, agent, stop)
        await asyncio.to_thread(disk.replace_text, path, split.model_dump_json())
    for number, card in enumerate(split.cards, 1):
        checks = [Criterion(one, False) for one in card.acceptance_criteria]
        needs = list(map(str, card.depends_on))
        batch.drafts.append(Draft(str(number), card.title, card.description, checks, needs=needs))
    original = Redactor(environment.of_person(), guesses=False)(text)
    batch.drafts[0].notes.append(Note("The text that was split", original))
    return batch
