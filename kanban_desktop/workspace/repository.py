"""The project's git repository: its refs and commits. Nothing here touches a checkout's files."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from filelock import FileLock

from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.process import program_lookup
from kanban_desktop.settings import user_folders
from kanban_desktop.store import disk, folder
from kanban_desktop.workspace import git_files
from kanban_desktop.workspace.git import attempt, failure, git, literal
from kanban_desktop.workspace.git_errors import GitError

# As in Ubuntu 22.04.
OLDEST_GIT = (2, 34)
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_FALLBACK_IDENTITY = {"NAME": "Kanban Desktop", "EMAIL": "kanban@localhost"}


@cache
def _version_of(_program: str | None) -> str:
    return git(Path(os.path.abspath(os.sep)), "version").removeprefix("git version ")


def git_is_older_than(wanted: tuple[int, int]) -> bool:
    numbers = tuple(map(int, re.findall(r"\d+", _version_of(program_lookup.find("git")))[:2]))
    return bool(numbers) and numbers < wanted


def _refuse_old_git() -> None:
    if git_is_older_than(OLDEST_GIT):
        version, wanted = _version_of(program_lookup.find("git")), ".".join(map(str, OLDEST_GIT))
        raise GitError(
            Message("Git {version} is too old. Install {wanted} or later.", version=version, wanted=wanted),
            reason="git_too_old",
        )


def key_of(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def ref_name(card_id: str) -> str:
    """An id may hold spaces and dots, which a ref cannot."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "-", card_id)
    return safe if safe == card_id else f"x{safe}-{hashlib.sha256(card_id.encode()).hexdigest()[:6]}"


def lock_file(path: Path, name: str) -> FileLock:
    """The system frees it when its process dies."""
    return FileLock(user_folders.data_folder() / "locks" / f"{key_of(path)}-{name}.lock", thread_local=False)


@lru_cache(maxsize=8)
def _cache_of(_common: Path) -> dict[str, str]:
    return {}


