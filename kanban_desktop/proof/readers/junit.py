"""JUnit XML files that a command names."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, JUnitXmlError, TestCase, TestSuite
from junitparser.junitparser import Attr

from kanban_desktop.model.message import Message
from kanban_desktop.proof.readers.runner_run import RunnerEntry, RunnerRun
from kanban_desktop.proof.results import CaseOutcome

Stamp = tuple[int, int, int]


class _Case(TestCase):
    file = Attr()


class _Suite(TestSuite):
    file = Attr()


def stamps(cwd: Path, pattern: str) -> dict[Path, Stamp]:
    """To tell what a run wrote from what was there before. `pattern` is a file, a folder or a glob."""
    if not pattern:
        return {}
    if (cwd / pattern).is_dir():
        pattern = os.path.join(glob.escape(pattern), "**", "*.xml")
    names = [pattern] if (cwd / pattern).is_file() else glob.glob(pattern, root_dir=cwd, recursive=True)
    found = {cwd / name: (cwd / name).stat() for name in sorted(names) if (cwd / name).is_file()}
    return {file: (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size) for file, stat in found.items()}


def _file(cwd: Path, *candidates: str | None) -> str:
    return next((str(cwd / name) for name in candidates if name and os.path.isfile(cwd / name)), "")


def _entry(case: _Case, suite: _Suite, cwd: Path) -> RunnerEntry:
    faults = [result for result in case.result if isinstance(result, Failure | Error)]
    if faults:
        outcome = CaseOutcome.FAILED
    elif case.result:
        outcome = CaseOutcome.SKIPPED
    else:
        outcome = CaseOutcome.PASSED
    texts = []
    for result in faults or case.result:
        message, details = result.message or "", result.text or ""
        texts += [details] if message in details else [message, details]
    file = _file(cwd, case.file, suite.file, case.classname, suite.name)
    group, title = case.classname or suite.name or "", case.name or "(no name)"
    prefix = "" if not group or title.startswith(group) or _file(cwd, group) else f"{group}::"
    family = title.partition("[")[0].rstrip() if title.endswith("]") else title
    return RunnerEntry(prefix + title, file, outcome, "\n".join(texts), family=prefix + (family or title))


def _entries(suite: _Suite, cwd: Path) -> Iterator[RunnerEntry]:
    for case in suite.iterchildren(_Case):  # type: ignore[no-untyped-call]
        yield _entry(case, suite, cwd)
    for inner in suite.iterchildren(_Suite):  # type: ignore[no-untyped-call]
        yield from _entries(inner, cwd)


def read(file: Path, cwd: Path) -> RunnerRun:
    try:
        suites = JUnitXml.fromfile(str(file))
    except (SyntaxError, JUnitXmlError, OSError, ValueError, LookupError) as error:
        message = Message("{file} cannot be read as JUnit XML: {error}", file=file.name, error=error)
        return RunnerRun("junit", [RunnerEntry("", str(file), CaseOutcome.FAILED, message)])
    # PHPUnit nests suites, and Node puts tests beside them.
    top = _Suite.fromelem(suites._elem)  # type: ignore[no-untyped-call]
    return RunnerRun("junit", list(_entries(top, cwd)), is_complete=True)
