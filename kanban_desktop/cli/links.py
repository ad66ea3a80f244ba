"""`kanban link`. A token is never an argument, which any user of the machine could read."""

import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

from kanban_desktop.cli import output
from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.link import Link
from kanban_desktop.links.syncing import SyncResult
from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import AuthError, BoardError, UsageError
from kanban_desktop.model.text import counted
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
            "Token: " if options.kind == links.PLANE else "Key, if the server needs one: "
        ), ""
    if options.kind == links.PLANE:
        raise AuthError(f"There is no token. Set {usual}, or use --token-stdin.")
    return "", ""


def _add(options: Namespace, board: Board) -> None:
    if board.actor.kind != "person":
        raise BoardError("Only a person can set up a link.")
    (token, variable), kind = _token(options), options.kind
    url = (
        options.url
        or (kind == links.OPENVIKING and os.environ.get("OPENVIKING_URL"))
        or links.USUAL_URLS[kind]
    )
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
    words, missing = syncing.add(
        board.folder, link, links.as_token(token), create_states=options.create_states
    )
    advice = f"Missing states: {', '.join(missing)}. Run this again with --create-states, or map them."
    values = syncing.standing_of(board, links.named(board.folder, link.name)) | {"missing_states": missing}
    output.emit(
        options,
        values,
        "\n".join([words, *[advice] * bool(missing), "`kanban link sync` brings in the tickets."]),
    )


def _told(one: dict[str, Any]) -> Iterator[str]:
    yield f"{one['name']}  {one['url']}  {counted(one['cards'], 'card', 'cards')}, {len(one['waiting']):,} waiting"
    yield from [f"  {one['problem']}"] * bool(one["problem"])
    yield from (f"  {short_id(card['task_id'])}: {', '.join(card['changes'])}" for card in one["waiting"])


def _list(options: Namespace, board: Board) -> None:
    found = [syncing.standing_of(board, link) for link in links.all_of(board.folder)]
    output.emit(
        options, found, "\n".join(line for one in found for line in _told(one)) or "This board has no link."
    )


def _remove(options: Namespace, board: Board) -> None:
    link = links.named(board.folder, options.name)
    if (waiting := syncing.standing_of(board, link)["waiting"]) and not options.force:
        raise BoardError(
            f"Changes to {counted(len(waiting), 'card', 'cards')} have not been sent. Sync first, or use --force."
        )
    count = syncing.remove(board, link)
    output.emit(
        options,
        {"name": link.name, "cards": count},
        f"Removed. Left as ordinary: {counted(count, 'card', 'cards')}.",
    )


def _report(options: Namespace, rounds: list[SyncResult]) -> int:
    actions = [{"link": one.link.name, **action._asdict()} for one in rounds for action in one.actions]
    if actions or options.json:
        lines = (
            "  ".join(filter(None, (one["what"], one["ticket"], short_id(one["card"]), one["detail"])))
            for one in actions
        )
        output.emit(options, actions, "\n".join(lines))
    for error in sorted(filter(None, (one.error for one in rounds)), key=lambda one: -one.code):
        raise error
    return BoardError.code * any(one["what"] == "failed" for one in actions)


def _chosen(options: Namespace, board: Board) -> list[Link]:
    if not (
        found := [links.named(board.folder, options.name)] if options.name else links.all_of(board.folder)
    ):
        raise BoardError("This board has no link. Make one with `kanban link add`.")
    return found


def _sync(options: Namespace, board: Board) -> int:
    return _report(
        options, [syncing.sync(board, link, dry_run=options.dry_run) for link in _chosen(options, board)]
    )


def _create(options: Namespace, board: Board) -> int:
    link, *others = _chosen(options, board)
    if others:
        raise UsageError("Say which link, with --name.")
    return _report(options, [syncing.create_ticket(board, link, options.card, options.where)])


def _related(options: Namespace, board: Board) -> None:
    found = syncing.related(board, board.call(queries.show, options.card).summary)
    output.emit(
        options,
        found,
        "\n".join(f"{one['key']}  {one['status']}  {one['title']}" for one in found) or "None.",
    )


VERBS: dict[str, Callable[[Namespace, Board], int | None]] = {
    "add": _add,
    "list": _list,
    "remove": _remove,
    "sync": _sync,
    "create": _create,
    "related": _related,
}
