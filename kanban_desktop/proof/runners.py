"""Watching a command, so that the test runners that it starts report each test.

The command's environment loads resources/reporters/ into every Python and Node that it starts, and shims on
the PATH stand before `go` and `cargo`. The first runner on each path down from the command takes all that out
of its environment again, so tests see none of it and the runners that they start are not reported.
"""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from kanban_desktop import bundled
from kanban_desktop.process import lookup
from kanban_desktop.proof.readers import journal, junit
from kanban_desktop.proof.readers.run import ADDRESS, PROJECT, as_report
from kanban_desktop.proof.results import Outcome, Report, Result, Selection
from kanban_desktop.workspace.profile import Command

# A script's `PYTHONPATH=src pytest` or `NODE_OPTIONS=... jest` drops our part, so shims put it back.
_RESTORING = (
    *("python", "python3", "pytest", "py.test", "coverage", "tox", "nox"),
    *("uv", "poetry", "pdm", "hatch", "pipenv"),
)
_RELAYED = ()


@dataclass
class Watch:
    words: list[str]
    # The whole environment, with the command's own variables.
    variables: dict[str, str]
    _command: Command
    _project: Path
    _scratch: Path
    _only: Selection | None
    _stale: dict[Path, junit.Stamp]

    def feed(self, line: str) -> None:
        """Takes each line of the command's output."""

    def report(self) -> Report | None:
        """After the command's end. None if no runner reported."""
        cwd = self._project / self._command.cwd
        written = junit.stamps(cwd, self._command.junit)
        runs = [junit.read(file, cwd) for file, stamp in written.items() if stamp != self._stale.get(file)]
        if not self._command.junit:
            runs = list(filter(None, map(journal.read, sorted((self._scratch / "runs").iterdir()))))
        if not runs:
            return None
        report = as_report(runs, self._project)
        if self._only is None:
            return report
        return replace(report, results=_without_left_out(report.results, self._only))


def _without_left_out(results: tuple[Result, ...], only: Selection) -> tuple[Result, ...]:
    """Some runners call a test skipped that we told them to leave out."""
    files, ids = _whole_files(only), {test.id for test in only.tests}
    return tuple(
        one for one in results if one.outcome is not Outcome.SKIPPED or one.file in files or one.id in ids
    )


def _has_no_usable_name(test: Result) -> bool:
    return test.is_load_error or test.name == test.file or PROJECT in test.name or ADDRESS in test.name


def _whole_files(only: Selection) -> set[str]:
    return {*only.files, *(test.file for test in only.tests if _has_no_usable_name(test))}


def _request(project: Path, only: Selection | None) -> dict[str, object] | None:
    """What the reporters are to run. None is everything."""
    if only is None or not all(test.file for test in only.tests):
        return None
    whole, names = _whole_files(only), dict[str, list[str]]()
    for test in only.tests:
        if test.file not in whole:
            names.setdefault(os.path.realpath(project / test.file), []).append(test.name)
    return {"files": sorted(os.path.realpath(project / file) for file in whole), "tests": names}


def _relay(scratch: Path) -> list[str]:
    # With -I, the project's PYTHONPATH and PYTHONHOME do not reach our own Python.
    python = bundled.python_command() if bundled.IS_FROZEN else [sys.executable, "-I", "-S"]
    return [*python, str(scratch / "relay.py")]


def _write_shims(scratch: Path, path: str, node_option: str) -> None:
    """Only for programs that are there, since scripts ask `command -v`."""
    (scratch / "bin").mkdir()
    values = {
        "shims": shlex.quote(str(scratch / "bin")),
        "python_path": shlex.quote(str(scratch / "python")),
        "node_option": shlex.quote(node_option),
    }
    settings = "".join(f"kanban_{name}={value}\n" for name, value in values.items())
    body = (scratch / "shim.sh").read_text(encoding="utf-8")
    for name in (*_RESTORING, *_RELAYED):
        if lookup.find(name, path):
            words = [*_relay(scratch), name] if name in _RELAYED else [name]
            shim = scratch / "bin" / name
            shim.write_bytes(os.fsencode(f'#!/bin/sh\n{settings}{body}exec {shlex.join(words)} "$@"\n'))
            shim.chmod(0o755)


def _in_front(variables: dict[str, str], name: str, value: str, separator: str) -> None:
    variables[name] = separator.join(filter(None, (value, variables.get(name))))


def watch(
    command: Command,
    project: Path,
    variables: Mapping[str, str],
    scratch: Path,
    only: Selection | None = None,
) -> Watch:
    """`scratch` is an empty private folder outside `project`. More than `only` may run."""
    words, whole, cwd = command.words, {**variables, **command.env}, project / command.cwd
    if not command.junit:
        # Copied, so that they leave no bytecode in the installation and find the request beside them.
        unwanted = shutil.ignore_patterns("__pycache__")
        source = bundled.RESOURCES / "reporters"
        shutil.copytree(source, scratch, ignore=unwanted, copy_function=shutil.copyfile, dirs_exist_ok=True)
        (scratch / "runs").mkdir()
        preload = (scratch / "node" / "preload.cjs").as_posix()
        node_option = f"--require {json.dumps(preload, ensure_ascii=False)}"
        added = {
            "PYTHONPATH": str(scratch / "python"),
            "NODE_OPTIONS": node_option,
            "PATH": str(scratch / "bin"),
        }
        request = {"added": added, "only": _request(project, only)}
        (scratch / "request.json").write_text(json.dumps(request), encoding="ascii")
        _in_front(whole, "PYTHONPATH", added["PYTHONPATH"], os.pathsep)
        if os.name == "posix":
            _write_shims(scratch, whole.get("PATH", ""), node_option)
            _in_front(whole, "PATH", added["PATH"], os.pathsep)
    return Watch(words, whole, command, project, scratch, only, junit.stamps(cwd, command.junit))
