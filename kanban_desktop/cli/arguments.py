"""The command line's grammar. Most commands come from the table of operations."""

import argparse
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, NoReturn, get_args, get_origin

from kanban_desktop import __version__
from kanban_desktop.api import calls, protocol  # noqa: F401 - importing fills the table
from kanban_desktop.cli import commands, link_arguments, server_arguments
from kanban_desktop.insights import figures
from kanban_desktop.model.errors import UsageError
from kanban_desktop.ops import cards, plans, queries
from kanban_desktop.ops.table import OPERATIONS, Operation, Parameter

# The first words of all commands, in the order of `--help`.
_FIRST_WORDS = (
    *(
        "setup",
        "init",
        "board",
        "task",
        "context",
        "resume",
        "handoff",
        "plan",
        "session",
        "loop",
        "checks",
        "worktree",
        "commit",
    ),
    *(
        "link",
        "remote",
        "serve",
        "admin",
        "insights",
        "license",
        "config",
        "update",
        "mcp",
        "install-protocol",
        "doctor",
        "rebuild",
        "export",
        "import",
        "snapshot",
        "compact",
        "merge-card",
    ),
)
_GROUPS = {
    "task": "Add, claim, change and list cards.",
    "task dep": "Say what a card waits for.",
    "plan": "Save and read the plans of cards and of the project.",
    "session": "Say who you are, and see who else is here.",
    "loop": "Run the AI loop.",
    "checks": "Run and read the project's checks.",
    "worktree": "List and tidy the cards' worktrees.",
    "link": "Mirror the tickets of Plane or OpenViking.",
    "config": "Show and change settings.",
}
_WORK = {
    "task revert": "Take a landed card's work off its base branch, with a new commit.",
    "task rewind": "Put a card's branch back to a commit from its timeline.",
    "task include": "Count files that were left out of a card's work as part of it.",
    "task discard": "Give up a card's work. A snapshot keeps it.",
    "checks run": "Bring the base in, and run a card's checks again.",
    "checks show": "Show the receipt of a card's last checks.",
    "checks rehearse": "Try the setup and the checks in a fresh worktree of the base.",
    "checks propose": "Propose a check profile from the project's files.",
    "worktree list": "List the cards' worktrees, with their sizes.",
    "worktree clean": "Remove the worktrees whose work has landed.",
    "worktree repair": "Make a card's worktree again if it is gone, and print its folder.",
}
_CONFIG = {
    "show": "Show the settings, and where each value comes from.",
    "set": "Set one setting.",
    "unset": "Remove one setting, so that it is inherited again.",
    "path": "Show where the settings files are.",
    "import": "Take MWNN Kanban's values from .vscode/settings.json into the board's settings.",
}
_LICENSE = {
    "status": "Show whether Pro is on, and the keyring's state.",
    "activate": "Enter a license key, at a prompt or on standard input.",
    "deactivate": "Free this device's slot, and take the key out of the keyring.",
    "trial": "Start the 14-day trial of Pro.",
}
_EPILOG = (
    "An agent begins with `kanban context`. Exit codes: 1 the command is wrong, "
    "2 the board does not allow it, 3 someone else holds the card, 4 busy, 5 no board, 7 a token is refused."
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse quotes what it does not understand, which here may be a key.
        message = "That is not one of its commands" if "license" in self.prog.split() else message
        message = re.sub(r"k_[0-9a-f]{32}", "<a token, which goes in KANBAN_KEY>", message)
        raise UsageError(f"{message}. See `{self.prog} --help`.", usage=self.format_usage().strip())


class CliCommand(NamedTuple):
    words: str
    help: str
    # Adds its arguments, and says what runs it.
    fill: Callable[[argparse.ArgumentParser], None] | None = None
    aliases: Sequence[str] = ()

    def is_named_in(self, argv: Sequence[str]) -> bool:
        return not {self.words.rpartition(" ")[2], *self.aliases}.isdisjoint(argv)


def _everywhere() -> argparse.ArgumentParser:
    """Flags that count before or after the verb. With a default, the verb's parser would undo the first."""
    shared = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    flags = shared.add_argument_group("options of every command")
    flags.add_argument("-j", "--json", action="store_true", help="print JSON")
    flags.add_argument("--no-color", action="store_true", help="print plain text, as NO_COLOR does")
    flags.add_argument("--board", metavar="DIR", help="the project; else KANBAN_BOARD, else from here upward")
    flags.add_argument("--session", metavar="ID", help="act as this session; else KANBAN_SESSION")
    flags.add_argument("--server", metavar="URL", help="a server with the board; else KANBAN_SERVER")
    flags.add_argument("--project", metavar="KEY", help="its project there; else KANBAN_PROJECT")
    flags.add_argument("-V", "--version", action="version", version=f"kanban {__version__}")
    return shared


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _add_parameter(parser: argparse.ArgumentParser, name: str, parameter: Parameter) -> None:
    described = parameter.help
    kinds = {get_origin(part) or part for part in (parameter.kind, *get_args(parameter.kind))}
    how: dict[str, Any] = {"help": described.text, "default": argparse.SUPPRESS}
    if not described.flags:
        parser.add_argument(name, metavar=name.upper(), nargs=None if parameter.is_required else "?", **how)
        return
    # Not argparse's `required`, which would hold for the commands under this one too.
    how["help"] += " (required)" * parameter.is_required
    if bool in kinds:
        parser.add_argument(*described.flags, dest=name, action="store_true", **how)
        return
    if Sequence in kinds:
        how |= {"action": "extend", "type": _split} if described.commas else {"action": "append"}
    elif int in kinds:
        how["type"] = int
    parser.add_argument(*described.flags, dest=name, metavar=described.flags[-1].strip("-").upper(), **how)


def _add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trust", action="store_true", help="approve the checks and setup that the board names"
    )


