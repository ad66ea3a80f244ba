"""What each command does with its options."""

import os
import sys
import threading
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kanban_desktop.api import calls, identity, protocol
from kanban_desktop.api.identity import Caller
from kanban_desktop.cli import output
from kanban_desktop.cli.signals import on_signals
from kanban_desktop.model.address import Address
from kanban_desktop.model.clock import duration
from kanban_desktop.model.errors import (
    BoardError,
    MissingCardError,
    NoBoardError,
    UnreadableError,
    UsageError,
)
from kanban_desktop.model.text import one_line, printable
from kanban_desktop.ops import cards, plans, queries, sessions, task_json, transitions
from kanban_desktop.ops.board import Board, now_ms
from kanban_desktop.ops.history import doctor
from kanban_desktop.remote import connections
from kanban_desktop.remote.opening import open_at
from kanban_desktop.settings import declared, files
from kanban_desktop.store.folder import BoardFolder


def _named_folder(options: Namespace) -> BoardFolder | None:
    named = options.board or os.environ.get("KANBAN_BOARD")
    if not named:
        return None
    folder = BoardFolder.at(Path(named))
    # With the board named, a command works even from a folder that has been deleted.
    with suppress(FileNotFoundError):
        return folder.seen_from(Path.cwd())
    return folder


def _here(options: Namespace) -> BoardFolder:
    """Even if it has no board."""
    with suppress(NoBoardError):
        return _named_folder(options) or BoardFolder.find(Path.cwd())
    return BoardFolder.at(Path.cwd())


def _address(options: Namespace, folder: BoardFolder | None) -> Address | None:
    return connections.address_of(folder, options.server, options.project)


def _folder(options: Namespace) -> BoardFolder:
    if not connections.given(options.server, None)[0]:
        return _named_folder(options) or BoardFolder.find(Path.cwd())
    folder = _here(options)
    if not (folder.exists() or _named_folder(options) or (folder.project / ".git").exists()):
        address = _address(options, None)
        assert address, "a server was given"
        folder = connections.stand_in(address)
    connections.mark(folder)
    return folder


def _caller(options: Namespace, folder: BoardFolder) -> Caller:
    if not folder.exists():
        raise NoBoardError(f"There is no board in {folder.project}. Make one with `kanban init`.")
    folder.refuse_links()
    return identity.caller_in(folder, options.session, os.environ, now_ms(), _address(options, folder))


def _opened(options: Namespace, *, live: bool = False) -> "closing[Board]":
    folder = _folder(options)
    return closing(open_at(folder, _address(options, folder), _caller(options, folder).actor, live=live))


def init(options: Namespace) -> None:
    folder = _named_folder(options) or BoardFolder.at(Path.cwd())
    if address := _address(options, folder):
        raise BoardError(
            f"{folder.project} works on {address.project} at {address.server}, and would not use a board of "
            "its own. First run `kanban remote disconnect`, or unset KANBAN_SERVER."
        )
    spans = {declared.LEASE_MINUTES: options.ttl, declared.GRACE_MINUTES: options.grace}
    given = {setting: duration(text) / 60_000 for setting, text in spans.items() if text is not None}
    values = {files.key_of(setting): value for setting, value in given.items()} | (
        {files.key_of(declared.PROJECT_NAME): one_line(options.name)} if options.name else {}
    )
    values = {key: files.checked(key, value, files.BOARD) for key, value in values.items()}
    if not (is_kept := options.force and folder.columns.exists()):
        folder.create()
    if values:
        from kanban_desktop.settings import editing

        editing.change(folder.settings, values)
    words = (
        f"Kept the board in {folder.root}, with its cards" if is_kept else f"Made a board in {folder.root}"
    )
    output.emit(options, {"board": str(folder.root), "project": task_json.project_name(folder)}, words)


def set_up(options: Namespace) -> int:
    from kanban_desktop.cli import setup
    from kanban_desktop.loop import project_setup

    if connections.given(options.server, None)[0]:
        folder = _folder(options)
    else:
        folder = _named_folder(options) or project_setup.folder_for(Path.cwd())
    if not folder.project.is_dir():
        raise UsageError(f"There is no folder {folder.project}.")

    def opened() -> "closing[Board]":
        return closing(open_at(folder, _address(options, folder), _caller(options, folder).actor))

    return setup.run(options, folder, opened)


