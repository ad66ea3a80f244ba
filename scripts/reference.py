"""Writes the manual's reference of settings, commands and MCP tools from their declarations.

In each page it fills what lies between the two marks. Run it after changing any of the three.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from kanban_desktop.cli import arguments
from kanban_desktop.cli.command_rows import CliCommand
from kanban_desktop.cli.command_table import COMMANDS
from kanban_desktop.mcp_server.tools import TOOLS, Tool, in_tool_words
from kanban_desktop.settings import declared
from kanban_desktop.settings.declared import Setting

DOCS = Path(__file__).resolve().parent.parent / "docs"
BEGIN, END = "<!-- Written by scripts/reference.py, down to the next mark. -->", "<!-- End of its part. -->"
# What would be read as markup outside a code span, and what belongs inside one.
_MARKUP = re.compile(r"(`[^`]*`)|([<*])|(?<![\w-])(--[a-z][a-z-]*|[A-Z]+_[A-Z_]+)")


def _text(words: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or (f"\\{found[2]}" if found[2] else f"`{found[3]}`"), words)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (headings, *rows)]
    return ["\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])] if lines[1:] else []


def _either(values: Iterable[str]) -> str:
    *first, last = (f"`{value}`" for value in values)
    return f"{', '.join(first)} or {last}" if first else last


def _setting(setting: Setting[Any]) -> list[str]:
    sentences = [f"**{setting.title}.**", _text(setting.help)]
    if choices := list(filter(None, setting.kind.choices)):
        sentences.append(f"Takes {_either(choices)}.")
    if setting.user_only:
        sentences.append("*Yours only.*")
    key = setting.key.replace("{", "<").replace("}", ">")
    return [f"`{key}`", f"`{json.dumps(setting.default)}`", " ".join(sentences)]


def settings() -> Iterator[str]:
    by_table: dict[str, list[Setting[Any]]] = {}
    for setting in declared.ALL:
        by_table.setdefault(setting.key.partition(".")[0], []).append(setting)
    for name, found in by_table.items():
        yield f"### {name.capitalize()}"
        yield from _table(("Key", "Default", "Meaning"), map(_setting, found))


def _actions(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    """Positional ones first. argparse has no public way to list them."""
    shown = (one for one in parser._actions if one.help != argparse.SUPPRESS and one.dest != "help")
    return sorted(shown, key=lambda one: bool(one.option_strings))


def _value(action: argparse.Action) -> str:
    return "|".join(action.choices) if action.choices else str(action.metavar or action.dest.upper())


def _spelling(action: argparse.Action) -> str:
    if not action.option_strings:
        return f"`{_value(action)}`"
    *others, last = action.option_strings
    if action.nargs != 0:
        last += f" {_value(action)}"
    return ", ".join(f"`{flag}`" for flag in (*others, last))


def _argument(action: argparse.Action) -> tuple[str, str]:
    notes = [_text(action.help or "")]
    if action.option_strings and action.required:
        notes[0] += " (required)"
    if action.choices and action.default and not action.help:
        notes.append(f"`{action.default}` by default")
    return _spelling(action), "; ".join(filter(None, notes))


def _command(command: CliCommand) -> Iterator[str]:
    if not command.handler:
        return
    arguments.add_arguments(command, parser := argparse.ArgumentParser())
    actions = _actions(parser)
    positional = (one for one in actions if not one.option_strings)
    usage = [f"[{_value(one)}]" if one.nargs == "?" else _value(one) for one in positional]
    others = command.spellings[1:]
    yield f"### `{' '.join(['kanban', command.words, *usage])}`"
    yield _text(command.help) + (f" Also spelled {_either(others)}." if others else "")
    # The page says once what a card's id is.
    rows = (_argument(one) for one in actions if one.option_strings or one.dest != "card")
    yield from _table(("Argument", "Meaning"), (row for row in rows if row[1]))


def commands() -> Iterator[str]:
    by_first_word: dict[str, list[CliCommand]] = {}
    for command in sorted(COMMANDS, key=lambda one: (one.words.split()[0], " " in one.words)):
        by_first_word.setdefault(command.words.split()[0], []).append(command)
    index = ((f"[`{word}`](#{word})", _text(under[0].help)) for word, under in by_first_word.items())
    yield from _table(("Command", "For"), index)
    for word, under in by_first_word.items():
        yield f"## {word}"
        for command in under:
            yield from _command(command)


def _kind(schema: dict[str, Any]) -> str:
    schema = next((one for one in schema.get("anyOf", ()) if one["type"] != "null"), schema)
    return f"list of {_kind(schema['items'])}s" if schema["type"] == "array" else str(schema["type"])


def _parameters(tool: Tool) -> Iterator[tuple[str, str, str]]:
    schema = tool.model.model_json_schema()
    for name, field in schema["properties"].items():
        notes = [_kind(field)]
        if name in schema.get("required", ()):
            notes.append("required")
        notes += [f"`{json.dumps(field['default'])}` by default"] if field.get("default") else []
        if name != "session_id":
            yield f"`{name}`", ", ".join(notes), _text(in_tool_words(field["description"]))


def tools() -> Iterator[str]:
    for tool in TOOLS.values():
        yield f"## `{tool.name}`"
        about = f"{_text(in_tool_words(tool.operation.help))} As `kanban {tool.operation.commands[0]}`."
        yield f"{about} It needs a session." if tool.needs_session else about
        yield from _table(("Parameter", "Type", "Meaning"), _parameters(tool))


PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "settings.md": settings,
    "command-reference.md": commands,
    "mcp-tools.md": tools,
}


def current(name: str) -> str:
    """The page as it should be."""
    head, _, rest = (DOCS / name).read_text(encoding="utf-8").partition(BEGIN)
    return head + "\n\n".join([BEGIN, *PARTS[name](), END]) + rest.partition(END)[2]


def main() -> None:
    for name in PARTS:
        (DOCS / name).write_text(current(name), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
