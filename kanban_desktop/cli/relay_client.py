"""`kanban` in a sandbox, where the board is read-only. It passes the command on to the relay."""

import json
import os
import socket
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kanban_desktop.cli import board_lookup
from kanban_desktop.cli.operation_commands import body_from_file
from kanban_desktop.model.errors import BusyError
from kanban_desktop.sandbox import relay_protocol

_CHUNK_BYTES = 64 * 1024


def is_for_the_relay(options: Namespace) -> bool:
    """A project's tests may run `kanban` on boards of their own, and a hook is the project's code."""
    board = os.fsdecode(Path(relay_protocol.FOLDER, relay_protocol.BOARD_NAME).read_bytes())
    return options.command.words != "checks hook" and board_lookup.nearest_folder(options).root == Path(board)


def _pass_on_input(connection: socket.socket) -> None:
    with suppress(OSError):
        while chunk := os.read(0, _CHUNK_BYTES):
            connection.sendall(chunk)
        connection.shutdown(socket.SHUT_WR)


def _carry_streams(connection: socket.socket) -> int:
    threading.Thread(target=_pass_on_input, args=(connection,), daemon=True).start()
    while chunk := connection.recv(_CHUNK_BYTES):
        sys.stdout.buffer.write(chunk)
        sys.stdout.buffer.flush()
    return 0


def _print_answer(connection: socket.socket) -> int:
    with connection.makefile("rb") as stream:
        answer = json.load(stream)
    sys.stdout.write(answer["out"])
    sys.stderr.write(answer["err"])
    return int(answer["code"])


def run(argv: Sequence[str], options: Namespace) -> int:
    # A file is read here, with no more than the agent's own rights.
    request = {"argv": list(argv), **(body_from_file(options) if "body_file" in options else {})}
    try:
        with relay_protocol.new_socket() as connection:
            connection.connect(os.path.join(relay_protocol.FOLDER, relay_protocol.SOCKET_NAME))
            connection.sendall(f"{json.dumps(request)}\n".encode())
            return _carry_streams(connection) if options.command.words == "mcp" else _print_answer(connection)
    except (OSError, ValueError) as error:
        raise BusyError(f"The way from the sandbox to the board gave no answer: {error}.") from error
