"""The command line's grammar. Card commands come from the table of operations."""

import argparse
import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn, get_args, get_origin

from kanban_desktop import __version__
from kanban_desktop.cli import commands
from kanban_desktop.model.errors import UsageError
from kanban_desktop.ops import cards, notes, queries  # noqa: F401 - importing fills the table
from kanban_desktop.ops.table import OPERATIONS, Help, Operation

_GROUPS = {
    "task": "work with cards",
    "loop": "run the AI loop",
    "checks": "run and read the project's checks",
    "worktree": "list and tidy the cards' worktrees",
    "config": "show and change settings",
}

_WORK = {
    "task revert": "Take a landed card's work off its base branch, with a new commit.",
    "task rewind": "Put a card's branch back to a commit from its timeline.",
    "task discard": "Give up a card's work. A snapshot keeps it.",
    "checks run": "Run a card's checks again.",
    "checks show": "Show the receipt of a card's last checks.",
    "checks propose": "Propose a check profile from the project's files.",
    "worktree list": "List the cards' worktrees, with their sizes.",
    "worktree clean": "Remove the worktrees whose work has landed.",
    "worktree repair": "Make a card's worktree again if it is gone, and print its folder.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def defaults() -> argparse.Namespace:
    return argparse.Namespace(json=False, no_color=False, board=None)


def _everywhere() -> argparse.ArgumentParser:
    """Flags that count before or after the verb. With a default, the verb's parser would undo the first."""
    shared = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("-j", "--json", action="store_true", help="print JSON")
    shared.add_argument("--no-color", action="store_true", help="print plain text")
    shared.add_argument(
        "--board", metavar="DIR", help="the project; else KANBAN_BOARD, else from here upward"
    )
    shared.add_argument("-V", "--version", action="version", version=f"kanban {__version__}")
    return shared


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _add_parameter(parser: argparse.ArgumentParser, name: str, annotation: Any) -> None:
    kind, described = get_args(annotation)[:2]
    kinds = {get_origin(part) or part for part in (kind, *get_args(kind))}
    if not described.flags:
        parser.add_argument(name, metavar=name.upper(), help=described.text)
        return
    how: dict[str, Any] = {"metavar": described.flags[-1].strip("-").upper()}
    if bool in kinds:
        how = {"action": "store_true"}
    elif Sequence in kinds:
        how |= {"action": "extend", "type": _split} if described.commas else {"action": "append"}
    elif int in kinds:
        how["type"] = int
    parser.add_argument(*described.flags, dest=name, default=argparse.SUPPRESS, help=described.text, **how)


def _add_trust(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--trust", action="store_true", help="approve the checks and setup that the board names"
    )


def _add_operation(parser: argparse.ArgumentParser, operation: Operation[..., Any]) -> None:
    names = []
    for name, parameter in inspect.signature(operation.function).parameters.items():
        if any(isinstance(part, Help) for part in get_args(parameter.annotation)):
            _add_parameter(parser, name, parameter.annotation)
            names.append(name)
    parser.set_defaults(run=commands.call, operation=operation, parameters=names)
    if operation is cards.accept:
        _add_trust(parser)
    if operation is queries.show:
        parser.add_argument("--timeline", action="store_true", help="add its events")
        parser.add_argument("--tail", type=int, metavar="N", help="add its last N events")
        parser.add_argument("--body", action="store_true", help=argparse.SUPPRESS)


def parser() -> argparse.ArgumentParser:
    shared = [_everywhere()]
    top = _Parser(
        prog="kanban", description="A kanban board of Markdown files.", parents=shared, allow_abbrev=False
    )
    verbs = top.add_subparsers(required=True, metavar="COMMAND")

    def command(under: Any, name: str, text: str) -> argparse.ArgumentParser:
        made: argparse.ArgumentParser = under.add_parser(
            name, help=text, description=text, parents=shared, allow_abbrev=False
        )
        return made

    command(verbs, "init", "make a board in this folder").set_defaults(run=commands.init)
    groups = {
        name: command(verbs, name, text).add_subparsers(required=True, metavar="COMMAND")
        for name, text in _GROUPS.items()
    }
    for operation in OPERATIONS.values():
        if operation.command:
            group, name = operation.command.split()
            _add_operation(command(groups[group], name, operation.help), operation)

    for words, text in _WORK.items():
        group, name = words.split()
        _add_work(command(groups[group], name, text), words)
    _add_loop(partial(command, groups["loop"]))
    _add_config(partial(command, groups["config"]))
    return top


def _add_work(parser: argparse.ArgumentParser, words: str) -> None:
    parser.set_defaults(run=commands.work, verb=words)
    if words not in ("checks propose", "worktree list", "worktree clean"):
        parser.add_argument("card", metavar="CARD", help="a card's id, or any unique ending of it")
    if words in ("checks run", "checks propose"):
        _add_trust(parser)
    elif words == "task rewind":
        parser.add_argument("commit", metavar="COMMIT", help="as `task show --timeline` names it")
        parser.add_argument("--retry", action="store_true", help="also give the card back to AI")
    elif words == "worktree repair":
        parser.add_argument(
            "--merge", action="store_true", help="merge the base branch in, to resolve a conflict"
        )


def _add_loop(command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    run = command("run", "Work the board until nothing is left. Ctrl+C stops.")
    agents = "copilot, codex, claude-code, cursor, a custom agent, orchestrator or chat"
    run.add_argument("--agent", metavar="NAME", help=agents)
    run.add_argument("--card", metavar="ID", help="assign this card to AI and work on it alone")
    run.add_argument("--max-dispatches", type=int, metavar="N", help="launch at most N agents; 0 is no cap")
    run.add_argument("--parallel", type=int, metavar="N", help="work on N cards at once, in worktrees")
    _add_trust(run)
    run.add_argument("--until", metavar="TIME", help="start no stage after this time of day, such as 07:00")
    run.add_argument("--dry-run", action="store_true", help="show the order, agents, models and caps")
    run.set_defaults(run=commands.run_loop)
    brief = command("brief", "Show what a run left for you.")
    brief.add_argument("number", nargs="?", type=int, default=1, metavar="N", help="1 is the latest run")
    brief.add_argument("--list", action="store_true", help="list the past runs")
    brief.set_defaults(run=commands.show_brief)


def _add_config(command: Callable[[str, str], argparse.ArgumentParser]) -> None:
    verbs = {
        name: command(name, text)
        for name, text in {
            "show": "Show the settings, and where each value comes from.",
            "set": "Set one setting.",
            "unset": "Remove one setting, so that it is inherited again.",
            "path": "Show where the settings files are.",
            "import": "Take MWNN Kanban's values from .vscode/settings.json into the board's settings.",
        }.items()
    }
    for name, verb in verbs.items():
        verb.set_defaults(run=commands.configure, verb=name)
    verbs["show"].add_argument("key", nargs="?", metavar="KEY", help="one setting, or the start of several")
    for name in ("set", "unset"):
        verbs[name].add_argument("key", metavar="KEY", help="such as stages.triage.codex.model")
        verbs[name].add_argument("--scope", choices=("user", "board"), default="user", help="user by default")
    verbs["set"].add_argument("value", metavar="VALUE", help="a list takes commas")
    verbs["import"].add_argument("--dry-run", action="store_true", help="only show what it would set")
