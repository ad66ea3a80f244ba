"""What an adapter knows about one CLI: its arguments, and what its output means."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple


class Access(Enum):
    """The least that a stage needs."""

    READ = "read"
    RUN = "read and run commands"
    EDIT = "edit files and run commands"


@dataclass(frozen=True)
class Request:
    prompt: str
    access: Access
    model: str = ""
    # The conversation to continue, if any.
    resume: str = ""


class Line(NamedTuple):
    """`kind` is says, read, edit, run, tool, output, note or error."""

    kind: str
    text: str


class Reader:
    """Follows one process's standard output. This one takes plain text, whose last line is the answer."""

    def __init__(self) -> None:
        self.answer = ""
        self.conversation = ""
        # From the final error event only: other output may quote any words.
        self.error = ""
        # The CLI has said all that it will, so it should now exit.
        self.ended = False

    def feed(self, line: str) -> Iterable[Line]:
        if line.strip():
            self.answer = line
            yield Line("says", line)


class EventReader(Reader, ABC):
    """For a CLI that prints one JSON event on each line."""

    def feed(self, line: str) -> Iterable[Line]:
        try:
            event = json.loads(line)
            return list(self.event(event["type"], event))
        except ValueError:
            return [Line("output", line)] if line.strip() else []
        except (TypeError, KeyError, AttributeError, RecursionError):
            # An event of a shape that this version of the CLI has and we do not know.
            return []

    @abstractmethod
    def event(self, kind: str, event: Mapping[str, Any]) -> Iterable[Line]: ...


_TOOL_KINDS = {
    "run": ("bash", "shell", "powershell"),
    "read": ("read", "view", "grep", "glob", "rg", "ls"),
    "edit": ("edit", "write", "create", "multiedit", "notebookedit", "apply_patch", "delete"),
}


def tool_line(name: str, arguments: Any) -> Line:
    """The CLIs name their tools and arguments nearly alike."""
    kind = next((kind for kind, names in _TOOL_KINDS.items() if name.lower() in names), "tool")
    if isinstance(arguments, Mapping):
        keys = ("file_path", "path", "command", "pattern", "url", "description")
        subject = next((str(arguments[key]) for key in keys if arguments.get(key)), "")
    else:
        patched = (
            line.partition("File: ")[2] for line in str(arguments).split("\n") if line.startswith("*** ")
        )
        subject = ", ".join(filter(None, patched))
    return Line(kind, f"{name} {subject}".strip() if kind == "tool" else subject or name)


class Adapter(ABC):
    name: str
    label: str
    # Tried in order.
    programs: tuple[str, ...] = ()
    install: str = ""

    def command(self, program: str) -> list[str] | None:
        """How to start the CLI through this program, or None if it is something else of that name."""
        return [program]

    @abstractmethod
    def arguments(self, request: Request) -> list[str]: ...

    @abstractmethod
    def reader(self) -> Reader: ...
