"""Runs the project's tests without the app, in a copy of the clone, as a second opinion.

It reads what the runners print for people, where the app reads their reports, so the two share no fault.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import time
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from replaying import programs
from replaying.clone import BOARD, Clone
from replaying.programs import ReplayError

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FAILURES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:FAILED|ERROR) (\S+\.py(?:::.*?)?)(?: - .*)?$",  # pytest
        r"^(?:FAIL|ERROR): \w+ \(([\w.]+)\)",  # unittest
        r" FAIL  (.+ > .+|.+ \[ .+ \])$",  # vitest
        r"^\s*● (?!Console$)(.+)$",  # jest
        r"^\s*not ok \d+ - (.+?)(?<!# TODO)$",  # TAP
        r"^\s*✖ (.+) \([\d.]+ms\)$",  # node:test
        r"^test (.+) \.\.\. FAILED$",  # cargo
        r"^--- FAIL: (\S+)",  # go
    )
]
_LONGEST_SECONDS = 900
_KEPT_CHARACTERS = 50_000


@dataclass(frozen=True)
class Run:
    passed: bool
    failures: list[str]
    seconds: float
    output: str

    def failures_beyond(self, other: "Run") -> list[str]:
        return [name for name in self.failures if name not in other.failures]

    def is_worse_than(self, other: "Run") -> bool:
        if self.passed:
            return False
        could_not_run = bool(other.failures) and not self.failures
        return other.passed or could_not_run or bool(self.failures_beyond(other))


def _python(clone: Path) -> str:
    for name in (".venv", "venv", "env"):
        if (clone / name / "pyvenv.cfg").exists():
            return str(clone / name / "bin" / "python")
    if (clone / "poetry.lock").exists() and shutil.which("poetry"):
        asked = programs.run(["poetry", "env", "info", "--executable"], clone)
        if not asked.returncode:
            return programs.text_of(asked.stdout).strip()
    return "python3"


def _usual_command(clone: Path) -> list[str]:
    if (clone / "go.mod").exists():
        return ["go", "test", "./..."]
    if (clone / "Cargo.toml").exists():
        return ["cargo", "test", "--no-fail-fast"]
    if (clone / "package.json").exists():
        locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
        return [next((tool for lock, tool in locks.items() if (clone / lock).exists()), "npm"), "test"]
    if any(clone.glob("*.py")) or any(clone.glob("test*/*.py")) or (clone / "pyproject.toml").exists():
        python = _python(clone)
        if programs.run([python, "-Bc", "import pytest"], clone).returncode:
            return [python, "-m", "unittest", "discover"]
        return [python, "-m", "pytest", "-q", "-rfE", "--continue-on-collection-errors"]
    if (clone / "Makefile").exists():
        return ["make", "test"]
    raise ReplayError("It is not clear how this project's tests are run. Say so with --test-command.")


def _not_copied(folder: str, names: list[str]) -> list[str]:
    return [
        name
        for name in names
        if name in (".git", BOARD, "__pycache__") or os.path.exists(os.path.join(folder, name, "pyvenv.cfg"))
    ]


class PlainTests:
    def __init__(self, clone: Clone, folder: Path, command: list[str] | None, cache: Path | None) -> None:
        self._clone, self._folder = clone, folder
        self.command = command or _usual_command(clone.path)
        # The copy has no virtual environment.
        if "/" in self.command[0] and (clone.path / self.command[0]).parent.with_name("pyvenv.cfg").exists():
            self.command[0] = str(clone.path / self.command[0])
        self._cache = cache or folder / "results"
        self._cache.mkdir(parents=True, exist_ok=True)

    def _read_tree(self, copy: Path, *words: str) -> None:
        index = str(self._folder / "index")
        self._clone.git("--work-tree", str(copy), "read-tree", *words, GIT_INDEX_FILE=index)

    @cached_property
    def _copy(self) -> Path:
        copy = self._folder / self._clone.path.name
        shutil.copytree(self._clone.path, copy, symlinks=True, ignore=_not_copied)
        self._read_tree(copy, "HEAD")
        return copy

    def _run(self, tree: str, seconds: float) -> Run:
        copy = self._copy
        self._read_tree(copy, "--reset", "-u", tree)
        variables = {
            "CI": "true",
            # The copy's code comes before an editable install of the clone.
            "PYTHONPATH": os.pathsep.join([str(copy / "src"), str(copy)]),
            # Bytecode cannot tell apart two versions of one size that were written in the same second.
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        began = time.monotonic()
        try:
            done = programs.run(self.command, copy, variables, seconds=seconds)
        except subprocess.TimeoutExpired:
            return Run(False, [], seconds, "It did not end.")
        output = _COLOUR.sub("", (done.stdout + done.stderr).decode(errors="replace")).replace(f"{copy}/", "")
        failures = sorted({name for pattern in _FAILURES for name in pattern.findall(output)})
        return Run(not done.returncode, failures, time.monotonic() - began, output[-_KEPT_CHARACTERS:])

    def on(self, tree: str, seconds: float = _LONGEST_SECONDS) -> Run:
        file = self._cache / hashlib.sha256(json.dumps([tree, self.command]).encode()).hexdigest()
        if not file.exists():
            run = self._run(tree, seconds)
            with programs.uninterrupted():
                file.write_text(json.dumps(asdict(run)), encoding="utf-8")
        return Run(**json.loads(file.read_text(encoding="utf-8")))