@dataclass(frozen=True)
class Repository:
    project: Path
    top: Path
    # The .git folder that all its worktrees share.
    common: Path
    # From the top to the project: empty, or ending in a slash.
    prefix: str

    @classmethod
    def of(cls, project: Path) -> "Repository | None":
        """None only if there is no repository. One that git cannot use is a GitError that says why."""
        if not any(os.path.lexists(folder / ".git") for folder in (project, *project.parents)):
            return None
        _refuse_old_git()
        done = attempt(project, "rev-parse", "--show-toplevel", "--git-common-dir", "--show-prefix")
        if done.returncode and b"not a git repository (or any" in done.stderr:
            return None
        if done.returncode:
            raise failure("rev-parse", done)
        top, common, prefix = os.fsdecode(done.stdout).removesuffix("\n").split("\n")
        # A folder that the repository above it ignores is no part of that.
        if prefix and not attempt(project, "check-ignore", "-q", ".").returncode:
            return None
        return cls(project, Path(top), (project / common).resolve(), prefix)

    @property
    def _cache(self) -> dict[str, str]:
        """What follows from commits' ids alone never changes, so git is asked once."""
        return _cache_of(self.common)

    @cached_property
    def board_folders(self) -> tuple[str, ...]:
        """From the top: the cards' folder, and the check profile's if that is another."""
        return tuple(self.prefix + name for name in folder.BoardFolder(self.project).own_names)

    @property
    def board(self) -> str:
        """The cards' folder."""
        return self.board_folders[0]

    @property
    def board_pathspecs(self) -> list[str]:
        return list(map(literal, self.board_folders))

    @property
    def without_board(self) -> list[str]:
        """Pathspecs."""
        return [f":(top,exclude,literal){path}" for path in self.board_folders]

    def is_in_board(self, path: str) -> bool:
        """`path` is from the top."""
        return any(path.startswith(f"{board}/") for board in self.board_folders)

    @property
    def empty_tree(self) -> str:
        known = self._cache
        if "empty tree" not in known:
            known["empty tree"] = git(self.top, "mktree")
        return known["empty tree"]

    @cached_property
    def identity(self) -> dict[str, str]:
        """The variables that let git commit where the person has given it no name."""
        if not attempt(self.top, "var", "GIT_COMMITTER_IDENT").returncode:
            return {}
        return {
            f"GIT_{who}_{key}": value
            for who in ("AUTHOR", "COMMITTER")
            for key, value in _FALLBACK_IDENTITY.items()
        }

    @contextmanager
    def changing_worktrees(self) -> Iterator[None]:
        """Git fails on reading a worktree's entry that another git is still writing."""
        lock = lock_file(self.common, "worktrees")
        with disk.saving(Message("the worktrees' lock")):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _git_output(self, *arguments: str) -> str:
        return os.fsdecode(attempt(self.top, *arguments).stdout).strip()

    def resolve(self, name: str) -> str:
        """The object that it names, or nothing."""
        if (target := git_files.target_of(self.common, name)) is not None:
            return target
        return self._git_output("rev-parse", "--verify", "--quiet", "--end-of-options", name)

    def _part_of(self, commit: str, suffix: str) -> str:
        if not (commit := commit if git_files.OBJECT_ID.fullmatch(commit) else self.resolve(commit)):
            return ""
        known = self._cache
        if not known.get(name := commit + suffix):
            known[name] = self.resolve(name)
        return known[name]

    def known_commit(self, text: str) -> str:
        """For an id from a journal, which comes with a clone."""
        return self.resolve(f"{text}^{{commit}}") if _COMMIT.fullmatch(text) else ""

    def has_project(self) -> bool:
        """Whether a worktree would hold the project at all."""
        return bool(self.resolve(f"HEAD:{self.prefix}"))

    def current_branch(self) -> str:
        return self._git_output("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")

    def tip_of(self, base: str) -> str:
        """`base` comes from a card's file, so it must be a branch and no expression."""
        ref = f"refs/heads/{base}"
        if (tip := git_files.target_of(self.common, ref)) is None:
            tip = self._git_output("show-ref", "--verify", "--hash", ref)
        if tip:
            return tip
        raise BoardError(
            Message(
                "The branch {base}, which this card lands on, does not exist here. Name another as "
                "`landsOn` in the card's file.",
                base=base,
            )
        )

    def tree_of(self, commit: str) -> str:
        return self._part_of(commit, "^{tree}")

    def parent_of(self, commit: str) -> str:
        return self._part_of(commit, "^")

    def merge_base(self, *commits: str) -> str:
        """Of commits given by their ids."""
        known = self._cache
        if (question := " ".join(commits)) not in known:
            known[question] = git(self.top, "merge-base", *commits)
        return known[question]

    def contains(self, commit: str, ancestor: str) -> bool:
        return not attempt(self.top, "merge-base", "--is-ancestor", ancestor, commit).returncode

    def set_ref(self, ref: str, commit: str) -> None:
        """With no commit, it is deleted."""
        if git_files.target_of(self.common, ref) != commit:
            git(self.top, "update-ref", *((ref, commit) if commit else ("-d", ref)))

    def commit(self, tree: str, parents: Sequence[str], message: str, *, sign: bool = False) -> str:
        flags = [flag for parent in dict.fromkeys(parents) if parent for flag in ("-p", parent)]
        signs = sign and self._git_output("config", "--type=bool", "commit.gpgSign") == "true"
        arguments = ("commit-tree", "-S" if signs else "--no-gpg-sign", *flags, tree)
        made = git(self.top, *arguments, env=self.identity, stdin=f"{message}\n".encode())
        if git_files.OBJECT_ID.fullmatch(tree):
            self._cache[f"{made}^{{tree}}"] = tree
        return made

    def owns(self, checkout: Path) -> bool:
        """A folder that lost its link would pass git's commands on to whatever repository is above it."""
        return git_files.common_folder(checkout) == self.common

    def checkouts_of(self, branch: str) -> list[Path]:
        with self.changing_worktrees():
            # Its -z needs git 2.36.
            lines = git(self.top, "worktree", "list", "--porcelain").split("\n")
        found, path = [], self.top
        for key, _, value in (line.partition(" ") for line in lines):
            if key == "worktree":
                # In a submodule, git names the .git folder as the main checkout.
                path = self.top if Path(value) == self.common else Path(value)
            elif (key, value) == ("branch", f"refs/heads/{branch}") and self.owns(path):
                found.append(path)
        return found
