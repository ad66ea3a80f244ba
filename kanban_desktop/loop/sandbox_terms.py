"""What the sandbox will hold, and what it will not, in words for a person who is about to start a run."""

from collections.abc import Iterable
from pathlib import Path

from kanban_desktop.agents import sandboxing
from kanban_desktop.agents.discovery import Agent
from kanban_desktop.model.message import Message
from kanban_desktop.model.sandboxing import NETWORK, listed
from kanban_desktop.sandbox import availability, openings
from kanban_desktop.settings.files import Settings

WITHOUT_BUBBLEWRAP = Message(
    "On this system only an agent CLI's own sandbox is turned on, which has never been run with this app. "
    "Checks and setup commands have none. Variables that look like secrets are withheld."
)


def _of_agent(agent: Agent, settings: Settings) -> str:
    if own := sandboxing.own_sandbox(agent, settings):
        return Message("{agent} runs in its own sandbox. {covers}", agent=agent.label, covers=own.covers)
    return Message("{agent} has no sandbox on this system.", agent=agent.label)


def of_run(project: Path | None, agents: Iterable[Agent], settings: Settings) -> list[str]:
    """Blocks."""
    if not availability.is_on(settings):
        return [Message("The sandbox is off, so agents and checks can do whatever you can.")]
    if not availability.uses_bubblewrap():
        return [WITHOUT_BUBBLEWRAP, *(_of_agent(agent, settings) for agent in agents)]
    if problem := availability.problem():
        return [Message("The sandbox is on and cannot work, so nothing will run. {cause}", cause=problem)]
    opened = openings.in_force(settings, project)
    terms: list[str] = [
        Message("Agents, checks and setup commands run in the sandbox, with the network.")
        if NETWORK in opened
        else Message("Agents, checks and setup commands run in the sandbox. Checks have no network.")
    ]
    if others := [one for one in opened if one != NETWORK]:
        terms.append(Message("It also allows {what}.", what=listed(others)))
    for agent in agents:
        if own := openings.in_settings(settings, agent.name):
            terms.append(Message("For {agent} it also allows {what}.", agent=agent.label, what=listed(own)))
    return terms