def _add_operation(operation: Operation[..., Any], parser: argparse.ArgumentParser) -> None:
    for name, parameter in operation.parameters.items():
        _add_parameter(parser, name, parameter)
    parser.set_defaults(run=commands.call, operation=operation, refuse=parser.error)
    if operation is cards.accept:
        _add_trust(parser)
    elif operation is queries.show:
        parser.add_argument("--timeline", action="store_true", help="add its events")
        parser.add_argument("--tail", type=int, metavar="N", help="add its last N events")
        parser.add_argument("--body", action="store_true", help=argparse.SUPPRESS)
    elif operation is figures.insights:
        parser.add_argument("--csv", action="store_true", help="print them as one table")
    elif operation is plans.save:
        parser.add_argument("--body-file", metavar="FILE", help="instead of --body; - is standard input")
    elif operation in (plans.show, plans.at):
        parser.add_argument("--raw", action="store_true", help="print only its text")


def _add_init(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.init)
    parser.add_argument("--name", help="the project's name; else the folder's")
    parser.add_argument("--ttl", help="how long a claim lasts; 15m by default")
    parser.add_argument("--grace", help="the silence after which an agent is lost; 10m by default")
    parser.add_argument(
        "--force", action="store_true", help="accept a board that is there; it keeps its cards"
    )


def _add_setup(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.set_up)
    parser.add_argument(
        "--trust", action="store_true", help="approve the checks and setup that it finds, without asking"
    )
    parser.add_argument(
        "--agent", default="", metavar="NAME", help="the board's agent; else one that is found"
    )
    parser.add_argument("--no-hook", action="store_true", help="do not make the pre-commit hook a check")


def _add_work(words: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.work, verb=words)
    if words not in ("checks propose", "checks rehearse", "worktree list", "worktree clean"):
        parser.add_argument("card", metavar="CARD", help="a card's id, or any unique ending of it")
    if words in ("checks run", "checks propose", "checks rehearse"):
        _add_trust(parser)
    if words == "checks run":
        parser.add_argument(
            "more", nargs="*", metavar="CARD", help="further cards, checked one after another"
        )
    elif words == "checks rehearse":
        parser.add_argument("--again", action="store_true", help="even if nothing has changed since the last")
    elif words == "task rewind":
        parser.add_argument("commit", metavar="COMMIT", help="as `task show --timeline` names it")
        parser.add_argument("--retry", action="store_true", help="also give the card back to AI")
    elif words == "task include":
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file or folder, as the card names it")
    elif words == "worktree repair":
        parser.add_argument(
            "--merge", action="store_true", help="merge the base branch in, to resolve a conflict"
        )


