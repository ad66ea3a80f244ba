"""`kanban` in a sandbox, where the board is read-only. It passes the command on to the relay."""

import base64
import json
import os
import socket
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kanban_desktop.cli import attaching, board_lookup
from kanban_desktop.cli.operation_commands import body_from_file
from kanban_desktop.model.errors import BoardError, BusyError, UsageError
from kanban_desktop.ops import attachments, file_to_attach
from kanban_desktop.sandbox import relay_protocol

_CHUNK_BYTES = 64 * 1024


def is_for_the_relay(options: Namespace) -> bool:
    """A project's tests may run `kanban` on boards of their own, and a hook is the project's code."""
    board = os.fsdecode(Path(relay_protocol.FOLDER, relay_protocol.BOARD_NAME).read_bytes())
    if options.command.words == "checks hook":
        return False
    folder = board_lookup.nearest_folder(options)
    # The board's folder passes for a project where the sandbox hides the workspace file that names it.
    return Path(board) in (folder.root, folder.project)


def _file_for_tool(path: str) -> dict[str, str]:
    try:
        return {"content": base64.b64encode(file_to_attach.read(path).content).decode()}
    except BoardError as error:
        return {"error": str(error)}


def _with_file(line: bytes) -> bytes:
    """A message to the MCP server. If it names a file to attach, that goes along."""
    with suppress(ValueError, RecursionError):
        match message := json.loads(line):
            case {"params": {"name": relay_protocol.ATTACH_TOOL, "arguments": {"path": str(path)}}}:
                message["params"]["arguments"][relay_protocol.FILE_ARGUMENT] = _file_for_tool(path)
                return f"{json.dumps(message)}\n".encode()
    return line


def _pass_on_input(connection: socket.socket) -> None:
    # Not `sys.stdin`, whose lock this thread would still hold when Python exits.
    with suppress(OSError), open(0, "rb", closefd=False) as lines:
        for line in lines:
            connection.sendall(_with_file(line))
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


def _files_for_command(options: Namespace) -> list[dict[str, str]]:
    files = attaching.files_named(options)
    if sum(len(one.content) for one in files) > relay_protocol.MOST_FILE_BYTES:
        raise UsageError("From a sandbox, one command attaches at most 50 MB. Attach fewer files at once.")
    return [{"name": one.name, "content": base64.b64encode(one.content).decode()} for one in files]


def run(argv: Sequence[str], options: Namespace) -> int:
    # A file is read here, with no more than the agent's own rights.
    request: dict[str, Any] = {"argv": list(argv)}
    if "body_file" in options:
        request |= body_from_file(options)
    if options.command.operation is attachments.attach:
        request["files"] = _files_for_command(options)
    try:
        with relay_protocol.new_socket() as connection:
            connection.connect(os.path.join(relay_protocol.FOLDER, relay_protocol.SOCKET_NAME))
            connection.sendall(f"{json.dumps(request)}\n".encode())
            return _carry_streams(connection) if options.command.words == "mcp" else _print_answer(connection)
    except (OSError, ValueError) as error:
        raise BusyError(f"The way from the sandbox to the board gave no answer: {error}.") from error
