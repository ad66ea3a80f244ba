"""The output of `cargo test`: the compiler's JSON, and the tests' text, which is all that stable Rust has."""

import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from kanban_desktop.model.text import printable
from kanban_desktop.proof.inline.rust import doc_test_owner
from kanban_desktop.proof.readers.runner_run import UNFINISHED, RunnerEntry, RunnerRun
from kanban_desktop.proof.results import CaseOutcome

_PROGRAM = re.compile(r"\s+Running (?:unittests )?(?P<source>.+\.rs) \((?P<executable>.+)\)$")
_VERBOSE_PROGRAM = re.compile(r"\s+Running `.*[/\\]deps[/\\](?P<executable>[\w-]+-[0-9a-f]{16}(\.exe)?)[ `']")
_DOCS = re.compile(r"\s+Doc-tests (\S+)$")
_START = re.compile(r"running (\d+) tests?$")
_TEST = re.compile(r"test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. ?(.*)")
_OUTPUT = re.compile(r"---- (.+) stdout ----$")
_END = re.compile(r"test result: (ok|FAILED)\. \d+ passed")
_DOC_TEST = re.compile(r"(?P<file>.+?) - (?P<item>.*?) ?\(line (?P<line>\d+)\)$")
_PROGRAM_FAILED = re.compile(r"error: (doc)?test failed")
_CASE = re.compile(r"::case_\d+\w*$")
_THREAD_NUMBER = re.compile(r"(?<=') \(\d+\)(?= panicked)")
_OUTCOMES = {"ok": CaseOutcome.PASSED, "FAILED": CaseOutcome.FAILED, "ignored": CaseOutcome.SKIPPED}
_LINES_KEPT = 200


def _lines() -> deque[str]:
    return deque(maxlen=_LINES_KEPT)


@dataclass
class _Program:
    """One test program, or one crate's doc tests."""

    # The root of its crate.
    source: str
    outcomes: dict[str, CaseOutcome | None] = field(default_factory=dict)
    output: defaultdict[str, deque[str]] = field(default_factory=lambda: defaultdict(_lines))
    announced: int | None = None
    # Above one, the text is from a run that a test started.
    depth: int = 0
    # Whose captured output is being shown. None before the list of failures.
    showing: str | None = None
    lists_failures: bool = False
    has_failed: bool = False

    def take(self, line: str) -> None:
        if start := _START.match(line):
            self.depth += 1
            if self.depth == 1:
                # Doc tests come in two batches.
                self.announced, self.showing = (self.announced or 0) + int(start[1]), None
                return
        elif _END.match(line) and self.depth:
            self.depth -= 1
            if not self.depth:
                self._finish()
                return
        elif self.depth == 1 and self._take_own(line):
            return
        self.output[self.showing or ""].append(line)

    def _take_own(self, line: str) -> bool:
        if line in ("failures:", "successes:"):
            self.showing = ""
            self.lists_failures = line == "failures:"
        elif self.showing is None and (test := _TEST.match(line)):
            self.outcomes[test[1]] = _OUTCOMES.get(test[2].partition(",")[0])
        elif (output := _OUTPUT.match(line)) and output[1] in self.outcomes:
            self.showing = output[1]
        elif self.showing == "" and self.lists_failures and line.strip() in self.outcomes:
            self.outcomes[line.strip()] = CaseOutcome.FAILED
        else:
            return False
        return True

    def _finish(self) -> None:
        """A test's own output can come between its name and its "ok", but every failure has been listed."""
        self.outcomes = {name: outcome or CaseOutcome.PASSED for name, outcome in self.outcomes.items()}
        self.showing = None

    @property
    def is_complete(self) -> bool:
        return not self.depth and len(self.outcomes) >= (self.announced or 0)


def _module_file(root: str, test: str) -> str:
    """The deepest module on the test's path that has a file of its own."""
    file, folder = Path(root), Path(root).parent
    for module in test.split("::")[:-1]:
        folder /= module.removeprefix("r#")
        file = next(
            (
                candidate
                for candidate in (folder.with_suffix(".rs"), folder / "mod.rs")
                if candidate.is_file()
            ),
            file,
        )
    return str(file)


def _located(file: str, *starts: str) -> str:
    """Cargo's paths are from the workspace's root, or from the package's."""
    folders = [folder for start in starts for folder in Path(start, "_").parents]
    return next((os.path.normpath(folder / file) for folder in folders if (folder / file).is_file()), "")


