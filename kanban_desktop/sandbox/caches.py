"""A project's private package caches, which stand where the person's do.

What is written to a cache runs later, so the person's are never writable. A check has no network, so what it
would need from them is borrowed: an archive by a link to the read-only original, the rest by a copy.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.process.bubblewrap import Mount, MountKind, real_path
from kanban_desktop.sandbox.places import Places
from kanban_desktop.sandbox.system_folders import RUN_FOLDER
from kanban_desktop.settings import user_folders
from kanban_desktop.workspace.git import attempt, entries
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import key_of


class Cache(NamedTuple):
    place: str
    # Its folders that are borrowed, in a project that has a file of this name.
    borrowed: tuple[str, ...] = ()
    manifest: str = ""


_CACHES = (
    Cache("$XDG_CACHE_HOME"),
    Cache("$XDG_STATE_HOME"),
    Cache("$HOME/.npm"),
    Cache("$PNPM_HOME/store"),
    Cache("$HOME/.bun/install/cache"),
    Cache("$HOME/.nuget"),
    Cache("$COREPACK_HOME", ("v1",), "package.json"),
    Cache("$HOME/.yarn/berry", ("cache",), ".yarnrc.yml"),
    Cache("$CARGO_HOME", ("registry/cache", "registry/index", "git/db"), "Cargo.toml"),
    Cache("$GOMODCACHE", ("cache/download",), "go.mod"),
    Cache("$GOPATH/pkg/sumdb", ("sum.golang.org",), "go.mod"),
    Cache("$HOME/.m2", ("repository", "wrapper"), "pom.xml"),
    Cache("$GRADLE_USER_HOME", ("caches/modules-2", "wrapper"), "gradlew"),
)
_PNPM_LOCK = "pnpm-lock.yaml"
_NAMES_A_CACHE = re.compile(r".*CACHE(_DIR|_FOLDER)?|.*_STORE_DIR", re.IGNORECASE)
# Once written, these never change.
_ARCHIVES = (".crate", ".zip", ".jar", ".pack", ".tgz")


def folder_of(project: Path | None) -> Path:
    return (
        user_folders.data_folder().absolute()
        / "sandbox"
        / "caches"
        / (key_of(project) if project else "none")
    )


def private_mount(path: Path, caches: Path) -> Mount:
    (own := caches / f"{path.name.lstrip('.')}-{key_of(path)}").mkdir(parents=True, exist_ok=True)
    return Mount(MountKind.WRITE, path, own)


@lru_cache(maxsize=64)
def _manifests_in(folder: Path, _job: str) -> frozenset[str]:
    names = [*(cache.manifest for cache in _CACHES if cache.manifest), _PNPM_LOCK]
    with suppress(GitError):
        listed = attempt(folder, "ls-files", "-z", "--", *(f":(top,glob)**/{name}" for name in names)).stdout
        if found := frozenset(map(os.path.basename, entries(os.fsdecode(listed)))):
            return found
    return frozenset(name for name in names if (folder / name).exists())


def _borrow_file(original: Path, shown: Path, own: Path) -> None:
    if original.name.endswith(_ARCHIVES):
        if not os.path.lexists(own):
            own.symlink_to(shown)
    elif not os.path.lexists(own) or own.lstat().st_mtime < original.stat().st_mtime:
        own.unlink(missing_ok=True)
        shutil.copy2(original, own)


def _drop_dead_links(original: Path, own: Path) -> None:
    """The person may have cleaned their cache, and a package manager cannot write through such a link."""
    for folder, _, names in os.walk(own) if real_path(own) == own else ():
        for link in (Path(folder, name) for name in names if name.endswith(_ARCHIVES)):
            if link.is_symlink() and not os.path.exists(original / link.relative_to(own)):
                link.unlink(missing_ok=True)


@lru_cache(maxsize=256)
def _borrow(original: Path, shown: Path, own: Path, _job: str) -> None:
    _drop_dead_links(original, own)
    for folder, _, names in os.walk(original):
        inner = Path(folder).relative_to(original)
        # A program in the sandbox may have put a link there, to have us write somewhere else.
        if real_path(own / inner) == own / inner:
            # What cannot be borrowed is downloaded, or named as missing.
            with suppress(OSError):
                (own / inner).mkdir(parents=True, exist_ok=True)
                for name in names:
                    _borrow_file(original / inner / name, shown / inner / name, own / inner / name)


def mounts(places: Places, project: Path | None, job: str) -> Iterator[Mount]:
    """Borrowing happens once for each `job`."""
    caches = real_path(folder_of(project))
    for path in places.named_by(*filter(_NAMES_A_CACHE.fullmatch, places.variables)):
        if not places.is_too_wide(path) and not os.path.isfile(path):
            yield private_mount(path, caches)
    manifests = _manifests_in(project, job) if project else frozenset()
    for cache in _CACHES:
        yield (private := private_mount(places.of(cache.place), caches))
        assert private.source
        for inner in cache.borrowed if cache.manifest in manifests else ():
            original, shown = private.path / inner, RUN_FOLDER / "borrowed" / private.source.name / inner
            _borrow(original, shown, private.source / inner, job)
            if os.path.isdir(original):
                yield Mount(MountKind.READ, shown, original)


def variables(places: Places, project: Path | None, job: str) -> dict[str, str]:
    """pnpm would take the worktree for another disk, start a store in it, and refuse the copied packages."""
    names = ("npm_config_store_dir", "pnpm_config_store_dir")
    if not project or _PNPM_LOCK not in _manifests_in(project, job) or places.named_by(*names):
        return {}
    return dict.fromkeys(names, str(places.of("$PNPM_HOME/store")))
