"""Who is calling: a person, an agent with a session, or one that the loop launched."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import NamedTuple

from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.model.events import Actor, id_from
from kanban_desktop.model.session import Life, Process, Session
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.ops.board import this_person
from kanban_desktop.ops.sessions import Origin
from kanban_desktop.store import leases, processes, sessions
from kanban_desktop.store.folder import BoardFolder

# variable -> (the harness, its program), in the order in which they count.
_HARNESSES = {
    "PI_SESSION_ID": ("pi", "pi"),
    "PI_SESSION_FILE": ("pi", "omp"),
    "CLAUDE_CODE_SESSION_ID": ("Claude Code", "claude"),
    "GROK_SESSION_ID": ("Grok", "grok"),
    "CODEX_SESSION_ID": ("Codex", "codex"),
    "DSH_SESSION_ID": ("DeepSeek Harness", "dsh"),
    "COPILOT_AGENT_SESSION_ID": ("Copilot", "copilot"),
    "CURSOR_CONVERSATION_ID": ("Cursor", "cursor-agent"),
}
# These name a login, a terminal or a request.
_NO_HARNESS = ("XDG_", "TERM_", "ITERM_", "SHELL_", "OTEL_", "ANTHROPIC_", "SERVER_ECHOED_", "INVALID_")
_WRITTEN_EVERY_MS = 60_000


class Key(NamedTuple):
    text: str = ""
    # Empty if the variable may as well be a person's.
    harness: str = ""
    program: str = ""


class Caller(NamedTuple):
    actor: Actor
    session: Session | None = None
    # Its session is that of every process with no key, so this may be someone else looking.
    is_assumed: bool = False


def key_in(environment: Mapping[str, str]) -> Key:
    given = {name: value.strip() for name, value in environment.items() if value.strip()}
    known = next(((name, *found) for name, found in _HARNESSES.items() if name in given), None)
    if own := given.get("KANBAN_SESSION_KEY"):
        return Key(own, *(known[1:] if known else (own, "")))
    if known:
        name, harness, program = known
        return Key(f"{program}-{PureWindowsPath(given[name]).name}", harness, program)
    others = sorted(
        name for name in given if name.endswith("_SESSION_ID") and not name.startswith(_NO_HARNESS)
    )
    return next((Key(f"{name.removesuffix('_SESSION_ID').lower()}-{given[name]}") for name in others), Key())


def _terminal() -> str:
    if sys.platform != "win32":
        with suppress(OSError):
            return os.ttyname(0)
    return ""


def _processes_of(key: Key, environment: Mapping[str, str]) -> tuple[Process, ...]:
    told = environment.get("CLAUDE_PID", "") * (key.program == "claude")
    found = processes.with_pid(int(told)) if told.isdecimal() else None
    found = found or (processes.ancestor_named(key.program) if key.program else None)
    return (found,) if found else ()


def origin_in(environment: Mapping[str, str]) -> Origin:
    key = key_in(environment)
    return Origin(key.text, key.harness, os.getcwd(), _terminal(), _processes_of(key, environment))


def _restarted(folder: BoardFolder, session: Session, environment: Mapping[str, str]) -> Session:
    """A session that speaks after its process has ended lives on in another."""
    if processes.life_of(session.processes) is Life.GONE:
        session = replace(session, processes=_processes_of(key_in(environment), environment))
        sessions.write(folder, session)
    return session


def named(folder: BoardFolder, session_id: str, *, must_exist: bool = True) -> Caller:
    if session := sessions.read(folder, session_id):
        session = _restarted(folder, session, os.environ)
        return Caller(session.actor, session)
    holder = next((one.holder for one in leases.read_all(folder).values() if one.session == session_id), "")
    if not holder and must_exist:
        hint = "Start one with `kanban session start`."
        raise BoardError(f"There is no session {quoted(session_id)}.", reason="session_not_found", hint=hint)
    if not sessions.is_id(session_id):
        raise UsageError(f"{quoted(session_id)} is not a session's id.", reason="session_not_found")
    return Caller(Actor("agent", holder or session_id, session_id))


def _forget_cleared(folder: BoardFolder, new: Session) -> None:
    """After `/clear`, Claude Code's process lives on with a new session, and the old one will never speak."""
    for old in sessions.read_all(folder):
        if old.id != new.id and new.processes and old.processes == new.processes:
            sessions.write(folder, replace(old, processes=()))


def _of_harness(folder: BoardFolder, key: Key, environment: Mapping[str, str], now: int) -> Session:
    """An agent that starts no session is still no person. Two of its commands at once get the same id."""
    origin, name = origin_in(environment), shortened(key.harness, 80)
    session = Session(f"s-{id_from(key.text)[:6]}", name, now, now, name, origin.cwd, "", origin.processes)
    # A board in a read-only folder can still be looked at.
    with suppress(BoardError):
        sessions.write(folder, session)
        sessions.give_key(folder, key.text, session)
        if key.program == "claude":
            _forget_cleared(folder, session)
    return session


def caller_in(folder: BoardFolder, flag: str | None, environment: Mapping[str, str], now: int) -> Caller:
    if flag and flag.strip():
        return named(folder, flag.strip())
    # The loop's agents and checks carry one that is in no session's file, and perhaps no longer in a lease.
    if given := environment.get("KANBAN_SESSION", "").strip():
        return named(folder, given, must_exist=False)
    key = key_in(environment)
    if session := sessions.with_key(folder, key.text):
        session = _restarted(folder, session, environment) if key.text else session
        if key.text or _terminal() in ("", session.terminal):
            return Caller(session.actor, session, is_assumed=not key.text)
    elif key.harness:
        session = _of_harness(folder, key, environment, now)
        return Caller(session.actor, session)
    return Caller(this_person())


def note_sign_of_life(folder: BoardFolder, session: Session, now: int) -> None:
    if session.ended or abs(now - session.last_seen_at) >= _WRITTEN_EVERY_MS:
        sessions.write(folder, replace(session, last_seen_at=now, ended=""))
