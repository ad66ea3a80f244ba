"""Python projects, under venv and pip, uv or Poetry."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.projects import django, files, interpreters, project_parts, python_manifest
from kanban_desktop.projects.django import DjangoTests
from kanban_desktop.projects.files import ProjectTree
from kanban_desktop.projects.interpreters import Interpreter
from kanban_desktop.projects.project_parts import DetectedParts, Ecosystem, ProjectPart
from kanban_desktop.projects.python_manifest import DependencyGroup, GroupKind
from kanban_desktop.workspace.check_profile import CheckCommand

_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")
_LINTER_LINE = re.compile(
    r"^[ -]*(?:run: *)?(?:uv run |poetry run |python3? -m )?((?:ruff check|mypy|flake8)(?: [\w./=-]+)*) *$",
    re.MULTILINE,
)
_PYTEST = ("-m", "pytest", "-q")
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


def _unittest_arguments(tree: ProjectTree, folder: str, tests: list[str]) -> list[str]:
    """Empty unless the tests are written for unittest alone."""
    sources = [files.text(tree.root / path) for path in tests]
    needs_pytest = any(map(python_manifest.WRITTEN_FOR_PYTEST.search, sources))
    if needs_pytest or not any("TestCase" in source for source in sources):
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


def _advice(part: ProjectPart, groups: list[DependencyGroup], found: Interpreter | None, runner: str) -> str:
    """`runner` is the package that runs the tests."""
    with_runner = [group for group in groups if runner in group.names][:1]
    listed = [
        f"-r {group.name}"
        for group in groups
        if group.name == "requirements.txt" or (group.kind is GroupKind.FILE and group in with_runner)
    ]
    extras = "".join(f"[{group.name}]" for group in with_runner if group.kind is GroupKind.EXTRA)
    wanted = " ".join(listed or [f'-e ".{extras}"'])
    if not with_runner or with_runner[0].kind is GroupKind.GROUP:
        wanted += f" {runner}"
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
    if part.tool in _INSTALLS and with_runner:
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


class _TestRun(NamedTuple):
    name: str
    folder: str
    # For Python.
    arguments: Sequence[str]
    # The package that it needs, if Python alone will not do.
    package: str = ""
    collect_static: Sequence[str] = ()


def _of_django(tests: DjangoTests) -> _TestRun:
    if tests.runner is django.DjangoRunner.PYTEST:
        package = django.PYTEST_PLUGIN if tests.needs_plugin else "pytest"
        return _TestRun("pytest", tests.folder, [*_PYTEST, *tests.arguments], package)
    return _TestRun("django", tests.folder, tests.arguments, "django", tests.collect_static)


def _examine_part(
    tree: ProjectTree,
    part: ProjectPart,
    tests: list[str],
    variables: Mapping[str, str],
    result: DetectedParts,
) -> None:
    groups = python_manifest.groups(tree.root / part.folder)
    of_workspace = python_manifest.groups(tree.root / workspace_of(tree, part.folder))
    named = {name for group in (*groups, *of_workspace) for name in group.names}
    found = interpreters.choose(tree.root, part.folder, variables)
    is_own = bool(found and found.is_virtual)
    own = set(found.distributions()) if found and is_own else set()
    runs = [_of_django(one) for one in django.tests_of(tree, part.folder, tests, named | own)]
    if found and not is_own:
        found = interpreters.choose(
            tree.root, part.folder, variables, needed=runs[0].package if runs else "pytest"
        )
    installed = set(found.distributions()) if found else set()
    # What uv or Poetry has or would install.
    managed = own | {
        name for group in (*groups, *of_workspace) if group.kind is not GroupKind.FILE for name in group.names
    }
    has_tool = part.tool in _INSTALLS and project_parts.has_program(part.tool, variables)
    if not runs:
        unittest = _unittest_arguments(tree, part.folder, tests)
        if unittest and "pytest" not in (managed if has_tool else installed):
            runs = [_TestRun("unittest", part.folder, unittest)]
        else:
            runs = [_TestRun("pytest", part.folder, _PYTEST, "pytest")]
    package = runs[0].package
    # pytest comes with its plugin, and Django with whatever is built on it.
    managed |= {"django", "pytest"} if django.PYTEST_PLUGIN in managed else {"django"}
    tool: list[str] = []
    if has_tool and (not package or package in managed):
        with_package = [one for one in groups if package in one.names and one.kind is not GroupKind.FILE]
        tool = [part.tool, "run", *(group_flags("uv", with_package[:1]) if part.tool == "uv" else [])]
    else:
        absent = lacking(groups, found) if found and not is_own else []
        absent += [package] if package and package not in {*installed, *absent} else []
        if not found or absent:
            result.problems.append(
                Message(
                    "The tests{where} need what is not installed: {packages}. {advice}",
                    where=part.where,
                    packages=some(absent) if found else "Python",
                    advice=_advice(part, groups, found, package or "pytest"),
                )
            )
            return

    def command(name: str, folder: str, arguments: Sequence[str]) -> CheckCommand:
        place = replace(part, folder=folder)
        if not tool:
            assert found, "without one, the problem was reported"
            return place.command(name, *_python_words(tree, place, found, variables), *arguments)
        has_own_program = list(arguments[:2]) == ["-m", name] and name not in ("unittest", "django")
        return place.command(name, *tool, *(arguments[1:] if has_own_program else ["python", *arguments]))

    for run in runs:
        if run.collect_static:
            result.builds.append(command("collectstatic", run.folder, run.collect_static))
        result.tests.append(command(run.name, run.folder, run.arguments))
    if found and is_own and not part.folder:
        result.linters += [command(words[0], "", ["-m", *words]) for words in _linters(tree, found)]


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
        if tests or python_manifest.pytest_options(here):
            covered.append(folder)
            _examine_part(tree, part, tests, variables, result)
    return result
