"""`kanban` outside a sandbox, answering one connection of its relay. Nothing that arrives is trusted."""

import base64
import io
import json
import os
import socket
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from typing import Any

from kanban_desktop.api import relay_rules
from kanban_desktop.cli import arguments
from kanban_desktop.ops import attachments
from kanban_desktop.ops.file_to_attach import FileToAttach
from kanban_desktop.sandbox import relay_protocol

# Files come in base64, which takes four bytes for three.
_LONGEST_REQUEST = relay_protocol.MOST_FILE_BYTES * 3 // 2
_WITHOUT_AN_OPERATION = ("checks show",)
Perform = Callable[[Sequence[str], Callable[[], int | None]], int]


def _read_request() -> dict[str, Any]:
    """Not a byte further, since the rest is the MCP server's."""
    line = bytearray()
    with socket.socket(fileno=os.dup(0)) as connection:
        while not line.endswith(b"\n") and len(line) < _LONGEST_REQUEST:
            if not (waiting := connection.recv(64 * 1024, socket.MSG_PEEK)):
                break
            line += connection.recv(waiting.find(b"\n") + 1 or len(waiting))
    return dict(json.loads(line))


def _options(argv: Sequence[str], body: object) -> Namespace:
    options = arguments.parse(argv)
    # The variables of this process say which board it is, and who acts.
    options.board = options.session = options.server = options.project = None
    if "body_file" in options:
        options.body_file = None
        if isinstance(body, str):
            options.body = body
    return options


def _files_in(request: Mapping[str, Any]) -> list[FileToAttach]:
    with suppress(KeyError, TypeError, ValueError):
        if files := [
            FileToAttach(str(one["name"]), base64.b64decode(one["content"])) for one in request["files"]
        ]:
            return files
    raise relay_rules.refusal("Having a file read outside it")


def _run_command(argv: Sequence[str], request: Mapping[str, Any]) -> int | None:
    options = _options(argv, request.get("body"))
    operation = options.command.operation
    if operation is attachments.download:
        # It only reads the board, but it would write its copy outside the sandbox.
        raise relay_rules.refusal("Saving a file outside it", "Your card's files are in $KANBAN_ATTACHMENTS.")
    if operation is attachments.attach:
        options.relayed_files = _files_in(request)
    if operation:
        relay_rules.refuse_unless_relayed(operation)
    elif options.command.words not in _WITHOUT_AN_OPERATION:
        raise relay_rules.refusal(f"`kanban {options.command.words}`")
    code: int | None = options.run(options)
    return code


def serve(perform: Perform) -> int:
    """`perform` runs a command, and turns its refusal into an exit code."""
    request = _read_request()
    argv = list(map(str, request["argv"]))
    if "mcp" in argv and (options := _options(argv, None)).command.words == "mcp":
        return perform(argv, partial(options.run, options))
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = perform(argv, partial(_run_command, argv, request))
    json.dump({"code": code, "out": out.getvalue(), "err": err.getvalue()}, sys.stdout)
    return 0
