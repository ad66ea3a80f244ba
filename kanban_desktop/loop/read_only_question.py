"""A question for an agent that belongs to no card. It may read the project, and answers with one object."""

import asyncio
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from kanban_desktop.agents.adapter import Access, AgentRequest
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.launch import LaunchSpec, launch
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.loop import prompts
from kanban_desktop.loop.agent_conversation import REPAIRS, failure_in
from kanban_desktop.loop.reports import ReportError
from kanban_desktop.model import agent_names
from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable, quoted
from kanban_desktop.model.vocabulary import (
    Stage,
)
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.settings import declared, model_resolution
from kanban_desktop.settings.files import Settings
from kanban_desktop.store.folder import BoardFolder

M = TypeVar("M", bound=BaseModel)
_ERRORS_SHOWN = 20
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


class NoAnswerError(BoardError):
    """The agent failed, or was stopped. The text is the cause."""


def parsed(shape: type[M], answer: str) -> M:
    fenced, redact = _FENCED.fullmatch(answer.strip()), Redactor(environment.of_person(), guesses=False)
    try:
        return shape.model_validate_json(
            printable(fenced[1] if fenced else answer), context={"redact": redact}
        )
    except ValidationError as invalid:
        errors = invalid.errors()[:_ERRORS_SHOWN]
        raise ReportError(
            [redact(f"{'.'.join(map(str, one['loc'])) or 'report'}: {one['msg']}") for one in errors]
        ) from None


def _request(prompt: str, agent: Agent, settings: Settings) -> AgentRequest:
    """Reading the project and describing it is defining, so it takes that stage's model."""
    model, thinking = (
        model_resolution.of_stage(axis, Stage.DEFINITION, agent.name, settings).value
        for axis in (model_resolution.MODEL, model_resolution.THINKING)
    )
    if model and not agent_names.is_argument(model):
        raise BoardError(
            Message("{model} is not a model's name. Choose another in the settings.", model=quoted(model))
        )
    return AgentRequest(prompt, Access.READ, model, thinking if agent.adapter.can_apply(thinking) else "")


async def ask(
    agent: Agent,
    prompt: str,
    shape: type[M],
    *,
    stage: str,
    folder: BoardFolder,
    settings: Settings,
    log: Path,
    stop: asyncio.Event,
) -> M:
    """Raises NoAnswerError, or ReportError if no answer fitted `shape`, even after repairs."""
    request = first = _request(prompt, agent, settings)
    variables = {"KANBAN_STAGE": stage, "KANBAN_MODEL": first.model, "KANBAN_THINKING": first.thinking}
    spec = LaunchSpec(
        folder.project,
        folder.root,
        new_id("s"),
        {key: value for key, value in variables.items() if value},
        Transcript(log, folder.project),
        settings.get(declared.IDLE_MINUTES) * 60,
        settings.get(declared.STAGE_MINUTES) * 60,
    )
    for _ in range(1 + REPAIRS):
        result = await launch(agent, request, spec, stop)
        if failure := failure_in(result):
            # Its last paragraph is advice about a card.
            raise NoAnswerError(failure.reason.rpartition("\n\n")[0] or Message("It was stopped."))
        try:
            return await asyncio.to_thread(parsed, shape, result.reader.answer)
        except ReportError as invalid:
            errors = invalid.errors
        repair = prompts.for_repair(json.dumps(shape.model_json_schema()), errors)
        if agent_names.is_argument(result.reader.conversation):
            request = replace(first, prompt=repair, resume=result.reader.conversation)
        else:
            request = replace(first, prompt=f"{first.prompt}\n{repair}")
    raise ReportError(errors)
