"""The state of what lies outside a card's worktree: refs, the person's checkouts, git's config and hooks."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.store.folder import NAME
from kanban_desktop.workspace.git import entries, git
from kanban_desktop.workspace.repository import Repository
from kanban_desktop.workspace.worktree_status import FIELDS_BEFORE_PATH

DETACHED = "(detached)"


class CheckoutState(NamedTuple):
    branch: str
    commit: str
    # Each uncommitted path -> its state in the index, then after a tab that of its file.
    files: dict[str, str]


class OutsideState(NamedTuple):
    # Branches and tags -> their targets.
    refs: dict[str, str]
    # By their tops.
    checkouts: dict[str, CheckoutState]
    # The config and each hook, from git's folder -> a digest.
    git_files: dict[str, str]


def file_stamp(path: Path) -> str:
    with suppress(OSError):
        found = path.lstat()
        return f"{found.st_mtime_ns} {found.st_size}"
    return ""


def _checkout(repository: Repository, top: Path) -> CheckoutState:
    flags = ("--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "-uall", "--no-renames")
    headers, files = {}, {}
    for line in entries(git(top, "status", *flags)):
        if line.startswith("# "):
            name, _, headers[name] = line[2:].partition(" ")
        elif line[0] in FIELDS_BEFORE_PATH:
            *facts, path = line.split(" ", FIELDS_BEFORE_PATH[line[0]])
            if NAME not in path.split("/") and not repository.is_in_board(path):
                files[path] = f"{' '.join(facts)}\t{file_stamp(top / path)}"
    return CheckoutState(headers.get("branch.head", DETACHED), headers.get("branch.oid", ""), files)


def _git_files(common: Path) -> dict[str, str]:
    found = {}
    hooks = (path for path in common.glob("hooks/*") if path.suffix != ".sample")
    for path in (common / "config", common / "config.worktree", common / "info" / "attributes", *hooks):
        with suppress(OSError):
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            found[path.relative_to(common).as_posix()] = f"{digest} {path.stat().st_mode & 0o100}"
    return found


def refs(repository: Repository) -> dict[str, str]:
    listed = git(
        repository.top, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"
    )
    return dict(line.partition(" ")[::2] for line in listed.split("\n") if line)


def read(repository: Repository, tops: Iterable[Path]) -> OutsideState:
    checkouts = {str(top): _checkout(repository, top) for top in tops if repository.owns(top)}
    return OutsideState(refs(repository), checkouts, _git_files(repository.common))


def differing(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return sorted(key for key in before.keys() | after.keys() if before.get(key) != after.get(key))
