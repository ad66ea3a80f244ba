"""What an agent says and does, as the lines of a transcript."""

import difflib
import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple


class OutputKind(StrEnum):
    """The values are what a transcript holds."""

    # The agent's own words.
    SAYS = "says"
    READ = "read"
    EDIT = "edit"
    RUN = "run"
    # Any other tool.
    TOOL = "tool"
    # A further line of the tool call above.
    MORE = "more"
    # What an edit came to: the lines added and removed, and the file.
    CHANGED = "changed"
    # Of a command or a tool.
    OUTPUT = "output"
    # What a person wrote to the agent.
    PERSON = "person"
    REFUSED = "refused"
    NOTE = "note"
    ERROR = "error"


TOOL_CALLS = (OutputKind.READ, OutputKind.EDIT, OutputKind.RUN, OutputKind.TOOL)


class OutputLine(NamedTuple):
    # An `OutputKind`, unless it was read from a transcript.
    kind: str
    text: str


_TOOL_KINDS = {
    OutputKind.RUN: ("bash", "shell", "powershell"),
    OutputKind.READ: ("read", "view", "grep", "glob", "rg", "ls"),
    OutputKind.EDIT: ("edit", "write", "create", "multiedit", "notebookedit", "apply_patch", "delete"),
}
_SUBJECT_KEYS = ("file_path", "notebook_path", "path", "command", "pattern", "url", "query", "description")
# Matching lines takes quadratic time.
_MOST_LINES_MATCHED = 3000


def tool_line(name: str, arguments: Any) -> OutputLine:
    """The CLIs name their tools and arguments nearly alike."""
    kind = next((kind for kind, names in _TOOL_KINDS.items() if name.lower() in names), OutputKind.TOOL)
    if isinstance(arguments, Mapping):
        subject = next((str(arguments[key]) for key in _SUBJECT_KEYS if arguments.get(key)), "")
    else:
        patched = (
            line.partition("File: ")[2] for line in str(arguments).split("\n") if line.startswith("*** ")
        )
        subject = ", ".join(filter(None, patched))
    return OutputLine(kind, f"{name} {subject}".strip() if kind is OutputKind.TOOL else subject or name)


def with_arguments(action: OutputLine, name: str, arguments: Any) -> OutputLine:
    """For a person to judge: of a tool that we do not know, any argument may be the one that matters."""
    if action.kind != OutputKind.TOOL or not arguments:
        return action
    return action._replace(text=f"{name} {json.dumps(arguments, ensure_ascii=False, sort_keys=True)}")


def changed_line(path: str, added: int, removed: int) -> OutputLine:
    return OutputLine(OutputKind.CHANGED, f"+{added} -{removed} {path}")


def changed_by_hunks(path: str, diff: Iterable[str]) -> OutputLine:
    """`diff` has no header lines."""
    signs = [line[:1] for line in diff]
    return changed_line(path, signs.count("+"), signs.count("-"))


def changed_between(path: str, old: str, new: str) -> OutputLine:
    before, after = old.splitlines(), new.splitlines()
    if len(before) > _MOST_LINES_MATCHED:
        return changed_line(path, len(set(after) - set(before)), len(set(before) - set(after)))
    same = sum(block.size for block in difflib.SequenceMatcher(None, before, after).get_matching_blocks())
    return changed_line(path, len(after) - same, len(before) - same)
