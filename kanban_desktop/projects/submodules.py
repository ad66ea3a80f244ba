"""A worktree's submodules, from the person's clones of them.

They are plain files. A repository there would put its old commit back into the card when the base moves on.
"""

import tempfile
from functools import partial
from pathlib import Path

from kanban_desktop.projects import copying, files
from kanban_desktop.projects.job import Job
from kanban_desktop.workspace.git import attempt, entries, git


def _links(listing: str) -> dict[str, str]:
    """Path -> commit, from the output of `ls-files -sz`."""
    staged = (one.split("\t", 1) for one in entries(listing))
    return {path: facts.split()[1] for facts, path in staged if facts.startswith("160000")}


def _export(clone: Path, commit: str, target: Path) -> bool:
    if not (clone / ".git").exists() or attempt(clone, "cat-file", "-e", commit).returncode:
        return False
    copying.remove(target)
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git(clone, "read-tree", commit, env=env)
        git(clone, "checkout-index", "--all", f"--prefix={target.as_posix()}/", env=env)
        inner = _links(git(clone, "ls-files", "-sz", env=env))
    for path, inner_commit in inner.items():
        _export(clone / path, inner_commit, target / path)
    return True


def _fill(job: Job, path: str, commit: str) -> None:
    if not _export(job.checkout.root / path, commit, job.top / path):
        job.effects.note(f"Your clone of the submodule {path} lacks the commit {commit[:7]}. Fetch it there.")


def provide(job: Job) -> None:
    if not (job.top / ".gitmodules").exists():
        return
    for path, commit in _links(git(job.top, "ls-files", "-sz")).items():
        clone, step = job.checkout.root / path, f"submodule {path}"
        if not (clone / ".git").exists() or (job.top / path / ".git").exists():
            continue
        # `git submodule update` in a setup command refuses a folder that is not empty.
        if "submodule" in job.setup or not (job.top / path).resolve().is_relative_to(job.top):
            continue
        if not files.names_in(job.top / path):
            job.record.done.pop(step, None)
        job.once(step, files.digest(commit, files.modified_ns(clone)), partial(_fill, job, path, commit))
