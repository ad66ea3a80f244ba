"""Git in a sandbox. The repository is read-only, and the worktree's index and new objects are throwaway.

So `git add`, `mv` and `restore` work, and no ref, hook or setting can change. The app commits the files.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kanban_desktop.process.bubblewrap import Mount, MountKind
from kanban_desktop.sandbox.system_folders import RUN_FOLDER
from kanban_desktop.workspace import git_files, submodule_work
from kanban_desktop.workspace.git import attempt

_OBJECTS = RUN_FOLDER / "objects"


def top_of(folder: Path) -> Path | None:
    """Of the checkout that has it."""
    tops = (top for top in (folder, *folder.parents) if os.path.lexists(top / ".git"))
    return top if (top := next(tops, None)) and git_files.common_folder(top) else None


def _borrowed_objects(objects: Path) -> list[Path]:
    """Of a clone that was made with `--shared` or `--reference`."""
    with suppress(FileNotFoundError):
        lines = os.fsdecode((objects / "info" / "alternates").read_bytes()).splitlines()
        return [Path(os.path.normpath(objects / line)) for line in lines if line and line[0] != "#"]
    return []


def of_repository(top: Path, scratch: Path) -> Iterator[Mount]:
    if not (common := git_files.common_folder(top)):
        return
    borrowed, own = _borrowed_objects(common / "objects"), scratch / "objects"
    (own / "info").mkdir(parents=True)
    (own / "info" / "alternates").write_bytes(
        os.fsencode("".join(f"{one}\n" for one in (_OBJECTS, *borrowed)))
    )
    yield from (Mount(MountKind.READ, path) for path in (top / ".git", common, *borrowed))
    yield Mount(MountKind.READ, _OBJECTS, common / "objects")
    yield Mount(MountKind.WRITE, common / "objects", own)
    # Git LFS passes each file that it looks at through there.
    yield Mount(MountKind.TEMPORARY, common / "lfs" / "tmp")


def _keep_head(top: Path, own: Path, copy: Path) -> None:
    """After `git checkout`, the files are another commit's, and must not pass for the card's work."""
    if (copy / "HEAD").is_symlink() or not (copy / "HEAD").is_file():
        return
    if (head := (copy / "HEAD").read_bytes()) == (own / "HEAD").read_bytes():
        return
    name = os.fsdecode(head).strip().removeprefix("ref: ")
    is_plain = name.startswith("refs/heads/") or git_files.OBJECT_ID.fullmatch(name)
    if is_plain and not attempt(top, "cat-file", "-e", f"{name}^{{commit}}").returncode:
        attempt(top, "update-ref", "--no-deref", "HEAD", name)


@contextmanager
def of_worktree(top: Path, scratch: Path) -> Iterator[list[Mount]]:
    own, copy = git_files.own_folder(top), scratch / "git"
    shutil.copytree(own, copy, symlinks=True, ignore=shutil.ignore_patterns("modules", "*.lock", "*.tmp"))
    submodule_work.distrust(top)
    try:
        yield [
            Mount(MountKind.WRITE, top),
            Mount(MountKind.READ, top / ".git"),
            Mount(MountKind.WRITE, own, copy),
        ]
    finally:
        # A worktree that has vanished meanwhile is repaired elsewhere.
        if git_files.common_folder(top):
            submodule_work.disarm(top)
            _keep_head(top, own, copy)