def _add_run(run: argparse.ArgumentParser) -> None:
    agents = "copilot, codex, claude-code, cursor, a custom agent, orchestrator or chat"
    run.add_argument("--agent", metavar="NAME", help=agents)
    run.add_argument("--card", metavar="ID", help="assign this card to AI and work on it alone")
    run.add_argument("--max-dispatches", type=int, metavar="N", help="launch at most N agents; 0 is no cap")
    run.add_argument("--parallel", type=int, metavar="N", help="work on N cards at once, in worktrees")
    _add_trust(run)
    run.add_argument("--until", metavar="TIME", help="start no stage after this time of day, such as 07:00")
    run.add_argument("--dry-run", action="store_true", help="show the order, agents, models and caps")
    run.add_argument("--watch", action="store_true", help="with nothing left, wait for more")
    run.add_argument(
        "--skip-rehearsal", action="store_true", help="launch agents without trying the checks first"
    )
    run.set_defaults(run=commands.run_loop)


def _add_brief(brief: argparse.ArgumentParser) -> None:
    brief.add_argument("number", nargs="?", type=int, default=1, metavar="N", help="1 is the latest run")
    brief.add_argument("--list", action="store_true", help="list the past runs")
    brief.set_defaults(run=commands.show_brief)


def _add_config(verb: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.configure, verb=verb)
    if verb == "show":
        parser.add_argument("key", nargs="?", metavar="KEY", help="one setting, or the start of several")
    elif verb == "import":
        parser.add_argument("--dry-run", action="store_true", help="only show what it would set")
    elif verb != "path":
        parser.add_argument("key", metavar="KEY", help="such as stages.triage.codex.model")
        parser.add_argument("--scope", choices=("user", "board"), default="user", help="user by default")
    if verb == "set":
        parser.add_argument("value", metavar="VALUE", help="a list takes commas")


def _add_import(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.import_from, refuse=parser.error)
    about = "a file, a folder, a GitHub repository's address, or - for standard input"
    parser.add_argument("source", nargs="?", default="", metavar="SOURCE", help=about)
    kinds = ("journal", "backlog", "csv", "github", "text")
    parser.add_argument("--from", dest="kind", choices=kinds, default="", help="else told from the source")
    parser.add_argument("--dry-run", action="store_true", help="only show what it would do")
    parser.add_argument("--undo", action="store_true", help="take the last import of cards back")
    parser.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=HEADING",
        help="csv: read a field from this column",
    )
    parser.add_argument("--closed", action="store_true", help="github: closed issues too")
    parser.add_argument(
        "--agent", default="", metavar="NAME", help="text: who splits it; else the loop's agent"
    )
    parser.add_argument(
        "--again", action="store_true", help="text: split it anew, instead of as last previewed"
    )
    parser.add_argument(
        "--keep-project", action="store_true", help="journal: label agent-kanban's tasks with their project"
    )


def _add_commit(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.work, verb="commit")
    parser.add_argument("-m", "--message", default="", metavar="TEXT", help="else “Update the board”")


def _merge_card(options: argparse.Namespace) -> None:
    from kanban_desktop.cli.merge_card import run

    run(options)


def _add_merge_card(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=_merge_card)
    parser.add_argument("base", metavar="BASE", help="the file that both sides began with")
    parser.add_argument("ours", metavar="OURS", help="our version, which the result replaces")
    parser.add_argument("theirs", metavar="THEIRS", help="their version")
    parser.add_argument("path", metavar="PATH", help="the card's path in the repository")


def _add_stop(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.stop_loop)


def _add_license(verb: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.keep_license, verb=verb)
    if verb == "status":
        parser.add_argument("--check", action="store_true", help="ask the license server now")
    elif verb == "activate":
        # Or argparse would print the key in its complaint.
        parser.add_argument("refused", nargs="*", help=argparse.SUPPRESS)


