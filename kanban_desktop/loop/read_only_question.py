"""A question for an agent, outside any attempt. It may read the project, and answers with one object."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

from kanban_desktop.agents.discovery import Agent, find_agents
from kanban_desktop.agents.events import CostRose, PermissionWanted, TurnEnded, TurnEnding
from kanban_desktop.agents.output import OutputKind, OutputLine
from kanban_desktop.agents.request import Access, AgentRequest
from kanban_desktop.agents.session import AgentSession, LaunchSpec
from kanban_desktop.agents.transcript import Transcript
from kanban_desktop.loop import agent_variables, answers, budget
from kanban_desktop.loop.answers import M, ReportError
from kanban_desktop.loop.outcome import without_advice
from kanban_desktop.loop.repairs import with_repairs
from kanban_desktop.loop.turn_failures import failed_before_beginning, failure_in
from kanban_desktop.model import agent_names
from kanban_desktop.model.card import new_id
from kanban_desktop.model.errors import BoardError, UsageError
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


def usable_agents(agents: Mapping[str, Agent]) -> list[Agent]:
    return [agent for agent in agents.values() if agent.command and agent.name != agent_names.CURSOR_OTHER]


def chosen_agent(name: str, settings: Settings) -> Agent:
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
    found = usable_agents(agents)
    if only := agent_names.only_one(agent.name for agent in found if not agent.driver.is_custom):
        return agents[only]
    if found:
        names = ", ".join(agent.name for agent in found)
        raise UsageError(Message("Say which agent is to be asked, with --agent: {names}.", names=names))
    raise BoardError(
        Message(
            "This needs an agent, and no agent CLI was found. Install one, or set its path in the settings."
        )
    )


def no_answer_from(agent: Agent, cause: NoAnswerError | ReportError, log: Path) -> NoAnswerError:
    """In words for the person who asked."""
    if isinstance(cause, NoAnswerError):
        return NoAnswerError(Message("{agent} gave no answer. {error}", agent=agent.label, error=cause))
    return NoAnswerError(
        Message(
            "{agent} gave no valid answer in three tries ({errors}). Its transcript is {log}",
            agent=agent.label,
            errors="; ".join(cause.errors[:3]),
            log=log,
        )
    )


def parsed(shape: type[M], answer: str, prompt: str = "") -> M:
    return answers.last_valid(
        shape, answer, prompt, {"redact": Redactor(environment.of_person(), guesses=False)}
    )


def reading_request(
    agent: Agent, folder: Path, shape: type[M], model: str, thinking: str, settings: Settings
) -> AgentRequest:
    if model and not agent_names.is_argument(model):
        raise BoardError(
            Message("{model} is not a model's name. Choose another in the settings.", model=quoted(model))
        )
    level = thinking if agent.driver.can_apply(thinking) else ""
    cap = settings.lowest(declared.MAX_COST) or None
    return AgentRequest(Access.READ, folder, model, level, schema=shape.model_json_schema(), max_cost=cap)


def defining_request(agent: Agent, folder: Path, shape: type[M], settings: Settings) -> AgentRequest:
    """Reading the project and describing it is defining, so it takes that stage's model."""
    model, thinking = (
        model_resolution.of_stage(axis, Stage.DEFINITION, agent.name, settings).value
        for axis in (model_resolution.MODEL, model_resolution.THINKING)
    )
    return reading_request(agent, folder, shape, model, thinking, settings)


async def _turn(session: AgentSession, prompt: str, spec: LaunchSpec) -> TurnEnded:
    cap, spent = session.request.max_cost, session.cost - session.request.cost_before
    async with aclosing(session.turn(prompt, spec)) as events:
        async for event in events:
            if isinstance(event, PermissionWanted):
                session.log.add(OutputLine(OutputKind.REFUSED, event.action.text))
                session.respond(event.id, allow=False)
            elif isinstance(event, CostRose):
                spent += event.dollars
                # A CLI's own cap does not hold in a conversation that is resumed.
                if cap and spent >= cap:
                    session.cancel(TurnEnding.OVER_BUDGET)
    await session.log.flush()
    assert isinstance(event, TurnEnded), "it is every turn's last event"
    return event


async def answer_from(
    session: AgentSession,
    prompt: str,
    shape: type[M],
    spec: LaunchSpec,
    after_turn: Callable[[TurnEnded], Awaitable[object]] | None = None,
) -> M:
    """Raises NoAnswerError, or ReportError if no answer fitted `shape`, even after repairs."""

    async def answer_to(text: str) -> M:
        ended = await _turn(session, text, spec)
        if after_turn:
            await after_turn(ended)
        if ended.ending is TurnEnding.OVER_BUDGET:
            raise NoAnswerError(ended.state.error or budget.cap_reached(session.request.max_cost or 0))
        failure = failure_in(ended)
        if failure and session.conversation and failed_before_beginning(ended, failure):
            # CLIs forget old conversations. The prompt has all that a new one needs.
            session.forget_conversation()
            session.request = replace(session.request, resume="", cost_before=0)
            return await answer_to(text)
        # Some models take no pictures, and any refuses one that is damaged.
        if failure and failed_before_beginning(ended, failure) and session.pictures.withdraw():
            return await answer_to(text)
        if failure:
            raise NoAnswerError(without_advice(failure.reason) or Message("It was stopped."))
        return await asyncio.to_thread(parsed, shape, ended.state.answer, session.told)

    return await with_repairs(answer_to, prompt, shape.model_json_schema())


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
    """About the project, and no card. Raises what `answer_from` does."""
    await asyncio.to_thread(availability.refuse_if_broken, settings)
    request = defining_request(agent, folder.project, shape, settings)
    session = AgentSession(agent, request, Transcript(log, folder.project), stop)
    sandbox_spec = SandboxSpec(folder.project, folder.project, may_write=False)
    variables = agent_variables.of_stage(stage, request)
    spec = LaunchSpec(folder.root, new_id("s"), variables, settings, sandbox_spec)
    return await answer_from(session, prompt, shape, spec)
