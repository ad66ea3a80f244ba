"""What an adapter knows about one CLI: its arguments, and what its output means."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from kanban_desktop.model.agent_names import is_argument
from kanban_desktop.model.usage import Usage
from kanban_desktop.model.vocabulary import Cause


class Access(Enum):
    """The least that a stage needs."""

    READ = auto()
    # Read, and run commands.
    RUN = auto()
    # Edit files too.
    EDIT = auto()


class McpTools(NamedTuple):
    """The board's MCP server, for one launch."""

    command: list[str]
    # The same, as the JSON file that most CLIs read.
    file: str


@dataclass(frozen=True)
class AgentRequest:
    prompt: str
    access: Access
    model: str = ""
    thinking: str = ""
    # The conversation to continue, if any.
    resume: str = ""
    # The id for a new conversation, for a CLI that would otherwise tell it only at the end.
    fresh_id: str = ""
    tools: McpTools | None = None
    # The checkout's top, where the project is a folder below it. The CLIs refuse what is above their own.
    top: str = ""


class OutputKind(StrEnum):
    """The values are what a transcript holds."""

    # The agent's own words.
    SAYS = "says"
    READ = "read"
    EDIT = "edit"
    RUN = "run"
    # Any other tool.
    TOOL = "tool"
    # Of a command or a tool.
    OUTPUT = "output"
    NOTE = "note"
    ERROR = "error"


class OutputLine(NamedTuple):
    # An `OutputKind`, unless it was read from a transcript.
    kind: str
    text: str


class OutputReader:
    """Follows one process's standard output. This one takes plain text, whose last line is the answer."""

    def __init__(self) -> None:
        self.answer = ""
        self.conversation = ""
        # From the final error event only: other output may quote any words.
        self.error = ""
        # Set where the event's own fields tell more than its words.
        self.cause: Cause | None = None
        self.resets_at: int | None = None
        # What it said it ran on and used, in its own keys and numbers.
        self.model = ""
        self.figures: dict[str, float] = {}
        self.usage: Usage | None = None
        # The CLI has said all that it will, so it should now exit.
        self.ended = False

    def note_figures(self, values: Mapping[str, Any], *keys: str) -> None:
        self.figures |= {key: values[key] for key in keys if type(values.get(key)) in (int, float)}

    def feed(self, line: str) -> Iterable[OutputLine]:
        if line.strip():
            self.answer = line
            yield OutputLine(OutputKind.SAYS, line)


class EventReader(OutputReader, ABC):
    """For a CLI that prints one JSON event on each line."""

    def feed(self, line: str) -> Iterable[OutputLine]:
        try:
            event = json.loads(line)
            return list(self.event(event["type"], event))
        except ValueError:
            return [OutputLine(OutputKind.OUTPUT, line)] if line.strip() else []
        except (TypeError, KeyError, AttributeError, RecursionError):
            # An event of a shape that this version of the CLI has and we do not know.
            return []

    @abstractmethod
    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[OutputLine]: ...


_TOOL_KINDS = {
    OutputKind.RUN: ("bash", "shell", "powershell"),
    OutputKind.READ: ("read", "view", "grep", "glob", "rg", "ls"),
    OutputKind.EDIT: ("edit", "write", "create", "multiedit", "notebookedit", "apply_patch", "delete"),
}


def tool_line(name: str, arguments: Any) -> OutputLine:
    """The CLIs name their tools and arguments nearly alike."""
    kind = next((kind for kind, names in _TOOL_KINDS.items() if name.lower() in names), OutputKind.TOOL)
    if isinstance(arguments, Mapping):
        keys = ("file_path", "path", "command", "pattern", "url", "description")
        subject = next((str(arguments[key]) for key in keys if arguments.get(key)), "")
    else:
        patched = (
            line.partition("File: ")[2] for line in str(arguments).split("\n") if line.startswith("*** ")
        )
        subject = ", ".join(filter(None, patched))
    return OutputLine(kind, f"{name} {subject}".strip() if kind is OutputKind.TOOL else subject or name)


class Adapter(ABC):
    name: str
    label: str
    # Tried in order.
    programs: tuple[str, ...] = ()
    install: str = ""
    # The thinking levels that it can apply; None if it takes any.
    levels: tuple[str, ...] | None = None
    # What the implementation stage allows it, for people.
    permissions: str = ""
    takes_fresh_id = False

    def can_apply(self, level: str) -> bool:
        return is_argument(level) and (self.levels is None or level in self.levels)

    def opening(self, message: str) -> list[str]:
        """The arguments for a chat in a terminal that starts with this message."""
        return [message]

    def continuing(self, conversation: str) -> list[str]:
        """The arguments for going on with a conversation in a terminal."""
        return ["--resume", conversation]

    def command(self, program: str) -> list[str] | None:
        """How to start the CLI through this program, or None if it is something else of that name."""
        return [program]

    @abstractmethod
    def arguments(self, request: AgentRequest) -> list[str]: ...

    @abstractmethod
    def reader(self) -> OutputReader: ...
