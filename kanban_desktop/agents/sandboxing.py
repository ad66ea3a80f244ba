"""An agent CLI in its sandbox: bubblewrap on Linux, and elsewhere its own, if it has one."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.driver import OwnSandbox
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.sandbox import availability, confinement
from kanban_desktop.sandbox.confinement import Confinement, SandboxSpec
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings


def own_sandbox(agent: Agent, settings: Settings) -> OwnSandbox | None:
    """The one that is to be turned on."""
    is_wanted = availability.is_on(settings) and not availability.uses_bubblewrap()
    return agent.driver.own_sandbox(availability.PLATFORM) if is_wanted else None


def kind_for(agent: Agent, settings: Settings) -> SandboxKind:
    if own_sandbox(agent, settings):
        return SandboxKind.OWN
    return availability.kind_for_commands(settings)


def _enter(agent: Agent, spec: SandboxSpec, settings: Settings, stack: ExitStack) -> Confinement:
    spec = replace(
        spec,
        agent=agent.name,
        state=agent.driver.state(),
        # Not the arguments of a launch: a card can name the model.
        command=settings.get(declared.COMMAND, agent=agent.name),
        programs=[*spec.programs, *map(Path, agent.command)],
    )
    found = stack.enter_context(confinement.confined(spec, settings))
    return (
        replace(found, variables={**found.variables, **agent.driver.login_from_keyring()})
        if found.sandbox
        else found
    )


@asynccontextmanager
async def confined_agent(agent: Agent, spec: SandboxSpec, settings: Settings) -> AsyncIterator[Confinement]:
    """Raises SandboxError."""
    if not availability.is_on(settings):
        yield Confinement()
        return
    stack = ExitStack()
    try:
        yield await asyncio.to_thread(_enter, agent, spec, settings, stack)
    finally:
        await asyncio.to_thread(stack.close)
