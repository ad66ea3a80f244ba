"""Makes argparse's parsers from the command table, and reads a command line with them."""

import argparse
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from kanban_desktop import __version__
from kanban_desktop.cli.command_rows import CliCommand
from kanban_desktop.cli.core_commands import core_tables
from kanban_desktop.model.errors import UsageError

_EPILOG = (
    "An agent begins with `kanban context`. Exit codes: 1 the command is wrong, "
    "2 the board does not allow it, 3 someone else holds the card, 4 busy, 5 no board, 7 a token is refused."
)
# The commands speak only English, so argparse need not spend 2 ms of each on looking for translations.
vars(argparse)["_"] = lambda text: text


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse quotes what it does not understand, which here may be a key.
        message = "That is not one of its commands" if "license" in self.prog.split() else message
        message = re.sub(r"k_[0-9a-f]{32}", "<a token, which goes in KANBAN_KEY>", message)
        raise UsageError(f"{message}. See `{self.prog} --help`.", usage=self.format_usage().strip())


def _add_shared_flags(parser: argparse.ArgumentParser) -> None:
    """Flags that count before or after the verb. With a default, the verb's parser would undo the first."""
    flags = parser.add_argument_group("options of every command", argument_default=argparse.SUPPRESS)
    flags.add_argument("-j", "--json", action="store_true", help="print JSON")
    flags.add_argument("--no-color", action="store_true", help="print plain text, as NO_COLOR does")
    flags.add_argument("--board", metavar="DIR", help="the project; else KANBAN_BOARD, else from here upward")
    flags.add_argument("--session", metavar="ID", help="act as this session; else KANBAN_SESSION")
    flags.add_argument("--server", metavar="URL", help="a server with the board; else KANBAN_SERVER")
    flags.add_argument("--project", metavar="KEY", help="its project there; else KANBAN_PROJECT")
    flags.add_argument("-V", "--version", action="version", version=f"kanban {__version__}")


def _defaults() -> argparse.Namespace:
    return argparse.Namespace(json=False, no_color=False, board=None, session=None, server=None, project=None)


def add_arguments(command: CliCommand, parser: argparse.ArgumentParser) -> None:
    sections: dict[str, Any] = {"": parser}
    for names, settings, heading in command.all_arguments():
        if heading not in sections:
            sections[heading] = parser.add_argument_group(heading)
        sections[heading].add_argument(*names, **settings)


def _make_runnable(command: CliCommand, parser: argparse.ArgumentParser) -> None:
    add_arguments(command, parser)
    parser.set_defaults(run=command.handler, command=command, refuse=parser.error)


def _parsed(argv: Sequence[str], commands: Iterable[CliCommand]) -> argparse.Namespace:
    _add_shared_flags(with_flags := _Parser(add_help=False))
    shared: dict[str, Any] = {"parents": [with_flags], "allow_abbrev": False}
    about = "A kanban board of Markdown files, which people and coding agents share."
    parsers = {"": _Parser(prog="kanban", description=about, epilog=_EPILOG, **shared)}
    under: dict[str, Any] = {}
    # A group's parser is made before those under it.
    for command in sorted(commands, key=lambda row: row.words.count(" ")):
        above, _, name = command.words.rpartition(" ")
        if not set(above.split()) <= set(argv):
            continue
        if above not in under:
            is_group = not parsers[above].get_default("run")
            under[above] = parsers[above].add_subparsers(
                title="commands", required=is_group, metavar="COMMAND" if is_group else "[COMMAND]"
            )
        parsers[command.words] = parser = under[above].add_parser(
            name, aliases=command.aliases, help=command.help, description=command.help, **shared
        )
        if command.handler and command.is_named_in(argv):
            _make_runnable(command, parser)
    return parsers[""].parse_args(argv, _defaults())


def _parsed_alone(argv: Sequence[str], command: CliCommand) -> argparse.Namespace:
    """For a line that begins with the command's words. It saves making the parsers above this one."""
    parser = _Parser(prog=f"kanban {command.words}", allow_abbrev=False)
    _add_shared_flags(parser)
    _make_runnable(command, parser)
    return parser.parse_args(argv[len(command.words.split()) :], _defaults())


def _parsed_if_right(argv: Sequence[str], commands: Sequence[CliCommand]) -> argparse.Namespace | None:
    """Only help and complaints need the commands that it does not name."""
    named = [command for command in commands if command.is_named_in(argv)]
    runnable = [command for command in named if command.handler]
    if not runnable or any(re.fullmatch(r"--help|-j*h.*", word) for word in argv):
        return None
    with suppress(UsageError):
        if len(runnable) == 1 and runnable[0].begins(argv):
            return _parsed_alone(argv, runnable[0])
        if hasattr(options := _parsed(argv, named), "run"):
            return options
    return None


def parse(argv: Sequence[str], commands: Sequence[CliCommand] | None = None) -> argparse.Namespace:
    """By default with the whole table."""
    if commands is None:
        for table in core_tables():
            if options := _parsed_if_right(argv, table):
                return options
        from kanban_desktop.cli.command_table import COMMANDS

        commands = COMMANDS
    return _parsed_if_right(argv, commands) or _parsed(argv, commands)
