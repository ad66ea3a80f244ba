"""`kanban link`. A token is never an argument, which any user of the machine could read."""

import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kanban_desktop.cli import link_arguments, output
from kanban_desktop.cli.board_lookup import with_board
from kanban_desktop.links import link as links
from kanban_desktop.links import syncing
from kanban_desktop.links.connectors import SPECS
from kanban_desktop.links.link import Link
from kanban_desktop.links.spec import SwitchOption
from kanban_desktop.links.sync_actions import SyncActionKind
from kanban_desktop.links.syncing import SyncResult
from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import AuthError, BoardError, UsageError
from kanban_desktop.model.text import counted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.store.folder import BoardFolder


def _from_variable(variable: str) -> tuple[str, str]:
    if not (token := os.environ.get(variable, "").strip()):
        raise AuthError(f"{variable} is not set.")
    return token, variable


def _token(options: Namespace, folder: BoardFolder, link: Link, *, prefers_own: bool) -> tuple[str, str]:
    """The token, and the variable that it came from. A link that is there keeps its own if given no other."""
    auth, has_own = link.spec.auth, link.has_token or bool(link.token_variable)
    if options.token_env:
        return _from_variable(options.token_env)
    if options.token_stdin:
        return sys.stdin.read(4000), ""
    if link.token_variable or (prefers_own and link.has_token):
        # One that is out of reach may still be replaced in the ways below.
        with suppress(BoardError):
            return links.token_of(folder, link), link.token_variable
    if os.environ.get(auth.variable):
        return _from_variable(auth.variable)
    if sys.stdin.isatty():
        prompt = "Token: " if auth.is_required else "Key, if the server needs one: "
        if typed := getpass.getpass("New token, or Enter to keep it: " if link.has_token else prompt):
            return typed, ""
    if auth.is_required and not has_own:
        raise AuthError(f"There is no token. Set {auth.variable}, or use --token-stdin.")
    return links.token_of(folder, link), link.token_variable


def _changed_switches(link: Link) -> list[SwitchOption]:
    switches = (field for field in link.spec.fields if isinstance(field, SwitchOption))
    return [switch for switch in switches if link.value_of(switch) != switch.default]


def _link_to_save(options: Namespace, folder: BoardFolder) -> tuple[Link, str]:
    """And its token. What the command does not name stays as the link has it."""
    link = links.new(SPECS[options.kind], options.name)
    old = next((one for one in links.all_of(folder) if (one.name, one.kind) == (link.name, link.kind)), None)
    link = old or link
    values = link_arguments.given_values(options, link)
    fixed = {field.key for field in link.spec.fixed_fields}
    changes_a_choice = bool(old and values.keys() - fixed)
    token, variable = _token(options, folder, link, prefers_own=changes_a_choice)
    # Scripts undo a switch by repeating the whole command without it, so that much goes back to its default.
    is_bare_repeat = values.keys() == fixed and (options.url or fixed) and not options.token_stdin
    if old and is_bare_repeat and variable == old.token_variable and _is_unchanged(token, folder, old):
        for switch in _changed_switches(old):
            values[switch.key] = switch.default
            output.warn(f"{switch.flags[0]} is {'on' if switch.default else 'off'} again, as at first.")
    link = replace(link, url=options.url or link.url, token_variable=variable)
    return link.with_values(values), links.as_token(token)


def _is_unchanged(token: str, folder: BoardFolder, link: Link) -> bool:
    with suppress(BoardError):
        return token == links.token_of(folder, link)
    return False


@with_board
def add(options: Namespace, board: Board) -> None:
    if board.actor.kind != ActorKind.PERSON:
        raise BoardError("Only a person can set up a link.")
    spec = SPECS[options.kind]
    for flag in link_arguments.foreign_flags(options, spec):
        output.warn(f"{spec.label} has no use for {flag}, which is ignored.")
    link, token = _link_to_save(options, board.folder)
    outcome, missing = syncing.add(
        board.folder, link, token, prepare=link_arguments.asks_to_prepare(options, spec)
    )
    lines = [outcome]
    if missing and (preparation := spec.abilities.preparation):
        lines.append(f"{preparation.missing(', '.join(missing))} {preparation.command_advice}")
    lines.append("`kanban link sync` brings in the tickets.")
    values = syncing.standing_of(board, links.named(board.folder, link.name)) | {"missing_states": missing}
    output.emit(options, values, "\n".join(lines))


def _link_lines(link: dict[str, Any]) -> Iterator[str]:
    cards = counted(link["cards"], "card", "cards")
    yield f"{link['name']}  {link['url']}  {cards}, {len(link['waiting']):,} waiting"
    if link["problem"]:
        yield f"  {link['problem']}"
    for card in map(short_id, link["unlanded"]):
        yield f"  {card}: its ticket is done, but its work has not landed. Run `kanban task accept {card}`."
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
    for missing in filter(None, (result.missing_states for result in results)):
        output.warn(str(missing))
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
