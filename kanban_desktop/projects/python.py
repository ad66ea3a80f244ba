"""Python projects, under venv and pip, uv or Poetry."""

import os
import posixpath
import re
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

from packaging.utils import canonicalize_name

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.projects import files, interpreters, project_parts, python_manifest
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.interpreters import Interpreter
from kanban_desktop.projects.project_parts import DetectedParts, Ecosystem, ProjectPart
from kanban_desktop.projects.python_manifest import DependencyGroup, GroupKind

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")
_PYTEST_SECTION = re.compile(r"^\[(tool[.:])?pytest", re.MULTILINE)
_LINTER_LINE = re.compile(
    r"^[ -]*(?:run: *)?(?:uv run |poetry run |python3? -m )?((?:ruff check|mypy|flake8)(?: [\w./=-]+)*) *$",
    re.MULTILINE,
)
_INSTALLS = {"uv": "uv sync", "poetry": "poetry install"}


def folders(tree: ProjectTree) -> list[str]:
    """Those with a manifest, outer ones first."""
    return [
        folder
        for folder in tree.folders_with(*python_manifest.MANIFESTS)
        if not project_parts.is_aside(folder)
    ]


def workspace_of(tree: ProjectTree, folder: str) -> str:
    """The root of the uv workspace that the folder is a member of, or else the folder."""
    for root in files.ancestors(folder)[1:]:
        workspace = files.table(python_manifest.pyproject(tree.root / root), "tool", "uv", "workspace")
        inner = posixpath.relpath(folder, root or ".")
        members, excluded = (
            any(fnmatch(inner, posixpath.normpath(pattern)) for pattern in files.strings(workspace.get(key)))
            for key in ("members", "exclude")
        )
        if members and not excluded:
            return root
    return folder


def test_files(tree: ProjectTree, folder: str) -> list[str]:
    return [path for path in tree.under(folder) if _TEST_FILE.search(path)]


def _configures_pytest(folder: Path) -> bool:
    names = ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml")
    return any(_PYTEST_SECTION.search(files.text(folder / name)) for name in names)


def _unittest_arguments(tree: ProjectTree, folder: str, tests: list[str]) -> list[str]:
    """Empty unless the tests are written for unittest alone."""
    sources = [files.text(tree.root / path) for path in tests]
    needs_pytest = re.compile(r"^(import pytest|from pytest|(async )?def test_)", re.MULTILINE)
    if any(map(needs_pytest.search, sources)) or not any("TestCase" in source for source in sources):
        return []
    start = posixpath.relpath(
        posixpath.commonpath([posixpath.dirname(test) for test in tests]) or ".", folder or "."
    )
    pattern = ["-p", "*_test.py"] if all(path.endswith("_test.py") for path in tests) else []
    # Discovery enters only packages.
    is_reached = start == "." or all(
        (tree.root / folder / ancestor / "__init__.py").exists() for ancestor in files.ancestors(start)[:-1]
    )
    return ["-m", "unittest", "discover", *([] if is_reached else ["-s", start]), *pattern]


def lacking(groups: list[DependencyGroup], found: Interpreter) -> list[str]:
    """The project's unconditional requirements that are not installed in any version."""
    lines = (
        line
        for group in groups
        if group.kind is GroupKind.RUNTIME or group.name == "requirements.txt"
        for line in group.lines
    )
    names = (
        canonicalize_name(requirement.name)
        for requirement in map(python_manifest.requirement, lines)
        if requirement and not requirement.marker
    )
    return sorted(set(names) - found.distributions().keys())


def group_flags(tool: str, groups: list[DependencyGroup]) -> list[str]:
    flags = (
        {GroupKind.EXTRA: "--extra", GroupKind.GROUP: "--group"}
        if tool == "uv"
        else {GroupKind.EXTRA: "--extras", GroupKind.GROUP: "--with"}
    )
    named = dict.fromkeys((flags[group.kind], group.name) for group in groups if group.kind in flags)
    return [word for pair in named if pair not in (("--group", "dev"), ("--with", "dev")) for word in pair]


def _python_words(
    tree: ProjectTree, part: ProjectPart, found: Interpreter, variables: Mapping[str, str]
) -> list[str]:
    """With no absolute path, so that the profile suits another machine."""
    here = tree.root / part.folder
    if found.prefix.parent in (here, *here.parents) and found.is_virtual:
        python = found.prefix / interpreters.BIN / ("python.exe" if os.name == "nt" else "python")
        return [Path(os.path.relpath(python, here)).as_posix()]
    return ["python3" if os.name != "nt" and project_parts.has_program("python3", variables) else "python"]


