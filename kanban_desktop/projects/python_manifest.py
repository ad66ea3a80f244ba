"""What a Python project's files say that it is and needs. None of its code is run."""

import configparser
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from kanban_desktop.projects import files
from kanban_desktop.projects.install_baselines import DeclaredDependencies

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt", "Pipfile")
LOCKFILES = {"uv.lock": "uv", "poetry.lock": "poetry"}
WRITTEN_FOR_PYTEST = re.compile(r"^(import pytest|from pytest|(async )?def test_)", re.MULTILINE)
_PYTEST_SECTION = re.compile(r"^\[(?:tool[.:])?pytest.*\n?(?:(?!\[).*\n?)*", re.MULTILINE)
_FOR_TESTS = re.compile(r"test|dev", re.IGNORECASE)


class GroupKind(StrEnum):
    RUNTIME = "runtime"
    EXTRA = "extra"
    GROUP = "group"
    FILE = "file"


@dataclass(frozen=True)
class DependencyGroup:
    kind: GroupKind
    name: str
    # As in a requirements file.
    lines: tuple[str, ...]

    @property
    def is_for_tests(self) -> bool:
        return bool(_FOR_TESTS.search(self.name))

    @property
    def names(self) -> set[str]:
        return {canonicalize_name(parsed.name) for parsed in map(requirement, self.lines) if parsed}


def requirement(line: str) -> Requirement | None:
    """None for a path, an address or an option."""
    try:
        found = Requirement(line)
    except InvalidRequirement:
        return None
    return None if found.name.endswith((".whl", ".tar.gz", ".zip")) else found


def pyproject(folder: Path) -> dict[str, Any]:
    return files.toml_of(folder / "pyproject.toml")


def _setup_cfg(folder: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error):
        parser.read_string(files.text(folder / "setup.cfg"))
    return {name: dict(parser[name]) for name in parser.sections()}


def pytest_options(folder: Path) -> str:
    """The text of the sections that configure pytest, with their headings."""
    names = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml")
    return "".join(
        section for name in names for section in _PYTEST_SECTION.findall(files.text(folder / name))
    )


def name_of(folder: Path) -> str:
    values = pyproject(folder)
    in_setup = re.search(r"""\bname\s*=\s*["']([\w.-]+)["']""", files.text(folder / "setup.py"))
    name = (
        files.table(values, "project").get("name")
        or files.table(values, "tool", "poetry").get("name")
        or _setup_cfg(folder).get("metadata", {}).get("name")
        or (in_setup[1] if in_setup else "")
    )
    return canonicalize_name(str(name))


def tool_of(folder: Path) -> str:
    locked = next((tool for name, tool in LOCKFILES.items() if (folder / name).exists()), "")
    return locked or ("poetry" if files.table(pyproject(folder), "tool", "poetry") else "pip")


def _lines(source: str) -> tuple[str, ...]:
    joined = source.replace("\\\n", " ").splitlines()
    return tuple(filter(None, (re.sub(r"(^|\s)#.*|\s--hash\S*", "", line).strip() for line in joined)))


def _of_poetry(listed: dict[str, Any]) -> tuple[str, ...]:
    """Names only: its constraints have a syntax of their own, and its lockfile has the versions."""
    conditions = {"optional", "python", "markers", "platform", "path", "git", "url"}
    return tuple(
        name
        for name, value in listed.items()
        if name != "python" and not isinstance(value, list) and not conditions & files.table(value).keys()
    )


def _of_pyproject(values: dict[str, Any]) -> Iterator[DependencyGroup]:
    project, poetry = files.table(values, "project"), files.table(values, "tool", "poetry")
    yield DependencyGroup(GroupKind.RUNTIME, "", tuple(files.strings(project.get("dependencies"))))
    yield DependencyGroup(GroupKind.RUNTIME, "", _of_poetry(files.table(poetry, "dependencies")))
    for name, lines in files.table(project, "optional-dependencies").items():
        yield DependencyGroup(GroupKind.EXTRA, name, tuple(files.strings(lines)))
    for name, lines in files.table(values, "dependency-groups").items():
        yield DependencyGroup(GroupKind.GROUP, name, tuple(files.strings(lines)))
    for name, group in files.table(poetry, "group").items():
        yield DependencyGroup(GroupKind.GROUP, name, _of_poetry(files.table(group, "dependencies")))
    of_uv = files.strings(files.table(values, "tool", "uv").get("dev-dependencies"))
    yield DependencyGroup(
        GroupKind.GROUP, "dev", (*of_uv, *_of_poetry(files.table(poetry, "dev-dependencies")))
    )


def _of_setuptools(folder: Path) -> Iterator[DependencyGroup]:
    config = _setup_cfg(folder)
    yield DependencyGroup(
        GroupKind.RUNTIME, "", _lines(config.get("options", {}).get("install_requires", ""))
    )
    for name, lines in config.get("options.extras_require", {}).items():
        yield DependencyGroup(GroupKind.EXTRA, name, _lines(lines))
    literal = r"""install_requires\s*=\s*\[((?:\s|,|#.*\n|"[^"\n]*"|'[^'\n]*')*)\]"""
    if listed := re.search(literal, files.text(folder / "setup.py")):
        quoted = re.findall(r"""#.*|"([^"\n]*)"|'([^'\n]*)'""", listed[1])
        yield DependencyGroup(GroupKind.RUNTIME, "", tuple(filter(None, map("".join, quoted))))


def groups(folder: Path) -> list[DependencyGroup]:
    found = [*_of_pyproject(pyproject(folder)), *_of_setuptools(folder)]
    for pattern in ("*requirements*.txt", "requirements/*.txt", "test*/requirements*.txt"):
        for path in sorted(folder.glob(pattern)):
            found.append(
                DependencyGroup(GroupKind.FILE, path.relative_to(folder).as_posix(), _lines(files.text(path)))
            )
    return [group for group in found if group.lines]


def entry_points(folder: Path) -> dict[str, dict[str, str]]:
    """Those that are written out in pyproject.toml or setup.cfg, by their group."""
    values = pyproject(folder)
    project, poetry = files.table(values, "project"), files.table(values, "tool", "poetry")
    found = files.table(poetry, "plugins") | files.table(project, "entry-points")
    found["console_scripts"] = files.table(poetry, "scripts") | files.table(project, "scripts")
    found["gui_scripts"] = files.table(project, "gui-scripts")
    for group, lines in _setup_cfg(folder).get("options.entry_points", {}).items():
        found[group] = dict(re.findall(r"(\S+)\s*=\s*(\S+)", lines))
    return {
        group: {name: target for name, target in listed.items() if isinstance(target, str)}
        for group, listed in found.items()
        if files.table(listed)
    }


def needs(folders: Sequence[Path]) -> DeclaredDependencies:
    listed = [groups(folder) for folder in folders]
    tools = [files.table(pyproject(folder), "tool") for folder in folders]
    of_poetry = [files.table(tool, "poetry").get(key) for tool in tools for key in ("dependencies", "group")]
    return DeclaredDependencies(
        files.digest(listed, of_poetry, [files.table(tool, "uv", "sources") for tool in tools]),
        "".join(files.content_digest(folder, LOCKFILES) for folder in folders),
        sorted({line for of_folder in listed for group in of_folder for line in group.lines}),
    )
