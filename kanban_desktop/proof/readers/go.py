"""The events of `go test -json`."""

import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pygments.lexers.go import GoLexer
from pygments.token import Comment, String, is_token_subtype

from kanban_desktop.proof.readers.runner_run import UNFINISHED, RunnerEntry, RunnerRun
from kanban_desktop.proof.results import CaseOutcome

_OUTCOMES = {"pass": CaseOutcome.PASSED, "fail": CaseOutcome.FAILED, "skip": CaseOutcome.SKIPPED}
_FRAMING = re.compile(r"\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP): )")
_NOT_BUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_PLACE = re.compile(r"^(?:vet: )?(\S.*?\.go):\d+", re.MULTILINE)
_FUNCTION = re.compile(r"^func\s+((?:Test|Example|Fuzz)\w*)\s*\(", re.MULTILINE)
_LINES_KEPT = 200


def _is_quoted(kind: Any) -> bool:
    return is_token_subtype(kind, String) or is_token_subtype(kind, Comment)


def tests_in(file: Path) -> list[str]:
    try:
        text = file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    # Tests of Go tools hold Go source in strings, and lexing is slow, so only those files are lexed.
    if re.search(r"^package\s[\s\S]*^package\s", text, re.MULTILINE):
        tokens = GoLexer().get_tokens(text)
        text = "".join(value for kind, value in tokens if not _is_quoted(kind))
    return _FUNCTION.findall(text)


def _lines() -> deque[str]:
    return deque(maxlen=_LINES_KEPT)


class _Package:
    def __init__(self) -> None:
        self.outcomes: dict[str, CaseOutcome | None] = {}
        self.output = defaultdict[str, deque[str]](_lines)
        self.ending: CaseOutcome | None = None
        # The package whose compiler errors kept it from being built.
        self.failed_build = ""

    def take(self, event: dict[str, Any]) -> None:
        action, test = event["Action"], event.get("Test", "")
        if action == "output" and not _FRAMING.match(event.get("Output", "")):
            self.output[test].append(event.get("Output", ""))
        elif action == "run" and self.outcomes.get(test) is not CaseOutcome.FAILED:
            self.outcomes[test] = None
        elif action in _OUTCOMES and not test:
            self.ending = _OUTCOMES[action]
            self.failed_build = event.get("FailedBuild", self.failed_build)
        elif action in _OUTCOMES and self.outcomes.get(test) is not CaseOutcome.FAILED:
            self.outcomes[test] = _OUTCOMES[action]
            if action == "pass":
                self.output.pop(test, None)

    def tests(self) -> dict[str, CaseOutcome | None]:
        return {name: outcome for name, outcome in self.outcomes.items() if not name.startswith("Benchmark")}

    def message(self, test: str) -> str:
        names = [test, *(name for name in self.output if name.startswith(f"{test}/"))]
        return "".join(line for name in names for line in self.output.get(name, ()))

    def has_stopped_early(self) -> bool:
        """A test program that reaches its end prints a bare PASS or FAIL. After a panic it does not."""
        return self.ending is None or (self.ending is CaseOutcome.FAILED and "FAIL\n" not in self.output[""])


class GoReader:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._packages = defaultdict[str, _Package](_Package)
        self._build_output = defaultdict[str, deque[str]](_lines)
        self._building = ""

    def feed(self, line: str) -> None:
        try:
            event = json.loads(line)
        except ValueError:
            event = None
        if not isinstance(event, dict) or "Action" not in event:
            self._take_text(line)
        elif event["Action"] == "build-output":
            self._build_output[event["ImportPath"]].append(event["Output"])
        elif "Package" in event:
            self._packages[event["Package"]].take(event)
            if "Test" not in event and _NOT_BUILT.match(event.get("Output", "")):
                self._take_text(event["Output"])

    def _take_text(self, line: str) -> None:
        """Before Go 1.24 the compiler's errors are not events."""
        if not_built := _NOT_BUILT.match(line):
            package = self._packages[not_built[1]]
            own = (name for name in self._build_output if name.removesuffix("_test") == not_built[1])
            package.ending, package.failed_build = (
                CaseOutcome.FAILED,
                next(own, self._building or not_built[1]),
            )
        elif line.startswith("# ") and not line.startswith("# ["):
            self._building = line[2:].partition(" ")[0]
        else:
            self._build_output[self._building].append(line + "\n")

    def _load_errors(self, name: str, package: _Package, folder: str, cwd: str) -> list[RunnerEntry]:
        message = "".join(self._build_output[package.failed_build] or package.output[""])
        files = dict.fromkeys(os.path.normpath(os.path.join(cwd, place)) for place in _PLACE.findall(message))
        own = [file for file in files if os.path.dirname(file) == folder]
        if own:
            return [RunnerEntry("", file, CaseOutcome.FAILED, message, is_load_error=True) for file in own]
        return [RunnerEntry(name, "", CaseOutcome.FAILED, message, is_load_error=True)]

    def run(self, ending: Mapping[str, Any] | None) -> RunnerRun | None:
        """`ending` is what the relay wrote last, if it got so far."""
        if not self._packages:
            return None
        cwd, modules = (
            (ending["cwd"], ending["modules"]) if ending else (self._cwd, _module_around(self._cwd))
        )
        run = RunnerRun("go", is_complete=ending is not None)
        for name, package in sorted(self._packages.items()):
            folder = _folder(name, modules, cwd)
            if package.failed_build:
                run.entries += self._load_errors(name, package, folder, cwd)
            else:
                run.entries += _entries(name, package, folder)
                run.is_complete = run.is_complete and not package.has_stopped_early()
        return run


def _module_around(cwd: str) -> dict[str, str]:
    for folder in Path(cwd, "go.mod").parents:
        if (folder / "go.mod").is_file():
            text = (folder / "go.mod").read_text(encoding="utf-8", errors="replace")
            return dict.fromkeys(re.findall(r'^module\s+"?([^\s"]+)', text, re.MULTILINE), str(folder))
    return {}


def _folder(package: str, modules: Mapping[str, str], cwd: str) -> str:
    module = max(
        (module for module in modules if f"{package}/".startswith(f"{module}/")), key=len, default=None
    )
    if module is None:
        return cwd if package == "command-line-arguments" else ""
    return os.path.normpath(modules[module] + package.removeprefix(module))


def _entries(name: str, package: _Package, folder: str) -> list[RunnerEntry]:
    sources = sorted(Path(folder).glob("*_test.go")) if folder and package.outcomes else []
    files = {test: str(file) for file in sources for test in tests_in(file)}
    entries = []
    for test, outcome in package.tests().items():
        function = test.partition("/")[0]
        message = package.message(test) if outcome is not CaseOutcome.PASSED else ""
        message = message if outcome else UNFINISHED + f"\n{message}"
        prefix = "" if folder else f"{name}."
        entries.append(
            RunnerEntry(
                prefix + test,
                files.get(function, ""),
                outcome or CaseOutcome.FAILED,
                message,
                family=prefix + function,
                scope=folder,
            )
        )
    if package.ending is CaseOutcome.FAILED and all(
        entry.outcome is not CaseOutcome.FAILED for entry in entries
    ):
        # In `init` or `TestMain`.
        entries.append(
            RunnerEntry(name, "", CaseOutcome.FAILED, "".join(package.output[""]), is_load_error=not entries)
        )
    return entries
