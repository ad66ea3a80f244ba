"""The folders that MWNN Kanban's `boardFolder` setting names for a project.

The setting arrives with a clone, so only a real folder inside the project counts.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted

SECTION, KEY = "mwnn-kanban", "boardFolder"
_WORKSPACE = ".code-workspace"
_EDITORS = ("Code", "Code - Insiders", "Code - OSS", "VSCodium", "Cursor", "Windsurf")
_MAX_BYTES = 1024 * 1024
# Every card command reads these files, and json5 takes 30 ms over one of 5 KB.
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_TRAILING_COMMA = rf"{_STRING}|,(?=\s*+[\]}}])"
# Windows drops a name's final dots and spaces, and has a short name for each.
_GIT = re.compile(r"(\.git|git~\d+)[. ]*", re.IGNORECASE)


class NamedFolders(NamedTuple):
    # From the project, with forward slashes. The folder's own settings come before a workspace's.
    names: list[str]
    # Why a setting does not count.
    faults: list[str]


def _files(project: Path) -> Iterator[Path]:
    yield project / ".vscode" / "settings.json"
    for folder in dict.fromkeys((project, project / ".vscode", project.parent)):
        with suppress(OSError):
            yield from (
                folder / name for name in sorted(n for n in os.listdir(folder) if n.endswith(_WORKSPACE))
            )


def _user_files() -> Iterator[Path]:
    home = platformdirs.user_config_dir(roaming=True)
    for folder in (Path(home, name, "User") for name in _EDITORS if os.path.isdir(f"{home}/{name}")):
        yield folder / "settings.json"
        with suppress(OSError):
            profiles = sorted(os.listdir(folder / "profiles"))
            yield from (folder / "profiles" / name / "settings.json" for name in profiles)
    # Where VS Code keeps them over SSH, in WSL and in a container.
    yield Path(os.path.expanduser("~/.vscode-server/data/Machine/settings.json"))


def _content(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_MAX_BYTES)
    return b""


def _parsed(content: bytes) -> Any:
    """VS Code's JSON has comments and trailing commas."""
    text = re.sub(_COMMENT, lambda found: found[1] or " ", content.decode("utf-8-sig", "replace"))
    text = re.sub(_TRAILING_COMMA, lambda found: found[1] or "", text)
    return json.loads(text, strict=False) if text.strip() else {}


def _settings_for(project: Path, path: Path, document: Any) -> Any:
    """MWNN Kanban keeps a workspace's board in its first folder."""
    if path.suffix != _WORKSPACE:
        return document
    match document:
        case {"folders": [{"path": str(first)}, *_], "settings": settings}:
            if os.path.realpath(path.parent / first.replace("\\", "/")) == os.path.realpath(project):
                return settings
    return None


def _value_in(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return None
    section = settings.get(SECTION)
    return settings.get(f"{SECTION}.{KEY}", section.get(KEY) if isinstance(section, dict) else None)


def _checked(project: Path, value: object) -> str:
    """Raises ValueError with the cause."""
    if not isinstance(value, str) or not value.isprintable():
        raise ValueError(Message("it is not a folder's name"))
    path = value.replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not parts or path.startswith("/") or ":" in path or not all(part.strip(". ") for part in parts):
        raise ValueError(Message("{name} is not a folder inside the project", name=quoted(value)))
    if any(map(_GIT.fullmatch, parts)):
        raise ValueError(Message("{name} is git's own folder", name=quoted(value)))
    folder = os.path.join(os.path.realpath(project), *parts)
    if os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder) or os.path.islink(folder):
        raise ValueError(Message("{name} leads through a link", name=quoted(value)))
    return "/".join(parts)


def read(project: Path) -> NamedFolders:
    found = NamedFolders([], [])
    for path in _files(project):
        if KEY.encode() not in (content := _content(path)):
            continue
        try:
            value = _value_in(_settings_for(project, path, _parsed(content)))
        except (ValueError, RecursionError):
            # A workspace above the project may be any other project's.
            if path.is_relative_to(project):
                found.faults.append(_fault(path, Message("the file is not valid JSON")))
            continue
        try:
            if value is not None:
                found.names.append(_checked(project, value))
        except ValueError as error:
            found.faults.append(_fault(path, error.args[0]))
    return found


def named_by_the_user(project: Path) -> list[str]:
    """In the editor's settings for every project, so one that does not fit this project is no fault."""
    names = []
    for content in map(_content, _user_files()):
        if KEY.encode() in content:
            with suppress(ValueError, RecursionError):
                names.append(_checked(project, _value_in(_parsed(content))))
    return names


def _fault(path: Path, cause: str) -> str:
    return Message("`mwnn-kanban.boardFolder` in {path} is not used: {cause}.", path=path, cause=cause)
