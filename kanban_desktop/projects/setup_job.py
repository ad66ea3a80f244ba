"""What setting up one worktree has to work with."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from kanban_desktop.model.errors import BoardError
from kanban_desktop.process import start
from kanban_desktop.projects import files
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.setup_record import SetupRecord
from kanban_desktop.workspace.check_profile import CheckCommand


class InstallError(BoardError):
    """The worktree lacks something that its code needs."""


class SetupEffects(Protocol):
    def run(self, name: str, folder: str, words: Sequence[str]) -> bool:
        """In a folder of the worktree. Whether it succeeded."""

    def run_quietly(self, words: Sequence[str]) -> start.Completed:
        """For a short step of the app's own, whose program a worktree may have chosen."""

    def note(self, text: str) -> None: ...

    def place(self, paths: Iterable[str]) -> None:
        """Called before they are made, so that they are never committed."""

    def check_stop(self) -> None: ...


@dataclass
class SetupJob:
    """Folders and paths are from the top of the repository."""

    checkout: ProjectTree
    worktree: ProjectTree
    # The project's folder.
    folder: str
    # Where things are kept for all of the project's worktrees.
    store: Path
    variables: Mapping[str, str]
    # Only the approved ones, with their `cwd` from the top.
    checks: Sequence[CheckCommand]
    # Whether the project's code may run.
    is_trusted: bool
    # The setup command's line. It takes the place of automatic installs.
    setup: str
    record: SetupRecord
    effects: SetupEffects

    @property
    def top(self) -> Path:
        return self.worktree.root

    def concerns(self, folder: str) -> bool:
        return files.is_within(folder, self.folder) or files.is_within(self.folder, folder)

    def text_of(self, check: CheckCommand) -> str:
        """Its line, with the Makefile, package.json or script that says what it does."""
        named = {"make": "Makefile", **dict.fromkeys(("npm", "pnpm", "yarn"), "package.json")}.get(
            check.command, ""
        )
        paths = (posixpath.normpath(posixpath.join(check.cwd, word)) for word in (named, *check.words[:2]))
        return "\n".join(
            [check.line, *(files.text(self.top / path) for path in paths if path in self.worktree.tracked)]
        )

    def checks_of(self, folder: str, siblings: Sequence[str]) -> list[CheckCommand]:
        """Those that name the folder, or run in it and in no nearer one of `siblings`."""

        def is_nearest(check: CheckCommand) -> bool:
            return (
                next((ancestor for ancestor in files.ancestors(check.cwd) if ancestor in siblings), None)
                == folder
            )

        def names_it(check: CheckCommand) -> bool:
            is_inner = folder != check.cwd and files.is_within(folder, check.cwd)
            return is_inner and posixpath.relpath(folder, check.cwd or ".") in self.text_of(check)

        return [check for check in self.checks if is_nearest(check) or names_it(check)]

    def once(self, step: str, inputs: str, work: Callable[[], object]) -> None:
        if self.record.done.get(step) != inputs:
            self.record.done.pop(step, None)
            work()
            self.record.done[step] = inputs
