"""What each command does with its options."""

import os
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from kanban_desktop.cli import output
from kanban_desktop.model.errors import NoBoardError
from kanban_desktop.model.events import Actor
from kanban_desktop.ops import cards, queries
from kanban_desktop.ops.board import LocalBoard, this_person
from kanban_desktop.ops.table import Change
from kanban_desktop.store import leases
from kanban_desktop.store.folder import BoardFolder


def _named_folder(options: Namespace) -> BoardFolder | None:
    named = options.board or os.environ.get("KANBAN_BOARD")
    return BoardFolder.at(Path(named)) if named else None


def _folder(options: Namespace) -> BoardFolder:
    return _named_folder(options) or BoardFolder.find(Path.cwd())


def _actor(folder: BoardFolder) -> Actor:
    """An agent that the loop launched finds its session in its environment."""
    if not (session := os.environ.get("KANBAN_SESSION")):
        return this_person()
    holders = (lease.holder for lease in leases.read_all(folder).values() if lease.session == session)
    return Actor("agent", next(holders, session), session)


def init(options: Namespace) -> None:
    folder = _named_folder(options) or BoardFolder.at(Path.cwd())
    folder.create()
    output.emit(options, {"board": str(folder.root)}, f"Made a board in {folder.root}")


def call(options: Namespace) -> None:
    folder = _folder(options)
    given = {name: getattr(options, name) for name in options.parameters if hasattr(options, name)}
    with closing(LocalBoard(folder.project, _actor(folder))) as board:
        if getattr(options, "trust", False):
            from kanban_desktop.cli.work_commands import settle_trust

            settle_trust(options, board)
        result = board.call(options.operation, **given)
        if isinstance(result, Change):
            found = board.call(queries.show, result.card.id)
            accepts = options.operation is cards.accept or any(
                one.type == "accepted" for one in result.events
            )
            if accepts and found.card.lands_on:
                from kanban_desktop.cli.work_commands import land

                land(board, found.card.id)
                found = board.call(queries.show, found.card.id)
            output.changed(options, found, folder)
        elif isinstance(result, queries.Detail):
            output.detail(options, result, folder)
        else:
            output.listing(options, result, folder)


def run_loop(options: Namespace) -> int:
    # Imported here: agents call the card commands constantly, and those need none of it.
    from kanban_desktop.cli import loop_run

    with closing(LocalBoard(_folder(options).project, _actor(_folder(options)), live=True)) as board:
        return loop_run.run(options, board)


def work(options: Namespace) -> int | None:
    from kanban_desktop.cli import work_commands

    folder = _folder(options)
    with closing(LocalBoard(folder.project, _actor(folder))) as board:
        return work_commands.run(options, board)


def show_brief(options: Namespace) -> None:
    from kanban_desktop.cli import loop_run

    loop_run.brief(options, _folder(options))


def configure(options: Namespace) -> None:
    from kanban_desktop.cli import config

    folder = None
    with suppress(NoBoardError):
        folder = _folder(options)
    config.VERBS[options.verb](options, folder if folder and folder.exists() else None)
