"""Each card's last conversation, so that a person can go on with it. The ids are local."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from kanban_desktop.agents.finding import Agent
from kanban_desktop.agents.terminal import open_in_terminal
from kanban_desktop.model.agent_names import BUILT_IN, is_argument
from kanban_desktop.model.errors import BoardError
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder


def _file(folder: BoardFolder, card_id: str) -> Path:
    return folder.local / "conversations" / f"{card_id}.txt"


def remember(folder: BoardFolder, card_id: str, agent: str, conversation: str) -> None:
    # Not worth failing an attempt for.
    with suppress(BoardError):
        disk.replace_text(_file(folder, card_id), f"{agent} {conversation}")


def has_one(folder: BoardFolder, card_id: str) -> bool:
    return _file(folder, card_id).is_file()


def continue_in_terminal(
    folder: BoardFolder, card_id: str, agents: Mapping[str, Agent], settings: Settings
) -> Agent:
    file = _file(folder, card_id)
    name, _, conversation = (disk.read_text(file) if has_one(folder, card_id) else "").partition(" ")
    if name not in BUILT_IN or not is_argument(conversation):
        raise BoardError("No agent CLI has had a conversation about this card on this machine.")
    agent, script = agents[name], file.with_suffix(".command")
    open_in_terminal(
        agent, agent.adapter.continuing(conversation), folder.project, script, settings.get(declared.TERMINAL)
    )
    return agent
