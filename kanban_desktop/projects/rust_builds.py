"""Compiled dependencies for a worktree's target folder, so that only the project's own crates are built."""

import posixpath
from pathlib import Path

from kanban_desktop.projects import copying, dependency_cache, files, git_excludes
from kanban_desktop.projects.setup_job import SetupJob

_NEEDED = (".fingerprint", "build", "deps")
_MOST_FILES, _MOST_BYTES = 50_000, 2_000_000_000


def _packages(folder: Path) -> list[dict[str, str]]:
    listed = files.toml_of(folder / "Cargo.lock").get("package")
    return [files.table(package) for package in listed] if isinstance(listed, list) else []


def _forget_own_crates(target: Path, folder: Path) -> None:
    """Cargo would take them for current by their times, though they were built from another tree."""
    foreign = {package.get("name") for package in _packages(folder) if "source" in package}
    foreign -= {package.get("name") for package in _packages(folder) if "source" not in package}
    for name in files.names_in(target):
        if name not in _NEEDED:
            copying.remove(target / name)
    for name in files.names_in(target / ".fingerprint"):
        if name.rpartition("-")[0] not in foreign:
            copying.remove(target / ".fingerprint" / name)


def provide(job: SetupJob, folder: str) -> None:
    path = posixpath.join(folder, "target", "debug")
    here, theirs = job.top / folder, job.checkout.root / path
    job.record.caches[key := files.digest("cargo", folder)] = path
    if (here / "target").exists() or not any("source" in package for package in _packages(here)):
        return
    try:
        is_filled = dependency_cache.take(job.store, key, job.top, lambda _paths: None)
        if not is_filled and theirs.is_dir() and not copying.is_larger(theirs, _MOST_FILES, _MOST_BYTES):
            left_out = tuple(name for name in files.names_in(theirs) if name not in _NEEDED)
            copying.copy(theirs, job.top / path, left_out, job.effects.check_stop)
        _forget_own_crates(job.top / path, here)
    except BaseException:
        copying.remove(here / "target")
        raise
    git_excludes.seal(here / "target")