def _in_order(name: str) -> tuple[str, int]:
    doc = _DOC_TEST.match(name)
    return (doc["file"], int(doc["line"])) if doc else (name, 0)


class CargoReader:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._programs: list[_Program] = []
        # Crates' roots, by their test program's name and by their library's.
        self._of_executables: dict[str, str] = {}
        self._of_libraries: dict[str, str] = {}
        self._errors = defaultdict[str, dict[str, None]](dict)

    def feed(self, line: str) -> None:
        if line.startswith('{"reason":') and not self._programs:
            with suppress(ValueError, LookupError):
                self._take_message(json.loads(line))
            return
        line = printable(line.replace("\x1b(B", ""))
        current = self._programs[-1] if self._programs else None
        if current and _PROGRAM_FAILED.match(line) and current.showing is None:
            current.has_failed = True
        is_within = current is not None and current.depth > 0 and not current.has_failed
        if not is_within and (source := self._source_announced(line)) is not None:
            self._programs.append(_Program(source))
        elif current:
            current.take(line)

    def _source_announced(self, line: str) -> str | None:
        if program := _PROGRAM.match(line):
            known = self._of_executables.get(_last_part(program["executable"]))
            return known or os.path.join(self._cwd, program["source"])
        if program := _VERBOSE_PROGRAM.match(line):
            return self._of_executables.get(program["executable"])
        if docs := _DOCS.match(line):
            return self._of_libraries.get(docs[1].replace("-", "_"), os.path.join(self._cwd, "src", "lib.rs"))
        return None

    def _take_message(self, event: dict[str, Any]) -> None:
        target = event["target"]
        if event["reason"] == "compiler-artifact":
            if event["executable"]:
                self._of_executables[_last_part(event["executable"])] = target["src_path"]
            if target.get("doctest"):
                self._of_libraries[target["name"].replace("-", "_")] = target["src_path"]
        elif event["message"]["level"] == "error" and not event["message"]["message"].startswith("aborting"):
            spans = [span for span in event["message"]["spans"] if span["is_primary"]]
            # An error within a macro is the fault of the file that calls it.
            while spans and spans[0]["expansion"]:
                spans = [spans[0]["expansion"]["span"]]
            file = _located(spans[0]["file_name"], self._cwd, target["src_path"]) if spans else ""
            self._errors[file or target["src_path"]][event["message"]["rendered"]] = None

    def _entry(self, program: _Program, name: str) -> RunnerEntry:
        outcome, message = program.outcomes[name], ""
        if outcome is None:
            message = UNFINISHED + "".join(f"\n{line}" for line in program.output[""])
        elif outcome is CaseOutcome.FAILED:
            # With --nocapture no output is told apart.
            message = _THREAD_NUMBER.sub("", "\n".join(program.output.get(name) or program.output[""]))
        outcome = outcome or CaseOutcome.FAILED
        if doc := _DOC_TEST.match(name):
            file = _located(doc["file"], self._cwd, program.source)
            return RunnerEntry(f"{doc_test_owner(doc['item'])} (doc test)".lstrip(), file, outcome, message)
        file, family = _module_file(program.source, name), _CASE.sub("", name)
        return RunnerEntry(name, file, outcome, message, family=family, scope=program.source)

    def run(self, ending: Mapping[str, Any] | None) -> RunnerRun | None:
        """`ending` is what the relay wrote last, if it got so far."""
        if not self._programs and not self._errors:
            return None
        is_complete = (
            ending is not None and not self._errors and all(program.is_complete for program in self._programs)
        )
        run = RunnerRun("cargo", is_complete=is_complete)
        for file, errors in self._errors.items():
            run.entries.append(RunnerEntry("", file, CaseOutcome.FAILED, "".join(errors), is_load_error=True))
        for program in self._programs:
            entries = [self._entry(program, name) for name in sorted(program.outcomes, key=_in_order)]
            if program.has_failed and all(entry.outcome is not CaseOutcome.FAILED for entry in entries):
                entries.append(
                    RunnerEntry("", program.source, CaseOutcome.FAILED, "\n".join(program.output[""]))
                )
            elif program.announced is None and (ending is not None or program is not self._programs[-1]):
                # With `harness = false` the program is the test.
                entries.append(RunnerEntry("", program.source, CaseOutcome.PASSED))
            run.entries += entries
        return run


def _last_part(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name


def filter_for(name: str, file: str) -> str:
    """Text that the test's name contains, as its program spells that."""
    return _last_part(file) if name.endswith("(doc test)") else name
