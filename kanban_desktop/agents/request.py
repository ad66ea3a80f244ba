"""What an agent is asked to do in one turn, and with what."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from kanban_desktop.agents.pictures import Picture


class Access(Enum):
    """The least that a stage needs."""

    READ = auto()
    # Read, and run commands.
    RUN = auto()
    # Edit files too.
    EDIT = auto()


class McpTools(NamedTuple):
    """The board's MCP server, for one attempt."""

    command: list[str]
    # The same, as the JSON file that most CLIs read.
    file: str


@dataclass(frozen=True)
class AgentRequest:
    access: Access
    folder: Path
    model: str = ""
    thinking: str = ""
    tools: McpTools | None = None
    # The checkout's top, where the project is a folder below it. The CLIs refuse what is above their own.
    top: str = ""
    # The JSON schema of the answer, for a CLI that can hold its model to one.
    schema: Mapping[str, Any] | None = None
    # Whether a text holds the answer that is wanted.
    is_answer: Callable[[str], bool] = bool
    # In dollars, for a CLI that can stop by itself.
    max_cost: float | None = None
    # The folder with copies of the card's attachments, which it may read.
    attachments: str = ""

    # The session fills in the rest.
    prompt: str = ""
    pictures: tuple[Picture, ...] = ()
    # It runs under bubblewrap.
    is_sandboxed: bool = False
    # The conversation to continue, if any, and what it has cost so far.
    resume: str = ""
    cost_before: float = 0
    # The id for a new conversation, for a CLI that would otherwise tell it only at the end.
    fresh_id: str = ""
    # The value of the first of the driver's key variables that is set.
    api_key: str = field(default="", repr=False)

    @property
    def other_folders(self) -> list[str]:
        """Those beside its own that the CLI must be told it may reach."""
        return list(filter(None, (self.top, self.attachments)))
