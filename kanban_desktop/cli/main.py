"""`kanban`: reads the arguments, runs one command, and turns a refusal into an exit code."""

import errno
import gc
import io
import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from kanban_desktop.model.errors import INTERNAL, BoardError
from kanban_desktop.model.text import printable
from kanban_desktop.sandbox import relay_protocol

# New objects. Python's own 700 has a list of 10,000 cards looked through again and again while it is read.
_BETWEEN_COLLECTIONS = 50_000


def _refuse(code: int, name: str, message: str, details: Mapping[str, object], *, as_json: bool) -> int:
    error = {"code": code, "name": name, "message": printable(message), "details": details}
    text = printable(f"kanban: {message} {details.get('hint', '')}").rstrip()
    print(json.dumps({"error": error}) if as_json else text, file=sys.stderr)
    return code


def _load() -> None:
    """What is imported stays for good, so collecting among it, now or at the exit, is wasted time."""
    gc.disable()
    import kanban_desktop.cli.arguments  # noqa: F401

    gc.freeze()
    gc.set_threshold(_BETWEEN_COLLECTIONS)
    gc.enable()


def _run(argv: Sequence[str]) -> int | None:
    from kanban_desktop.cli import arguments

    options = arguments.parse(argv)
    if os.path.exists(relay_protocol.FOLDER):
        from kanban_desktop.cli import relay_client

        if relay_client.is_for_the_relay(options):
            return relay_client.run(argv, options)
    code: int | None = options.run(options)
    return code


def _is_closed_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        # Windows says this of a closed pipe, and of much else. Only another write can tell.
        try:
            os.write(sys.stdout.fileno(), b"\n")
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def _perform(argv: Sequence[str], command: Callable[[], int | None]) -> int:
    as_json = "--json" in argv or "-j" in argv
    try:
        try:
            code = int(command() or 0)
        finally:
            sys.stdout.flush()
    except BoardError as error:
        return _refuse(error.code, error.name, str(error), error.details, as_json=as_json)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if _is_closed_pipe(error):
            # As with `| head`. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        import traceback

        if not as_json:
            traceback.print_exc()
        message = f"This is a fault in kanban: {error!r}"
        return _refuse(INTERNAL, "INTERNAL", message, {"traceback": traceback.format_exc()}, as_json=as_json)
    return code


def _exit_if_core(argv: Sequence[str], code: int) -> None:
    """They have closed all that they opened. Python's own exit would add a twentieth to their time."""
    from kanban_desktop.cli.core_commands import core_tables

    commands = (command for table in core_tables() for command in table if command.handler)
    if any(command.begins(argv) for command in commands):
        # There is none after `2>&-`.
        if sys.stderr:
            with suppress(OSError):
                sys.stderr.flush()
        os._exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    is_program = argv is None
    if argv is None:
        argv = sys.argv[1:]
        _load()
        if sys.platform == "win32" and isinstance(sys.stdin, io.TextIOWrapper):
            # Or a pipe would be read in the system's code page, though ours are written in UTF-8.
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if relay_protocol.CARD_VARIABLE in os.environ:
        from kanban_desktop.cli import relay_server

        return relay_server.serve(_perform)
    code = _perform(argv, lambda: _run(argv))
    if is_program:
        _exit_if_core(argv, code)
    return code
