"""Each card's last conversation, so that a person can go on with it. The ids are local."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.agents.discovery import Agent
from kanban_desktop.agents.driver import Ability
from kanban_desktop.agents.terminal import open_in_terminal
from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder

_KEPT_S = 7 * 86_400


def _file(folder: BoardFolder, card_id: str, which: str = "last") -> Path:
    return folder.local / "conversations" / f"{card_id}.{which}"


class SavedConversation(NamedTuple):
    agent: str = ""
    id: str = ""
    # Some CLIs find a conversation only from the folder that it was in.
    folder: str = ""
    # In dollars so far, for a CLI that counts from a conversation's start.
    cost: float = 0
    # The SHA-256 of each picture that it has been sent.
    pictures: Sequence[str] = ()


def remember(folder: BoardFolder, card_id: str, stage: str, conversation: SavedConversation) -> None:
    # Not worth failing an attempt for.
    with suppress(BoardError):
        for which in ("last", stage):
            disk.replace_text(_file(folder, card_id, which), json.dumps(conversation))


def recall(folder: BoardFolder, card_id: str, which: str) -> SavedConversation:
    """`which` is a stage, or last. A stage's is kept for a week; by then the code has moved on."""
    with suppress(FileNotFoundError, BoardError, ValueError, TypeError):
        if which != "last" and time.time() - _file(folder, card_id, which).stat().st_mtime > _KEPT_S:
            return SavedConversation()
        found = SavedConversation(*json.loads(disk.read_text(_file(folder, card_id, which))))
        if is_argument(found.agent) and is_argument(found.id) and found.cost >= 0:
            return found._replace(pictures=tuple(map(str, found.pictures)))
    return SavedConversation()


def has_one(folder: BoardFolder, card_id: str) -> bool:
    return _file(folder, card_id).is_file()


def continue_in_terminal(
    folder: BoardFolder, card_id: str, agents: Mapping[str, Agent], settings: Settings
) -> Agent:
    if not (last := recall(folder, card_id, "last")).id:
        raise BoardError(Message("No agent CLI has had a conversation about this card on this machine."))
    if not (agent := agents.get(last.agent)) or not agent.driver.can(Ability.OPEN_IN_TERMINAL):
        raise BoardError(Message("{agent} cannot be opened in a terminal.", agent=last.agent))
    place = Path(last.folder) if Path(last.folder).is_dir() else folder.project
    script, terminal = _file(folder, card_id, "command"), settings.get(declared.TERMINAL)
    open_in_terminal(agent, agent.driver.continuing(last.id), place, script, terminal)
    return agent
