"""`kanban sandbox`."""

import os
from argparse import Namespace
from dataclasses import asdict

from kanban_desktop.agents.discovery import find_agents
from kanban_desktop.cli import board_lookup, output
from kanban_desktop.delivery import sandbox_refusals
from kanban_desktop.loop import sandbox_terms
from kanban_desktop.model import sandboxing
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.sandboxing import NETWORK, Opening, OpeningKind
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.sandbox import availability, openings
from kanban_desktop.settings import declared, files, value_kinds


@board_lookup.with_board
def show(options: Namespace, board: Board) -> None:
    settings, project = files.load(board.folder.settings), board.folder.project
    agents = [agent for agent in find_agents(settings).values() if agent.command]
    terms, problem = sandbox_terms.of_run(project, agents, settings), availability.problem()
    if not availability.is_on(settings):
        terms.append(problem or "`kanban setup --sandbox` turns it on.")
    values = {
        "mode": settings.get(declared.SANDBOX_MODE),
        "problem": problem or None,
        "allowed": list(map(asdict, openings.in_force(settings, project))),
    }
    output.emit(options, values, "\n".join(terms))


def _named(options: Namespace, board: Board) -> list[Opening]:
    if board.actor.kind != ActorKind.PERSON:
        raise BoardError("Only a person can change what the sandbox allows.")
    if not value_kinds.VARIABLES.accepts(options.variable):
        raise UsageError("--variable takes a variable's name, without its value.")
    if not all([*options.read, *options.write]):
        raise UsageError("--read and --write take a path.")
    paths = {OpeningKind.READ: options.read, OpeningKind.WRITE: options.write}
    return [
        *(Opening(kind, os.path.abspath(os.path.expanduser(path))) for kind in paths for path in paths[kind]),
        *(Opening(OpeningKind.VARIABLE, name) for name in options.variable),
        *([NETWORK] if options.network else []),
    ]


def _show_allowed(options: Namespace, board: Board) -> None:
    allowed = openings.of_project(board.folder.project)
    text = f"In this project the sandbox allows {sandboxing.listed(allowed) or 'nothing further'}."
    output.emit(options, list(map(asdict, allowed)), text)


@board_lookup.with_board
def allow(options: Namespace, board: Board) -> None:
    wanted = _named(options, board)
    if options.card:
        card_id = board.call(queries.show, options.card).card.id
        if not (refused := sandboxing.allowable(sandbox_refusals.of_card(board.folder, card_id))):
            raise BoardError("That card was refused nothing that can be allowed this way.")
        wanted += refused
    if not wanted:
        raise UsageError("Say what to allow: --card, --read, --write, --variable or --network.")
    openings.allow(board.folder.project, wanted)
    _show_allowed(options, board)


@board_lookup.with_board
def revoke(options: Namespace, board: Board) -> None:
    unwanted, allowed = _named(options, board), openings.of_project(board.folder.project)
    if not (unwanted or options.all):
        raise UsageError("Say what to take back: --all, --read, --write, --variable or --network.")
    if unknown := [one for one in unwanted if one not in allowed]:
        raise BoardError(f"This project's list does not have {sandboxing.listed(unknown)}.")
    openings.revoke(board.folder.project, allowed if options.all else unwanted)
    _show_allowed(options, board)
