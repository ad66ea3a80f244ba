"""What a row of the command table is made of."""

import importlib
from argparse import SUPPRESS, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, get_args, get_origin

from kanban_desktop.ops.declarations import Operation, Parameter

# It returns the exit code, or None for 0.
Handler = Callable[[Namespace], int | None]
# Every flag that extends a list splits its value at commas.
_REMARK_OF_ACTION = {"append": "may be repeated", "extend": "repeat it, or use commas"}


class Argument(NamedTuple):
    """What argparse's `add_argument` takes."""

    names: tuple[str, ...]
    settings: Mapping[str, Any]
    # The heading that `--help` shows it under, if not the usual one.
    heading: str = ""


def argument(*names: str, heading: str = "", **settings: Any) -> Argument:
    if (remark := _REMARK_OF_ACTION.get(settings.get("action", ""))) and settings.get("help") != SUPPRESS:
        settings["help"] = "; ".join(filter(None, (settings.get("help"), remark)))
    return Argument(names, settings, heading)


def switch(name: str, help_text: str, heading: str = "") -> Argument:
    return argument(name, action="store_true", help=help_text, heading=heading)


def _split_at_commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _argument_for(name: str, parameter: Parameter) -> Argument:
    flags = parameter.help.flags
    settings: dict[str, Any] = {"help": parameter.help.text, "default": SUPPRESS}
    if not flags:
        return argument(name, metavar=name.upper(), nargs=None if parameter.is_required else "?", **settings)
    # Not argparse's `required`, which would hold for the commands under this one too.
    if parameter.is_required:
        settings["help"] += " (required)"
    kinds = {get_origin(part) or part for part in (parameter.kind, *get_args(parameter.kind))}
    if bool in kinds:
        return argument(*flags, dest=name, action="store_true", **settings)
    if Sequence in kinds and parameter.help.commas:
        settings |= {"action": "extend", "type": _split_at_commas}
    elif Sequence in kinds:
        settings["action"] = "append"
    elif int in kinds:
        settings["type"] = int
    return argument(*flags, dest=name, metavar=flags[-1].strip("-").upper(), **settings)


class LazyHandler:
    """A function in a module of `cli`, which is imported only when its command runs."""

    def __init__(self, name: str) -> None:
        self._module, self._function = name.split(":")

    def load(self) -> Handler:
        handler: Handler = getattr(importlib.import_module(f"{__package__}.{self._module}"), self._function)
        return handler

    def __call__(self, options: Namespace) -> int | None:
        return self.load()(options)


class CliCommand(NamedTuple):
    words: str
    help: str
    # A command with none only groups others.
    handler: Handler | None = None
    arguments: Sequence[Argument] = ()
    # Other spellings of its last word.
    aliases: Sequence[str] = ()
    # Its parameters are arguments too.
    operation: Operation[..., Any] | None = None
    # For arguments that need imports which other commands should not pay for.
    late_arguments: Callable[[], Iterable[Argument]] = tuple

    @property
    def group(self) -> str:
        return self.words.rpartition(" ")[0]

    @property
    def last_word(self) -> str:
        return self.words.rpartition(" ")[2]

    @property
    def spellings(self) -> list[str]:
        return [f"{self.group} {word}".lstrip() for word in (self.last_word, *self.aliases)]

    def all_arguments(self) -> Iterator[Argument]:
        if self.operation:
            yield from (_argument_for(*named) for named in self.operation.parameters.items())
        yield from self.arguments
        yield from self.late_arguments()

    def is_named_in(self, argv: Sequence[str]) -> bool:
        return not {self.last_word, *self.aliases}.isdisjoint(argv)

    def begins(self, argv: Sequence[str]) -> bool:
        words = self.words.split()
        return list(argv[: len(words)]) == words


def command(words: str, help_text: str, handler: str, *arguments: Argument) -> CliCommand:
    """`handler` is `module:function`, of a module in `cli`."""
    return CliCommand(words, help_text, LazyHandler(handler), arguments)


def group(words: str, help_text: str) -> CliCommand:
    return CliCommand(words, help_text)


def table_of(*commands: CliCommand) -> tuple[CliCommand, ...]:
    """Refuses a spelling that is used twice, and adds any group that has no row of its own."""
    taken: set[str] = set()
    for spelling in (spelling for row in commands for spelling in row.spellings):
        if spelling in taken:
            raise ValueError(f"Two commands are spelled `kanban {spelling}`. Rename one.")
        taken.add(spelling)
    table: list[CliCommand] = []
    for row in commands:
        parent, place = row.group, len(table)
        table.append(row)
        while parent and parent not in taken:
            table.insert(place, missing := group(parent, f"See `kanban {parent} --help`."))
            taken.add(parent)
            parent = missing.group
    return tuple(table)
