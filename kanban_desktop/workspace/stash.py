"""Git's stash, which all of a repository's worktrees share."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.workspace import uncommitted
from kanban_desktop.workspace.git import attempt, entries, git
from kanban_desktop.workspace.repository import Repository

_SUBJECT = re.compile(r"(?:WIP on|On) (\(no branch\)|[^\s:]+): (.*)")
_FORMAT = "%H%x00%ct%x00%s%x00"


class StashEntry(NamedTuple):
    commit: str
    # In whole seconds since the epoch.
    made_at: int
    subject: str
    # What `git stash list` shows.
    message: str

    @property
    def branch(self) -> str:
        """The one that it was made on."""
        return found[1] if (found := _SUBJECT.match(self.subject)) else ""

    def is_from(self, branch: str) -> bool:
        """Git 2.34 notes only what follows the last slash."""
        return self.branch in (branch, branch.rpartition("/")[2])


def _parsed(output: str) -> list[StashEntry]:
    rows = (line.split("\0") for line in output.split("\n") if line)
    return [StashEntry(commit, int(made_at), subject, message) for commit, made_at, subject, message in rows]


def stamp(repository: Repository) -> tuple[int, int]:
    """Changes whenever the stash does. Zeros if there is certainly none."""
    for name in ("logs/refs/stash", "reftable/tables.list"):
        with suppress(OSError):
            found = (repository.common / name).stat()
            return found.st_mtime_ns, found.st_size
    return 0, 0


def listed(repository: Repository) -> list[StashEntry]:
    """The newest first."""
    if not any(stamp(repository)):
        return []
    return _parsed(git(repository.top, "stash", "list", "--no-show-signature", f"--format={_FORMAT}%gs"))


def _loose_objects(repository: Repository, since: float) -> Iterator[str]:
    for folder in repository.common.glob("objects/??"):
        with suppress(OSError):
            if folder.stat().st_mtime >= since:
                yield from (
                    folder.name + file.name for file in folder.iterdir() if file.stat().st_mtime >= since
                )


def made_since(repository: Repository, since: float) -> list[StashEntry]:
    """Even those that were dropped again, whose commits git has not yet collected. The newest first."""
    # A file's time comes from a coarser clock.
    names = "".join(f"{name}\n" for name in _loose_objects(repository, since - 0.02))
    kinds = git(repository.top, "cat-file", "--batch-check", stdin=names.encode()).split("\n")
    if not (commits := "".join(f"{line.split()[0]}\n" for line in kinds if " commit " in line)):
        return []
    flags = ("--no-walk", "--stdin", "--merges", "--no-show-signature", f"--format={_FORMAT}%s")
    found = _parsed(git(repository.top, "log", *flags, stdin=commits.encode()))
    return [entry for entry in found if entry.branch and not entry.subject.endswith(": autostash")]


def files(repository: Repository, entry: StashEntry) -> dict[str, str]:
    """path -> blob, for all that it changes or adds."""
    spans = [(f"{entry.commit}^", entry.commit)]
    if untracked := repository.resolve(f"{entry.commit}^3"):
        spans.append((repository.empty_tree, untracked))
    found: dict[str, str] = {}
    for span in spans:
        fields = entries(git(repository.top, "diff-tree", "-r", "-z", "--no-renames", *span))
        found |= {path: facts.split()[3] for facts, path in zip(fields[::2], fields[1::2], strict=True)}
    return {path: blob for path, blob in found.items() if not repository.is_in_board(path)}


def changed_in(checkout: Path, since: str) -> dict[str, str]:
    """path -> blob, for what differs there from the commit `since`. A file that is gone has no blob."""
    committed = entries(git(checkout, "diff", "-z", "--name-only", "--no-renames", since or "HEAD", "--"))
    paths = {*committed, *uncommitted.paths(checkout)}
    there = [path for path in paths if "\n" not in path and (checkout / path).is_file()]
    names = b"".join(os.fsencode(f"{path}\n") for path in there)
    blobs = attempt(checkout, "hash-object", "--stdin-paths", stdin=names).stdout.decode().split()
    return dict.fromkeys(paths, "") | dict(zip(there, blobs, strict=False))


def set_refs(repository: Repository, targets: Mapping[str, str]) -> None:
    """A ref with no target is deleted."""
    lines = (f"update {ref} {commit}\n" if commit else f"delete {ref}\n" for ref, commit in targets.items())
    if targets:
        git(repository.top, "update-ref", "--stdin", stdin="".join(lines).encode())


def _store(repository: Repository, entry: StashEntry) -> None:
    git(
        repository.top,
        "stash",
        "store",
        "--quiet",
        "-m",
        entry.message,
        entry.commit,
        env=repository.identity,
    )


def drop(repository: Repository, entry: StashEntry) -> None:
    """If it is there twice, the lower one."""
    places = [place for place, other in enumerate(listed(repository)) if other.commit == entry.commit]
    if places:
        git(repository.top, "stash", "drop", "--quiet", f"stash@{{{places[-1]}}}")


def put_back(repository: Repository, lost: Sequence[StashEntry], order: Sequence[StashEntry]) -> None:
    """Each in its old place, so that the person's next pop gets what they expect. `order` is newest first."""
    there = {entry.commit: entry for entry in listed(repository)}
    missing = {entry.commit: entry for entry in lost if entry.commit not in there}
    known = [entry.commit for entry in order]
    wanted = [*(commit for commit in there if commit not in known), *known]
    is_above = False
    for commit in reversed(wanted):
        if commit in missing:
            _store(repository, missing[commit])
            is_above = True
        elif is_above and commit in there:
            # Git can only add at the top. Stored before it is dropped, it is in the stash at every moment.
            _store(repository, there[commit])
            drop(repository, there[commit])
