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
from pathlib import Path

from kanban_desktop import bundled
from kanban_desktop.process import program_lookup
from kanban_desktop.proof.readers import cargo, junit, narrowing, reporter_events
from kanban_desktop.proof.readers.runner_run import RunnerRun, as_report
from kanban_desktop.proof.results import CaseOutcome, RunnerReport, Selection
from kanban_desktop.workspace.check_profile import CheckCommand

# A script's `PYTHONPATH=src pytest` or `NODE_OPTIONS=... jest` drops our part, so shims put it back.
_RESTORING = (
    *("python", "python3", "pytest", "py.test", "coverage", "tox", "nox"),
    *("uv", "poetry", "pdm", "hatch", "pipenv", "node"),
)
_RELAYED = ("go", "cargo")
# A task that is replayed from a cache reports nothing, and pnpm would stop at the first workspace that fails.
_FOR_TASK_RUNNERS = {"TURBO_FORCE": "true", "NX_SKIP_NX_CACHE": "true", "pnpm_config_bail": "false"}


class RunnerWatch:
    """Start `words` with `variables`, which are the whole environment."""

    def __init__(
        self,
        command: CheckCommand,
        project: Path,
        variables: Mapping[str, str],
        scratch: Path,
        only: Selection | None,
    ) -> None:
        self.words, self.variables = command.words, {**variables, **command.env}
        self._project, self._cwd, self._scratch, self._only = project, project / command.cwd, scratch, only
        self._junit, self._stale = command.junit, junit.stamps(self._cwd, command.junit)
        self._output = cargo.CargoReader(str(self._cwd))

    def feed(self, line: str) -> None:
        """Takes each line of output, for a cargo that a script starts by its path, past the shim."""
        self._output.feed(line.rstrip("\r\n"))

    def _runs(self) -> list[RunnerRun]:
        if self._junit:
            files = junit.stamps(self._cwd, self._junit).items()
            return [junit.read(file, self._cwd) for file, stamp in files if stamp != self._stale.get(file)]
        runs = list(filter(None, map(reporter_events.read, sorted((self._scratch / "runs").glob("*.jsonl")))))
        if not runs and (run := self._output.run({})):
            # That cargo stops at the first test program that fails.
            run.is_complete &= all(entry.outcome is not CaseOutcome.FAILED for entry in run.entries)
            return [run]
        return runs

    def report(self) -> RunnerReport | None:
        """After the command's end, while its files are still there. None if no runner reported."""
        if not (runs := self._runs()):
            return None
        report = as_report(runs, self._project)
        return report if self._only is None else narrowing.without_left_out(report, self._only)


def _relay(scratch: Path) -> list[str]:
    # With -I, the project's PYTHONPATH and PYTHONHOME do not reach our own Python.
    python = bundled.python_command() if bundled.IS_FROZEN else [sys.executable, "-I", "-S"]
    return [*python, str(scratch / "relay.py")]


def _install_reporters(
    scratch: Path, request: Mapping[str, object], inherited: Mapping[str, str]
) -> dict[str, str]:
    """A copy, which finds the request beside it. Returns what goes in front of each variable."""
    source = bundled.RESOURCES / "reporters"
    for file in source.rglob("*.*"):
        if file.suffix != ".pyc":
            copy = scratch / file.relative_to(source)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
    (scratch / "runs").mkdir()
    preload = json.dumps((scratch / "node" / "preload.cjs").as_posix(), ensure_ascii=False)
    added = {"PYTHONPATH": str(scratch / "python"), "NODE_OPTIONS": f"--require {preload}"}
    # A worktree's own environment puts this on `sys.path`, whatever a script does to PYTHONPATH.
    added["KANBAN_REPORTER_PATH"] = added["PYTHONPATH"]
    added |= {name: value for name, value in _FOR_TASK_RUNNERS.items() if name not in inherited}
    if os.name == "posix":
        added["PATH"] = str(scratch / "bin")
    (scratch / "request.json").write_text(json.dumps({"added": added, **request}), encoding="ascii")
    return added


def _write_shims(scratch: Path, path: str, added: Mapping[str, str]) -> None:
    """Only for programs that are there, since scripts ask `command -v`."""
    (scratch / "bin").mkdir()
    values = {
        "shims": added["PATH"],
        "python_path": added["PYTHONPATH"],
        "node_option": added["NODE_OPTIONS"],
    }
    settings = "".join(f"kanban_{name}={shlex.quote(value)}\n" for name, value in values.items())
    body = (scratch / "shim.sh").read_text(encoding="utf-8")
    for name in (*_RESTORING, *_RELAYED):
        if program_lookup.find(name, path):
            words = [*_relay(scratch), name] if name in _RELAYED else [name]
            shim = scratch / "bin" / name
            shim.write_bytes(os.fsencode(f'#!/bin/sh\n{settings}{body}exec {shlex.join(words)} "$@"\n'))
            shim.chmod(0o755)


def _past_the_shims(words: list[str], cwd: Path, path: str, scratch: Path) -> list[str]:
    """The command's own program is started directly, which also works on Windows and by its path."""
    name = words[0]
    program = (
        program_lookup.at(os.path.join(cwd, name))
        if os.path.dirname(name)
        else program_lookup.find(name, path)
    )
    if program and Path(name).name.lower().removesuffix(".exe") in _RELAYED:
        return [*_relay(scratch), program, *words[1:]]
    return [program, *words[1:]] if program and name in _RESTORING else words


def watch(
    command: CheckCommand,
    project: Path,
    variables: Mapping[str, str],
    scratch: Path,
    only: Selection | None = None,
) -> RunnerWatch:
    """`scratch` is an empty private folder outside `project`. More than `only` may run."""
    watched = RunnerWatch(command, project, variables, scratch, only)
    if command.junit:
        return watched
    path = watched.variables.get("PATH", os.defpath)
    added = _install_reporters(scratch, narrowing.request(project, only), watched.variables)
    if "PATH" in added:
        _write_shims(scratch, path, added)
    watched.words = _past_the_shims(command.words, project / command.cwd, path, scratch)
    for name, value in added.items():
        separator = " " if name == "NODE_OPTIONS" else os.pathsep
        theirs = path if name == "PATH" else watched.variables.get(name)
        watched.variables[name] = f"{value}{separator}{theirs}" if theirs else value
    return watched
