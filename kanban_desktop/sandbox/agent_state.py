"""An agent CLI's own folders. It saves conversations and renews its login there, and changes no setting."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kanban_desktop.model.card import new_id
from kanban_desktop.process.bubblewrap import Mount, MountKind
from kanban_desktop.sandbox import caches
from kanban_desktop.sandbox.places import Places
from kanban_desktop.sandbox.toolchains import SCRIPT_SUFFIXES

# How Codex, OpenCode and Qwen name the variable with a provider's key.
_KEY_VARIABLE = re.compile(rb"""(?:env_key|envKey|apiKey)["']?\s*[=:]\s*["'](?:\{env:|\$\{?)?(\w+)""")
_SETTINGS_FILES = (".json", ".jsonc", ".md")


@dataclass(frozen=True)
class AgentState:
    """Places are as `Places` reads them."""

    folders: tuple[str, ...] = ()
    # Read-only, since the person's own sessions obey them. A folder's name ends in a slash.
    settings: tuple[str, ...] = ()
    # The same, where even an empty one would change those sessions. One that appears is set aside.
    optional_settings: tuple[str, ...] = ()
    # For a CLI that rewrites its settings at each start: each launch gets a folder with copies of them.
    copied: tuple[str, ...] = ()
    # The person's running sessions use these, so each launch gets empty ones.
    temporary: tuple[str, ...] = ()
    # It unpacks its program there. All projects share one private copy.
    caches: tuple[str, ...] = ()
    # The variables with its login. `*` stands for anything.
    logins: tuple[str, ...] = ()


def under(folder: str, *names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names)


def logins(state: AgentState, places: Places) -> list[str]:
    """With those that its settings name."""
    texts = [os.fsencode(places.variables.get("OPENCODE_CONFIG_CONTENT", ""))] if state.settings else []
    for path in places.all((*state.settings, *state.copied)):
        for file in path.glob("*.json*") if os.path.isdir(path) else [path]:
            with suppress(OSError):
                texts.append(file.read_bytes())
    return [*state.logins, *(name.decode() for text in texts for name in _KEY_VARIABLE.findall(text))]


def _make_if_missing(path: Path, *, is_folder: bool) -> None:
    """One that is missing could be made from inside."""
    if os.path.lexists(path):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if is_folder:
        path.mkdir(exist_ok=True)
    else:
        with suppress(FileExistsError), path.open("x", encoding="ascii") as file:
            file.write("{}\n" if path.suffix == ".json" else "")


def _put_back(path: Path, target: Path | None) -> None:
    """As the link that it was, or with no target, as missing."""
    if target and path.is_symlink() and path.readlink() == target:
        return
    if os.path.lexists(path):
        path.rename(path.with_name(new_id(f"{path.name}.from-sandbox")))
    if target:
        path.symlink_to(target)


def _copy_of(folder: Path, scratch: Path) -> Mount:
    (copy := scratch / f"state-{folder.name}").mkdir()
    for file in folder.glob("*"):
        if file.suffix in _SETTINGS_FILES and file.is_file():
            shutil.copy(file, copy)
    return Mount(MountKind.WRITE, folder, copy)


def _protected(state: AgentState, places: Places) -> list[Path]:
    folders, settings = places.all(state.folders), places.all(state.settings)
    for folder in folders:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for place, path in zip(state.settings, settings, strict=True):
        if any(path.is_relative_to(folder) for folder in folders):
            _make_if_missing(path, is_folder=place.endswith("/"))
    # Such as a status line's, which the person's next session runs. An agent could aim a new link anywhere.
    files = (path for folder in folders for path in folder.iterdir() if not path.is_symlink())
    scripts = (path for path in files if path.suffix in SCRIPT_SUFFIXES)
    return [*settings, *places.all(state.optional_settings), *scripts]


@contextmanager
def mounted(state: AgentState, places: Places, scratch: Path) -> Iterator[list[Mount]]:
    folders, protected = places.all(state.folders), _protected(state, places)
    # Nothing can be mounted on what is missing, or on a link, such as one into the person's dotfiles.
    exposed = {
        path: path.readlink() if path.is_symlink() else None
        for path in protected
        if path.parent in folders and (path.is_symlink() or not path.exists())
    }
    try:
        yield [
            *(_copy_of(folder, scratch) for folder in places.all(state.copied)),
            *(Mount(MountKind.WRITE, folder) for folder in folders),
            *(Mount(MountKind.READ, path) for path in protected),
            *(Mount(MountKind.TEMPORARY, path) for path in places.all(state.temporary)),
            *(caches.private_mount(path, caches.folder_of(None)) for path in places.all(state.caches)),
        ]
    finally:
        for path, target in exposed.items():
            _put_back(path, target)
