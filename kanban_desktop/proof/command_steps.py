"""Whether a check goes on after its tests, as `vitest && tsc` does, so that a failure hides the rest."""

import json
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress

# Gives the text of a file in the check's folder, or nothing.
Reader = Callable[[str], str]
_RUNS_TESTS = re.compile(r"\b(pytest|unittest|vitest|jest|mocha|tox|nox|test)\b")
_DOES_NOT_CHECK = re.compile(r"[@-]*(#|(echo|cd|set|export|rm|mkdir|exit|fi|done|true)\b|\w+=\S*$)")
_PACKAGE_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun)(?: run(?:-script)?| -\S+)* ([\w:.-]+)")
_SCRIPT_FILE = re.compile(r"(?:(?:ba|z)?sh |(?=\./))(\S+)")
_DEEPEST = 5


def _package_steps(name: str, read: Reader) -> list[str]:
    with suppress(ValueError, AttributeError):
        scripts = json.loads(read("package.json").removeprefix("\ufeff")).get("scripts", {})
        return [str(scripts[script]) for script in (f"pre{name}", name, f"post{name}") if script in scripts]
    return []


def _make_steps(targets: list[str], read: Reader) -> list[str]:
    text, steps = (read("GNUmakefile") or read("Makefile") or read("makefile")).replace("\r", ""), []
    for target in targets:
        if rule := re.search(rf"(?m)^{re.escape(target)} *:(?!=)([^#\n]*).*((?:\n\t.*)*)", text):
            steps += [*(f"make {needed}" for needed in rule[1].split()), rule[2]]
    return steps


def _inside(step: str, read: Reader) -> list[str]:
    """The lines that a step stands for, if it is a script or a target."""
    program, *words = step.lstrip("@-").split() or [""]
    if posixpath.basename(program) in ("make", "$(MAKE)"):
        return _make_steps([word for word in words if not word.startswith("-")], read)
    if script := _PACKAGE_SCRIPT.match(step):
        return _package_steps(script[1], read)
    file = _SCRIPT_FILE.match(step)
    return [text] if file and (text := read(file[1])) else []


def _steps(line: str, read: Reader, depth: int) -> list[str]:
    found = []
    for step in filter(None, map(str.strip, re.split(r"&&|;|\n", re.sub(r"\\\r?\n", " ", line)))):
        inner = _inside(step, read) if depth else []
        if inner:
            found += [inner_step for text in inner for inner_step in _steps(text, read, depth - 1)]
        elif not _DOES_NOT_CHECK.match(step):
            found.append(step)
    return found


def goes_on_after_tests(line: str, read: Reader) -> bool:
    steps = _steps(line, read, _DEEPEST)
    # Yarn stops at the first workspace that fails.
    return any(map(_RUNS_TESTS.search, steps[:-1])) or any("yarn workspaces" in step for step in steps)
