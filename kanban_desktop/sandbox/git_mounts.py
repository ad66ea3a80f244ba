"""Git in a sandbox. The repository is read-only, and the worktree's index and new objects are throwaway.

So `git add`, `mv` and `restore` work, and no ref, hook or setting can change. The app commits the files.
"""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kanban_desktop.process.bubblewrap import Mount, MountKind
from kanban_desktop.sandbox.system_folders import RUN_FOLDER
from kanban_desktop.workspace import git_files, submodule_work
from kanban_desktop.workspace.git import attempt, entries, literal

_OBJECTS = RUN_FOLDER / "objects"
_LOCKS = ("*.lock", "*.tmp")


def top_of(project: Path) -> Path | None:
    """Of the person's checkout."""
    return next(filter(git_files.common_folder, (project, *project.parents)), None)


def worktree_of(project: Path, folder: Path) -> Path | None:
    """The top of the one in which `folder` stands for the project.

    It goes by depth and not by the nearest `.git`, which an agent may have made.
    """
    if folder == project or not (checkout := top_of(project)):
        return None
    return (folder, *folder.parents)[len(project.relative_to(checkout).parts)]


def _borrowed_objects(objects: Path) -> list[Path]:
    """Of a clone that was made with `--shared` or `--reference`."""
    with suppress(FileNotFoundError):
        lines = os.fsdecode((objects / "info" / "alternates").read_bytes()).splitlines()
        return [Path(os.path.normpath(objects / line)) for line in lines if line and line[0] != "#"]
    return []


def _throwaway_copy(common: Path, copy: Path) -> Iterator[Mount]:
    """Of its own files and its refs. It has no log of them, and so no stash."""
    copy.mkdir()
    yield Mount(MountKind.WRITE, common, copy)
    for path in common.iterdir():
        if path.name in ("refs", "reftable"):
            # A ref may go while they are copied.
            with suppress(shutil.Error):
                shutil.copytree(path, copy / path.name, ignore=shutil.ignore_patterns("stash", *_LOCKS))
        elif path.is_dir() and path.name != "logs":
            yield Mount(MountKind.READ, path)
        elif path.is_file() and not any(map(path.match, _LOCKS)):
            with suppress(FileNotFoundError):
                shutil.copy2(path, copy)


def of_repository(top: Path, scratch: Path, *, is_throwaway: bool) -> Iterator[Mount]:
    if not (common := git_files.common_folder(top)):
        return
    borrowed, own = _borrowed_objects(common / "objects"), scratch / "objects"
    (own / "info").mkdir(parents=True)
    alternates = "".join(f"{one}\n" for one in (_OBJECTS, *borrowed))
    (own / "info" / "alternates").write_bytes(os.fsencode(alternates))
    yield from (Mount(MountKind.READ, path) for path in (top / ".git", common, *borrowed))
    if is_throwaway:
        yield from _throwaway_copy(common, scratch / "repository")
    yield Mount(MountKind.READ, _OBJECTS, common / "objects")
    yield Mount(MountKind.WRITE, common / "objects", own)
    # Git LFS passes each file that it looks at through there.
    yield Mount(MountKind.TEMPORARY, common / "lfs" / "tmp")


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _keep_head(top: Path, own: Path, copy: Path) -> None:
    """After `git checkout`, the files are another commit's, and must not pass for the card's work."""
    if (
        not _is_plain_file(copy / "HEAD")
        or (head := (copy / "HEAD").read_bytes()) == (own / "HEAD").read_bytes()
    ):
        return
    name = os.fsdecode(head).strip().removeprefix("ref: ")
    is_plain = name.startswith("refs/heads/") or git_files.OBJECT_ID.fullmatch(name)
    if is_plain and not attempt(top, "cat-file", "-e", f"{name}^{{commit}}").returncode:
        attempt(top, "update-ref", "--no-deref", "HEAD", name)


def _ignored_in(top: Path, index: Path) -> set[str] | None:
    flags = ("-z", "--cached", "--ignored", "--exclude-standard")
    done = attempt(top, "ls-files", *flags, env={"GIT_INDEX_FILE": str(index)})
    return None if done.returncode else set(entries(os.fsdecode(done.stdout)))


def _keep_ignored_files(top: Path, own: Path, copy: Path) -> None:
    """Whether such a file is tracked, only the index says: after `git mv`, `add -f` or `rm --cached`."""
    if not _is_plain_file(index := copy / "index") or filecmp.cmp(index, own / "index"):
        return
    before, after = _ignored_in(top, own / "index"), _ignored_in(top, index)
    if before is None or after is None:
        return
    if added := [literal(path) for path in after - before if _is_plain_file(top / path)]:
        flags = ("--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
        attempt(top, "add", *flags, stdin=b"\0".join(map(os.fsencode, added)))
    if removed := b"".join(os.fsencode(path) + b"\0" for path in before - after):
        attempt(top, "update-index", "--force-remove", "-z", "--stdin", stdin=removed)


@contextmanager
def of_worktree(top: Path, scratch: Path) -> Iterator[list[Mount]]:
    own, copy = git_files.own_folder(top), scratch / "git"
    shutil.copytree(own, copy, symlinks=True, ignore=shutil.ignore_patterns("modules", *_LOCKS))
    submodule_work.mark_as_sandboxed(top)
    try:
        yield [
            Mount(MountKind.WRITE, top),
            Mount(MountKind.READ, top / ".git"),
            Mount(MountKind.WRITE, own, copy),
        ]
    finally:
        # A worktree that has vanished meanwhile is repaired elsewhere.
        if git_files.common_folder(top):
            submodule_work.drop_sandbox_repositories(top)
            _keep_head(top, own, copy)
            _keep_ignored_files(top, own, copy)


def _what_git_obeys(top: Path) -> list[Path]:
    """In the checkout's own files: its hooks, as Husky keeps them, and its submodules' links."""
    flags = ("-z", "--type=path", "--get-all")
    hooks = entries(os.fsdecode(attempt(top, "config", *flags, "core.hooksPath").stdout))
    paths = [*(top / path for path in hooks), *(top / path / ".git" for path in submodule_work.declared(top))]
    return [path for path in paths if top in path.parents]


@contextmanager
def in_place(project: Path) -> Iterator[list[Mount]]:
    """For work in the person's own folder, where the app's git would obey a repository that appeared."""
    top, placeholder = top_of(project), project / ".git"
    mounts = [Mount(MountKind.WRITE, project)]
    mounts += [Mount(MountKind.READ, path) for path in _what_git_obeys(top)] if top else []
    if top == project:
        yield mounts
        return
    try:
        yield [*mounts, Mount(MountKind.HIDDEN, placeholder)]
    finally:
        with suppress(OSError):
            placeholder.rmdir()
