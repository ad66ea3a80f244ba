"""Checks proposed from what the project has. Only test runs: they are what can prove a criterion."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kanban_desktop.workspace.profile import Command, Profile

_PYTHON_TESTS = ("test_*.py", "*_test.py", "test*/test_*.py", "test*/*/test_*.py", "test*/*_test.py")


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _pytest(project: Path) -> list[str]:
    if (project / "uv.lock").exists():
        return ["uv", "run", "pytest", "-q"]
    own = (
        f"{folder}/{python}"
        for folder in (".venv", "venv")
        for python in ("bin/python", "Scripts/python.exe")
    )
    python = next(
        (one for one in own if (project / one).exists()), "python" if os.name == "nt" else "python3"
    )
    return [python, "-m", "pytest", "-q"]


def _has_npm_tests(project: Path) -> bool:
    with suppress(ValueError, KeyError, TypeError):
        script = json.loads(_text(project / "package.json"))["scripts"]["test"]
        # `npm init` writes one that only echoes an error.
        return bool(script) and not re.fullmatch(r"\s*(echo [^&;|]*(&& exit \d)?|true|exit \d)\s*", script)
    return False


def _found(project: Path) -> Iterator[Command]:
    if any(next(project.glob(pattern), None) for pattern in _PYTHON_TESTS):
        yield Command.of("pytest", *_pytest(project))
    if _has_npm_tests(project):
        yield Command.of("npm-test", "npm", "test")
    if (project / "Cargo.toml").exists():
        yield Command.of("cargo-test", "cargo", "test")
    if (project / "go.mod").exists() and next(project.rglob("*_test.go"), None):
        yield Command.of("go-test", "go", "test", "./...")


def propose(project: Path) -> Profile | None:
    # A Makefile's target mostly wraps one of the others.
    targets = re.findall(r"^(test|check)\s*:(?!=)", _text(project / "Makefile"), re.MULTILINE)
    commands = list(_found(project)) or [Command.of(f"make-{name}", "make", name) for name in targets[:1]]
    return Profile(commands=commands, default_checks=[one.id for one in commands]) if commands else None