def _add_update(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.update)
    parser.add_argument("--check", action="store_true", help="only say whether there is one")


def _declared_at(operation: Operation[..., Any]) -> tuple[str, int]:
    return operation.function.__module__, operation.function.__code__.co_firstlineno


def every_command() -> Iterator[CliCommand]:
    yield from (CliCommand(*group) for group in (_GROUPS | server_arguments.GROUPS).items())
    about = "Make this project ready for a night: a board, an agent, checks, and a rehearsal."
    yield CliCommand("setup", about, _add_setup)
    yield CliCommand("init", "Make a board in this folder.", _add_init)
    # The table's own order is that of the imports, which differs from one program to the next.
    for operation in sorted((one for one in OPERATIONS.values() if one.commands), key=_declared_at):
        aliases = [words.split()[-1] for words in operation.commands[1:]]
        yield CliCommand(operation.commands[0], operation.help, partial(_add_operation, operation), aliases)
    yield from (CliCommand(words, text, partial(_add_work, words)) for words, text in _WORK.items())
    hook = "Run the base's pre-commit hook on this checkout's changes, as the check of that name does."
    yield CliCommand("checks hook", hook, lambda parser: parser.set_defaults(run=commands.run_hook))
    sources = "Add cards from Backlog.md, CSV, GitHub issues, a text or another board's journal."
    yield CliCommand("import", sources, _add_import)
    yield CliCommand("commit", "Commit the board's files to git, and nothing else.", _add_commit)
    yield CliCommand(
        "merge-card", "Merge a card's versions by field, as git's merge driver.", _add_merge_card
    )
    yield CliCommand("loop run", "Work the board until nothing is left. Ctrl+C stops.", _add_run)
    yield CliCommand("loop brief", "Show what a run left for you.", _add_brief)
    yield CliCommand("loop stop", "Stop this board's loop, wherever it was started.", _add_stop)
    yield from (
        CliCommand(f"config {verb}", text, partial(_add_config, verb)) for verb, text in _CONFIG.items()
    )
    yield CliCommand(
        "license", "Show whether Pro is on, or enter a license key.", partial(_add_license, "status")
    )
    yield from (
        CliCommand(f"license {verb}", text, partial(_add_license, verb)) for verb, text in _LICENSE.items()
    )
    for verb, text in link_arguments.VERBS.items():
        yield CliCommand(f"link {verb}", text, partial(link_arguments.fill, verb))
    for verb, text in server_arguments.VERBS.items():
        yield CliCommand(verb, text, partial(server_arguments.fill, verb))
    yield CliCommand("update", "Download a newer release, or say how to upgrade.", _add_update)
    serve = "Serve the board's tools to an agent, over standard input and output."
    yield CliCommand("mcp", serve, lambda parser: parser.set_defaults(run=commands.serve_mcp))


def _place(command: CliCommand) -> tuple[int, int, bool]:
    """A group comes after the commands beside it, and before those under it."""
    first, *rest = command.words.split()
    return _FIRST_WORDS.index(first), len(rest), not command.fill


def _parsed(argv: Sequence[str], commands: Iterable[CliCommand]) -> argparse.Namespace:
    shared: dict[str, Any] = {"parents": [_everywhere()], "allow_abbrev": False}
    about = "A kanban board of Markdown files, which people and coding agents share."
    parsers = {"": _Parser(prog="kanban", description=about, epilog=_EPILOG, **shared)}
    under: dict[str, Any] = {}
    for command in sorted(commands, key=_place):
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
        if command.fill and command.is_named_in(argv):
            command.fill(parser)
    return parsers[""].parse_args(
        argv,
        argparse.Namespace(json=False, no_color=False, board=None, session=None, server=None, project=None),
    )


def parse(argv: Sequence[str]) -> argparse.Namespace:
    # Agents call this constantly, and only help and complaints need the commands that it does not name.
    if not any(re.fullmatch(r"--help|-j*h.*", word) for word in argv):
        with suppress(UsageError):
            options = _parsed(argv, (one for one in every_command() if one.is_named_in(argv)))
            if hasattr(options, "run"):
                return options
    return _parsed(argv, every_command())
