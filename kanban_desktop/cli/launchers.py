"""The commands that only start or stop something else. Each imports that, and none of the others'."""

import sys
from argparse import Namespace
from pathlib import Path

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.model.text import printable
from kanban_desktop.ops.board import Board
from kanban_desktop.remote.open_board import open_at


def run_hook(_options: Namespace) -> int:
    from kanban_desktop.workspace import commit_hooks

    code, printed = commit_hooks.run_pre_commit(Path.cwd())
    sys.stdout.write(printable(printed))
    return code


def serve_mcp(options: Namespace) -> None:
    from kanban_desktop.mcp_server.server import serve

    def open_board() -> Board:
        folder = board_lookup.board_folder(options)
        return open_at(folder, board_lookup.address_of(options, folder))

    serve(open_board, options.session)


def run_loop(options: Namespace) -> int:
    from kanban_desktop.cli import loop_run

    with board_lookup.board_and_caller(options, live=True) as (board, _):
        return loop_run.run(options, board)


def show_brief(options: Namespace) -> None:
    from kanban_desktop.cli import loop_run

    loop_run.brief(options, board_lookup.board_folder(options))


def stop_loop(options: Namespace) -> None:
    from kanban_desktop.loop import recovery

    recovery.ask_to_stop(board_lookup.board_folder(options))
    output.emit(options, {"stopping": True}, "The loop is stopping. Each of its cards gets a handoff.")
