"""Putting one launch's sandbox together, and taking it down again."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from kanban_desktop.model.message import Message
from kanban_desktop.model.sandboxing import NETWORK, Opening, OpeningKind, SandboxKind
from kanban_desktop.process.bubblewrap import Mount, MountKind, Sandbox, real_path
from kanban_desktop.sandbox import (
    agent_state,
    availability,
    caches,
    git_mounts,
    openings,
    scratch_folders,
    system_folders,
    tool_settings,
    toolchains,
    variables,
)
from kanban_desktop.sandbox.agent_state import AgentState
from kanban_desktop.sandbox.availability import SandboxError
from kanban_desktop.sandbox.places import Places
from kanban_desktop.settings import user_folders
from kanban_desktop.settings.files import Settings
from kanban_desktop.store.folder import BoardFolder

_TEMPORARY_FOLDERS = dict.fromkeys(("TMPDIR", "TMP", "TEMP"), "/tmp")


@dataclass(frozen=True)
class SandboxSpec:
    """What is to run, and where."""

    # The person's. A probe has none.
    project: Path | None
    # The project's folder, or its counterpart in a worktree.
    folder: Path
    may_write: bool = True
    is_check: bool = False
    # It needs to change refs or git's settings, and so gets a throwaway copy of those.
    writes_to_git: bool = False
    # Launches with the same name share what is prepared for them.
    job: str = ""
    # The person has chosen or approved these words, so the files that they name are shown.
    command: Sequence[str] = ()
    # Each is shown with its installation.
    programs: Sequence[Path] = ()
    mounts: Sequence[Mount] = ()
    agent: str = ""
    state: AgentState = field(default_factory=AgentState)


@dataclass(frozen=True)
class Confinement:
    """With the sandbox off it is empty. Without bubblewrap it only withholds variables."""

    sandbox: Sandbox | None = None
    withheld: frozenset[str] = frozenset()
    variables: Mapping[str, str] = field(default_factory=dict)
    spec: SandboxSpec | None = None

    @property
    def kind(self) -> SandboxKind:
        return SandboxKind.BUBBLEWRAP if self.sandbox else SandboxKind.NONE

    def environment(self, inherited: Mapping[str, str]) -> dict[str, str]:
        return {name: value for name, value in inherited.items() if name not in self.withheld} | dict(
            self.variables
        )


def _opened_by_person(opened: Iterable[Opening]) -> Iterator[Mount]:
    """Writing comes last, so that it wins."""
    for opening in sorted(opened):
        if not (path := openings.path_of(opening)):
            continue
        if opening.kind is OpeningKind.WRITE and not os.path.lexists(path):
            # Only what is there can be mounted.
            (path.parent if path.suffix else path).mkdir(parents=True, exist_ok=True)
            path.touch()
        yield Mount(MountKind.READ if opening.kind is OpeningKind.READ else MountKind.WRITE, path)


def _tool_mounts(spec: SandboxSpec, places: Places, scratch: Path) -> Iterator[Mount]:
    yield from caches.mounts(places, spec.project, spec.job)
    found = [*toolchains.found(places), *toolchains.of_command(spec.command, places)]
    found += [path for program in spec.programs for path in toolchains.of_program(program)]
    for path in filter(os.path.exists, dict.fromkeys(found)):
        # A worktree's own programs must stay writable.
        if not places.is_too_wide(path) and not real_path(path).is_relative_to(real_path(spec.folder)):
            yield Mount(MountKind.READ, path)
    yield from tool_settings.mounts(places, spec.project or spec.folder, scratch)


def _without_keys(mounts: Iterable[Mount], places: Places) -> list[Mount]:
    """What was found by itself may be a link to anything."""
    closed = list(map(real_path, [*system_folders.keys(places), user_folders.config_folder()]))
    return [
        mount
        for mount in mounts
        if not (mount.shows_the_real_path and any(map(real_path(mount.path).is_relative_to, closed)))
    ]


def _project_mounts(spec: SandboxSpec, scratch: Path, stack: ExitStack) -> Iterator[Mount]:
    if not (project := spec.project):
        yield Mount(MountKind.WRITE, spec.folder)
        return
    checkout, worktree = git_mounts.top_of(project), git_mounts.worktree_of(project, spec.folder)
    board = BoardFolder(project)
    yield Mount(MountKind.READ, checkout or project)
    if worktree and not spec.may_write:
        yield Mount(MountKind.READ, worktree)
    elif worktree:
        yield from stack.enter_context(git_mounts.of_worktree(worktree, scratch))
    elif spec.may_write:
        yield from stack.enter_context(git_mounts.in_place(project))
        # Or the board could be moved away with a folder above it, and another put in its place.
        for above in Path(board.name).parents[:-1]:
            yield Mount(MountKind.WRITE, project / above, is_anchor=True)
    yield from (Mount(MountKind.READ, project / name) for name in board.own_names)
    if checkout:
        # In place, a stash that is thrown away could take the person's uncommitted work with it.
        yield from git_mounts.of_repository(
            checkout, scratch, is_throwaway=spec.writes_to_git and bool(worktree)
        )


def _sandbox(spec: SandboxSpec, places: Places, opened: list[Opening], stack: ExitStack) -> Sandbox:
    scratch, by_person = stack.enter_context(scratch_folders.made()), list(_opened_by_person(opened))
    writable = [mount.path for mount in by_person if mount.kind is MountKind.WRITE]
    tools = (
        one for one in _tool_mounts(spec, places, scratch) if not any(map(one.path.is_relative_to, writable))
    )
    state = stack.enter_context(agent_state.mounted(spec.state, places, scratch))
    automatic = _without_keys([*system_folders.mounts(places, scratch), *tools, *state], places)
    # Last, so that nothing at the same path takes their place.
    fixed = [Mount(MountKind.HIDDEN, folder) for folder in system_folders.app_folders()]
    fixed += [*_project_mounts(spec, scratch, stack), *spec.mounts]
    has_network = not spec.is_check or NETWORK in opened
    draft = Sandbox.of([*automatic, *by_person, *fixed], has_network=has_network)
    keys = (key for key in system_folders.keys(places) if os.path.exists(key) and draft.shows(key))
    hidden = [Mount(MountKind.HIDDEN, key) for key in keys]
    return Sandbox.of([*automatic, *hidden, *by_person, *fixed], has_network=has_network)


@contextmanager
def confined(spec: SandboxSpec, settings: Settings) -> Iterator[Confinement]:
    """Blocks. Leave it only when the launch and all that it started have ended. Raises SandboxError."""
    availability.refuse_if_broken(settings)
    if not availability.is_on(settings):
        yield Confinement()
        return
    places, opened = Places(), openings.in_force(settings, spec.project, spec.agent)
    opened = [one for one in opened if not openings.is_forbidden(one, spec.project)]
    allowed = [one.name for one in opened if one.kind is OpeningKind.VARIABLE]
    withheld = variables.withheld(places.variables, [*allowed, *agent_state.logins(spec.state, places)])
    added = variables.mirrors_without_login(places.variables, withheld)
    if not availability.uses_bubblewrap():
        # With no relay, an agent's own `kanban` commands need a server's token.
        yield Confinement(None, withheld - {"KANBAN_KEY"}, added, spec)
        return
    with ExitStack() as stack:
        try:
            sandbox = _sandbox(spec, places, opened, stack)
        except OSError as error:
            raise SandboxError(Message("The sandbox could not be made: {error}.", error=error)) from error
        added |= _TEMPORARY_FOLDERS | caches.variables(places, spec.project, spec.job)
        yield Confinement(sandbox, withheld, added, spec)
