"""`kanban link`. A token is never an argument, which any user of the machine could read."""

import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from kanban_desktop.cli import output
from kanban_desktop.cli.board_lookup import with_board
from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.link import Link, LinkKind
from kanban_desktop.links.sync_engine import SyncActionKind
from kanban_desktop.links.syncing import SyncResult
from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import AuthError, BoardError, UsageError
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board


def _states(options: Namespace) -> dict[str, str]:
    given = (
        (status, *name.rpartition("=")) for status in links.USUAL_STATES for name in getattr(options, status)
    )
    return {
        f"{project.strip().upper()}:{status}".lstrip(":"): name.strip() for status, project, _, name in given
    }


def _token(options: Namespace) -> tuple[str, str]:
    """The token, and the variable that it came from."""
    usual = links.USUAL_VARIABLES[options.kind]
    if variable := options.token_env or (usual if os.environ.get(usual) and not options.token_stdin else ""):
        if not (token := os.environ.get(variable, "").strip()):
            raise AuthError(f"{variable} is not set.")
        return token, variable
    if options.token_stdin:
        return sys.stdin.read(4000), ""
    if sys.stdin.isatty():
        return getpass.getpass(
            "Token: " if options.kind == LinkKind.PLANE else "Key, if the server needs one: "
        ), ""
    if options.kind == LinkKind.PLANE:
        raise AuthError(f"There is no token. Set {usual}, or use --token-stdin.")
    return "", ""


@with_board
def add(options: Namespace, board: Board) -> None:
    if board.actor.kind != ActorKind.PERSON:
        raise BoardError("Only a person can set up a link.")
    (token, variable), kind = _token(options), LinkKind(options.kind)
    from_environment = os.environ.get("OPENVIKING_URL") if kind == LinkKind.OPENVIKING else None
    url = options.url or from_environment or links.USUAL_URLS[kind]
    boards = [name.strip() for name in options.boards.split(",") if name.strip()]
    link = Link(
        options.name or kind,
        kind,
        url,
        variable,
        False,
        options.workspace,
        _states(options),
        not options.no_queue_comments,
        boards,
        options.root,
    )
    outcome, missing = syncing.add(
        board.folder, link, links.as_token(token), create_states=options.create_states
    )
    lines = [outcome]
    if missing:
        names = ", ".join(missing)
        lines.append(f"Missing states: {names}. Run this again with --create-states, or map them.")
    lines.append("`kanban link sync` brings in the tickets.")
    values = syncing.standing_of(board, links.named(board.folder, link.name)) | {"missing_states": missing}
    output.emit(options, values, "\n".join(lines))


def _link_lines(link: dict[str, Any]) -> Iterator[str]:
    cards = counted(link["cards"], "card", "cards")
    yield f"{link['name']}  {link['url']}  {cards}, {len(link['waiting']):,} waiting"
    if link["problem"]:
        yield f"  {link['problem']}"
    yield from (f"  {short_id(card['task_id'])}: {', '.join(card['changes'])}" for card in link["waiting"])


@with_board
def list_links(options: Namespace, board: Board) -> None:
    found = [syncing.standing_of(board, link) for link in links.all_of(board.folder)]
    output.emit(
        options,
        found,
        "\n".join(line for one in found for line in _link_lines(one)) or "This board has no link.",
    )


@with_board
def remove(options: Namespace, board: Board) -> None:
    link = links.named(board.folder, options.name)
    if (waiting := syncing.standing_of(board, link)["waiting"]) and not options.force:
        cards = counted(len(waiting), "card", "cards")
        raise BoardError(f"Changes to {cards} have not been sent. Sync first, or use --force.")
    count = syncing.remove(board, link)
    output.emit(
        options,
        {"name": link.name, "cards": count},
        f"Removed. Left as ordinary: {counted(count, 'card', 'cards')}.",
    )


def _report(options: Namespace, results: list[SyncResult]) -> int:
    actions = [{"link": one.link.name, **action._asdict()} for one in results for action in one.actions]
    if actions or options.json:
        lines = (
            "  ".join(filter(None, (one["what"], one["ticket"], short_id(one["card"]), one["detail"])))
            for one in actions
        )
        output.emit(options, actions, "\n".join(lines))
    if errors := [result.error for result in results if result.error]:
        raise max(errors, key=lambda error: error.code)
    return BoardError.code if any(action["what"] == SyncActionKind.FAILED for action in actions) else 0


def _chosen(options: Namespace, board: Board) -> list[Link]:
    if not (
        found := [links.named(board.folder, options.name)] if options.name else links.all_of(board.folder)
    ):
        raise BoardError("This board has no link. Make one with `kanban link add`.")
    return found


@with_board
def sync(options: Namespace, board: Board) -> int:
    return _report(
        options, [syncing.sync(board, link, dry_run=options.dry_run) for link in _chosen(options, board)]
    )


@with_board
def create_ticket(options: Namespace, board: Board) -> int:
    link, *others = _chosen(options, board)
    if others:
        raise UsageError("Say which link, with --name.")
    return _report(options, [syncing.create_ticket(board, link, options.card, options.where)])


@with_board
def find_related(options: Namespace, board: Board) -> None:
    found = syncing.related(board, board.call(queries.show, options.card).summary)
    output.emit(
        options,
        found,
        "\n".join(f"{one['key']}  {one['status']}  {one['title']}" for one in found) or "None.",
    )
