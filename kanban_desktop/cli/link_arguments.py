"""The grammar of `kanban link`."""

import argparse

from kanban_desktop.cli import commands

VERBS = {
    "add": "Link this board to Plane or OpenViking, or give a link a new token or mapping.",
    "list": "List the links, and what waits to be sent.",
    "remove": "Remove a link. Its cards stay.",
    "sync": "Bring in the tickets, and send what waits.",
    "create": "Make a ticket from a card.",
    "related": "Find OpenViking's tasks that are like a card.",
}
_STATES = {
    "todo": ("--map-todo", "--map-backlog"),
    "doing": ("--map-in-progress",),
    "blocked": ("--map-blocked",),
    "review": ("--map-in-review",),
}


def _fill_add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("kind", choices=("plane", "openviking"))
    parser.add_argument("--url", help="the server; else Plane Cloud, or OpenViking on this computer")
    parser.add_argument("--name", help="the link's name; else its kind")
    parser.add_argument("--token-env", metavar="VAR", help="read the token from this variable each time")
    parser.add_argument("--token-stdin", action="store_true", help="read it now, and keep it in the keyring")
    plane, viking = parser.add_argument_group("Plane"), parser.add_argument_group("OpenViking")
    plane.add_argument("--workspace", default="", metavar="SLUG", help="the workspace")
    for status, flags in _STATES.items():
        plane.add_argument(
            *flags,
            dest=status,
            action="append",
            default=[],
            metavar="[PROJECT=]STATE",
            help="its state's name",
        )
    plane.add_argument(
        "--create-states", action="store_true", help="make Blocked and In Review where they lack"
    )
    plane.add_argument(
        "--no-queue-comments", action="store_true", help="tell no ticket its place in the queue"
    )
    viking.add_argument("--boards", default="", metavar="A,B", help="these boards; else all")
    viking.add_argument("--root", default="", metavar="URI", help="instead of the probed root")


def fill(verb: str, parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(run=commands.keep_links, verb=verb)
    if verb == "add":
        _fill_add(parser)
    elif verb == "remove":
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--force", action="store_true", help="even with changes that have not been sent")
    elif verb == "sync":
        parser.add_argument("name", nargs="?", metavar="NAME", help="one link; else all")
        parser.add_argument("--dry-run", action="store_true", help="only say what it would do")
    elif verb != "list":
        parser.add_argument("card", metavar="CARD", help="a card's id, or any unique ending of it")
    if verb == "create":
        parser.add_argument("--name", help="the link, if there are several")
        parser.add_argument(
            "--in", dest="where", default="", metavar="PLACE", help="the project's identifier, or the board"
        )