def _advice(part: ProjectPart, groups: list[DependencyGroup], found: Interpreter | None) -> str:
    with_pytest = [group for group in groups if "pytest" in group.names][:1]
    listed = [
        f"-r {group.name}"
        for group in groups
        if group.name == "requirements.txt" or (group.kind is GroupKind.FILE and group in with_pytest)
    ]
    extras = "".join(f"[{group.name}]" for group in with_pytest if group.kind is GroupKind.EXTRA)
    wanted = " ".join(listed or [f'-e ".{extras}"'])
    if not with_pytest or with_pytest[0].kind is GroupKind.GROUP:
        wanted += " pytest"
    if found and found.is_virtual:
        by_pip = Message(
            "`pip install {wanted}` in the environment {name}", wanted=wanted, name=found.prefix.name
        )
    else:
        by_pip = Message(
            "`python3 -m venv .venv`, then `.venv/{bin}/pip install {wanted}`",
            bin=interpreters.BIN,
            wanted=wanted,
        )
    if part.tool in _INSTALLS and with_pytest:
        return Message(
            "{tool} is not on your PATH. Install it and run `{command}`, or run {pip_command}.",
            tool=part.tool,
            command=_INSTALLS[part.tool],
            pip_command=by_pip,
        )
    return Message("Run {pip_command}.", pip_command=by_pip)


def _linters(tree: ProjectTree, found: Interpreter) -> list[list[str]]:
    """Exactly as the project's CI runs them. With other arguments they mostly fail on its own code."""
    listed: dict[str, list[str]] = {}
    for words in map(str.split, _LINTER_LINE.findall(project_parts.ci_text(tree))):
        if words[0] in found.distributions() and not any(word.startswith("--fix") for word in words):
            listed.setdefault(words[0], words)
    return list(listed.values())


def _examine_part(
    tree: ProjectTree,
    part: ProjectPart,
    tests: list[str],
    variables: Mapping[str, str],
    result: DetectedParts,
) -> None:
    folder = tree.root / part.folder
    groups, found = python_manifest.groups(folder), interpreters.choose(tree.root, part.folder, variables)
    if found and not found.is_virtual:
        found = interpreters.choose(tree.root, part.folder, variables, needed="pytest")
    is_own = bool(found and found.is_virtual)
    has_pytest = bool(found and "pytest" in found.distributions())
    with_pytest = [group for group in groups if "pytest" in group.names and group.kind is not GroupKind.FILE][
        :1
    ]
    root = workspace_of(tree, part.folder)
    is_declared = with_pytest or (
        root != part.folder
        and any("pytest" in group.names for group in python_manifest.groups(tree.root / root))
    )
    unittest = _unittest_arguments(tree, part.folder, tests)
    is_managed = part.tool in _INSTALLS and project_parts.has_program(part.tool, variables)
    if is_managed and (is_declared or (is_own and has_pytest) or unittest):
        runner = [part.tool, "run", *(group_flags("uv", with_pytest) if part.tool == "uv" else [])]
        uses_pytest = bool(is_declared) or (is_own and has_pytest)
        test = [*runner, "pytest", "-q"] if uses_pytest else [*runner, "python", *unittest]
    else:
        absent = lacking(groups, found) if found and not is_own else []
        if not found or absent or not (has_pytest or unittest):
            packages = some([*absent, *([] if has_pytest or unittest else ["pytest"])]) if found else "Python"
            result.problems.append(
                Message(
                    "The tests{where} need what is not installed: {packages}. {advice}",
                    where=part.where,
                    packages=packages,
                    advice=_advice(part, groups, found),
                )
            )
            return
        runner, uses_pytest = [*_python_words(tree, part, found, variables), "-m"], has_pytest
        test = [*runner, "pytest", "-q"] if has_pytest else [runner[0], *unittest]
    result.tests.append(part.command("pytest" if uses_pytest else "unittest", *test))
    if found and is_own and not part.folder:
        result.linters += [part.command(words[0], *runner, *words) for words in _linters(tree, found)]


def examine(tree: ProjectTree, variables: Mapping[str, str]) -> DetectedParts:
    result, listed = DetectedParts(), folders(tree)
    owners = {
        path: next((folder for folder in files.ancestors(posixpath.dirname(path)) if folder in listed), "")
        for path in test_files(tree, "")
    }
    # With no manifest, only tests near the top make it a Python project.
    has_loose_tests = any(not owner and path.count("/") <= 2 for path, owner in owners.items())
    covered: list[str] = []
    for folder in sorted({*listed, *([""] if has_loose_tests else [])}):
        here = tree.root / folder
        is_separate = interpreters.in_folder(here) or any(
            (here / name).exists() for name in python_manifest.LOCKFILES
        )
        if any(files.is_within(folder, outer) for outer in covered) and not is_separate:
            continue
        is_member = workspace_of(tree, folder) != folder
        result.parts.append(
            part := ProjectPart(
                Ecosystem.PYTHON, folder, "uv" if is_member else python_manifest.tool_of(here)
            )
        )
        tests = [path for path, owner in owners.items() if owner == folder]
        if tests or _configures_pytest(here):
            covered.append(folder)
            _examine_part(tree, part, tests, variables, result)
    return result