def _plan_in(file: str) -> str:
    try:
        with open(0 if file == "-" else file, encoding="utf-8-sig", closefd=file != "-") as opened:
            return opened.read(plans.MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text; save it again as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from error


def _arguments(options: Namespace) -> dict[str, Any]:
    parameters = options.operation.parameters
    given = {name: getattr(options, name) for name in parameters if hasattr(options, name)}
    if file := getattr(options, "body_file", None):
        if "body" in given:
            options.refuse("give --body or --body-file, not both")
        given["body"] = _plan_in(file)
    if missing := [
        one.help.flags[-1] for name, one in parameters.items() if one.is_required and name not in given
    ]:
        options.refuse(f"the following arguments are required: {', '.join(missing)}")
    if options.operation is sessions.start:
        given["origin"] = identity.origin_in(os.environ)
    return given


def _base_to_land_on(board: Board, arguments: dict[str, Any]) -> str:
    """Of a card that is about to be moved. Raises if the person's git is in the way."""
    base = ""
    with suppress(MissingCardError, UnreadableError):
        found = board.call(queries.show, arguments["card"])
        if found.columns.named(arguments.get("column", "done")).role != "done":
            return ""
        base = found.card.lands_on
    from kanban_desktop.workspace import git_in_progress

    git_in_progress.refuse_to_accept(board.folder.project, [base])
    return base


def _landing_in(found: queries.CardDetail) -> dict[str, Any] | None:
    last = next((one for one in reversed(found.events) if one.type in ("accepted", "landed")), None)
    if not last or last.type != "landed":
        return None
    return {"base": last.data.get("base"), "commit": last.data.get("landed"), "text": last.data.get("text")}


def call(options: Namespace) -> int:
    operation, arguments, folder = options.operation, _arguments(options), _folder(options)
    caller, stop = _caller(options, folder), threading.Event()
    with closing(open_at(folder, _address(options, folder), caller.actor)) as board:
        if getattr(options, "trust", False):
            from kanban_desktop.cli.work_commands import settle_trust

            settle_trust(options, board)
        base = ""
        if operation in (cards.accept, cards.move, transitions.done):
            on_signals(stop.set)
            base = _base_to_land_on(board, arguments)
        answer = calls.perform(board, caller, operation, arguments, stop, records=options.json)
        if landing := _landing_in(answer.result) if base else None:
            answer.data["landing"] = landing
        output.answer(options, answer)
        if landing and not options.json:
            print(printable(f"Landed. {landing['text']}"))
    is_sound = operation not in (doctor.doctor, protocol.install) or answer.data["ok"]
    return 0 if is_sound else BoardError.code


def run_hook(_options: Namespace) -> int:
    from kanban_desktop.workspace import hooks

    code, said = hooks.run_pre_commit(Path.cwd())
    sys.stdout.write(printable(said))
    return code


def serve_mcp(options: Namespace) -> None:
    from kanban_desktop.mcp_server.server import serve

    def open_board() -> Board:
        return open_at(folder := _folder(options), _address(options, folder))

    serve(open_board, options.session)


def run_loop(options: Namespace) -> int:
    # Imported here: agents call the card commands constantly, and those need none of it.
    from kanban_desktop.cli import loop_run

    with _opened(options, live=True) as board:
        return loop_run.run(options, board)


def stop_loop(options: Namespace) -> None:
    from kanban_desktop.loop import recovery

    recovery.ask_to_stop(_folder(options))
    output.emit(options, {"stopping": True}, "The loop is stopping. Each of its cards gets a handoff.")


def keep_links(options: Namespace) -> int | None:
    from kanban_desktop.cli.links import VERBS

    with _opened(options) as board:
        return VERBS[options.verb](options, board)


def use_server(options: Namespace) -> None:
    if options.verb == "serve":
        from kanban_desktop.cli import serve

        serve.run(options)
    else:
        from kanban_desktop.cli import remote

        (remote.admin if options.verb.startswith("admin") else remote.remote)(options, _here(options))


def keep_license(options: Namespace) -> None:
    from kanban_desktop.cli.license import run

    run(options)


def update(options: Namespace) -> None:
    from kanban_desktop.cli.update import run

    run(options)


def work(options: Namespace) -> int | None:
    from kanban_desktop.cli import work_commands

    with _opened(options) as board:
        return work_commands.run(options, board)


def import_from(options: Namespace) -> None:
    from kanban_desktop.cli import importing

    folder = _folder(options)
    caller = _caller(options, folder)
    with closing(open_at(folder, _address(options, folder), caller.actor)) as board:
        importing.run(options, board, caller)


def show_brief(options: Namespace) -> None:
    from kanban_desktop.cli import loop_run

    loop_run.brief(options, _folder(options))


def configure(options: Namespace) -> None:
    from kanban_desktop.cli import config

    folder = None
    with suppress(NoBoardError):
        folder = _folder(options)
    config.VERBS[options.verb](options, folder if folder and folder.exists() else None)
