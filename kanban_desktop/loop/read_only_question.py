"""A question for an agent that belongs to no card. It may read the project, and answers with one object."""

import asyncio
from contextlib import aclosing
from pathlib import Path

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.events import PermissionWanted, TurnEnded, TurnEnding
from kanban_desktop.agents.output import OutputKind, OutputLine
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.session import AgentSession, LaunchSpec
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.loop import answers
from kanban_desktop.loop.answers import M
from kanban_desktop.loop.outcome import without_advice
from kanban_desktop.loop.repairs import with_repairs
from kanban_desktop.loop.turn_failures import failure_in
from kanban_desktop.model import agent_names
from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import Stage
from kanban_desktop.process import environment
from kanban_desktop.process.redaction import Redactor
from kanban_desktop.sandbox import availability
from kanban_desktop.sandbox.confinement import SandboxSpec
from kanban_desktop.settings import declared, model_resolution
from kanban_desktop.settings.files import Settings
from kanban_desktop.store.folder import BoardFolder


class NoAnswerError(BoardError):
    """The agent failed, or was stopped. The text is the cause."""


def parsed(shape: type[M], answer: str, prompt: str = "") -> M:
    return answers.last_valid(
        shape, answer, prompt, {"redact": Redactor(environment.of_person(), guesses=False)}
    )


def _request(agent: Agent, folder: Path, shape: type[M], settings: Settings) -> AgentRequest:
    """Reading the project and describing it is defining, so it takes that stage's model."""
    model, thinking = (
        model_resolution.of_stage(axis, Stage.DEFINITION, agent.name, settings).value
        for axis in (model_resolution.MODEL, model_resolution.THINKING)
    )
    if model and not agent_names.is_argument(model):
        raise BoardError(
            Message("{model} is not a model's name. Choose another in the settings.", model=quoted(model))
        )
    level = thinking if agent.driver.can_apply(thinking) else ""
    cap = settings.lowest(declared.MAX_COST) or None
    return AgentRequest(Access.READ, folder, model, level, schema=shape.model_json_schema(), max_cost=cap)


async def _turn(session: AgentSession, prompt: str, spec: LaunchSpec) -> TurnEnded:
    async with aclosing(session.turn(prompt, spec)) as events:
        async for event in events:
            if isinstance(event, PermissionWanted):
                session.log.add(OutputLine(OutputKind.REFUSED, event.action.text))
                session.respond(event.id, allow=False)
    await session.log.flush()
    assert isinstance(event, TurnEnded), "it is every turn's last event"
    return event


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
    await asyncio.to_thread(availability.refuse_if_broken, settings)
    request = _request(agent, folder.project, shape, settings)
    session = AgentSession(agent, request, Transcript(log, folder.project), stop)
    variables = {"KANBAN_STAGE": stage, "KANBAN_MODEL": request.model, "KANBAN_THINKING": request.thinking}
    spec = LaunchSpec(
        folder.root,
        new_id("s"),
        {key: value for key, value in variables.items() if value},
        settings,
        SandboxSpec(folder.project, folder.project, may_write=False),
    )

    async def answer_to(text: str) -> M:
        ended = await _turn(session, text, spec)
        if ended.ending is TurnEnding.OVER_BUDGET:
            raise NoAnswerError(ended.state.error)
        if failure := failure_in(ended):
            raise NoAnswerError(without_advice(failure.reason) or Message("It was stopped."))
        return await asyncio.to_thread(parsed, shape, ended.state.answer, session.told)

    return await with_repairs(answer_to, prompt, shape.model_json_schema())
