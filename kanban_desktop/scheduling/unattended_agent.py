"""Which agent a scheduled run has, since nobody will be there to choose."""

from kanban_desktop.model import agent_names
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.settings import declared, files
from kanban_desktop.store.folder import BoardFolder


def settled(folder: BoardFolder, named: str) -> str:
    """Empty if the settings name one, so that a later change there counts."""
    from kanban_desktop.agents.discovery import find_agents, found_clis
    from kanban_desktop.loop.run_preconditions import is_choice, refuse_if_missing

    settings = files.load(folder.settings)
    settings.refuse_if_unreadable()
    agents, name = find_agents(settings), named or settings.get(declared.AGENT)
    if name == agent_names.CHAT:
        raise UsageError(Message("A chat needs you there. Choose another agent for a scheduled run."))
    if is_choice(name, agents):
        refuse_if_missing(name, agents)
        return named
    if name != agent_names.ASK:
        raise UsageError(Message("There is no agent {name}.", name=quoted(name)))
    if only := agent_names.only_one(found_clis(agents)):
        return only
    raise UsageError(Message("Nobody will be there to choose an agent. Set the loop's agent first."))
