"""A selection, in the terms in which each reporter can narrow its runner."""

import os
from dataclasses import replace
from pathlib import Path

from kanban_desktop.proof.readers import cargo, go
from kanban_desktop.proof.readers.runner_run import ADDRESS, PROJECT
from kanban_desktop.proof.results import CaseOutcome, CaseResult, RunnerReport, Selection


def _has_no_usable_name(test: CaseResult) -> bool:
    return test.is_load_error or test.name == test.file or PROJECT in test.name or ADDRESS in test.name


def _whole_files(only: Selection) -> set[str]:
    return {*only.files, *(test.file for test in only.tests if _has_no_usable_name(test))}


def _for_go(files: list[str], names: dict[str, list[str]]) -> list[str]:
    """Whole functions, since a subtest may need those before it."""
    of_files = (test for file in files if file.endswith("_test.go") for test in go.tests_in(Path(file)))
    single = (name.partition("/")[0] for file in names if file.endswith(".go") for name in names[file])
    return sorted({*of_files, *single})


def _for_cargo(files: list[str], names: dict[str, list[str]]) -> dict[str, list[str]] | None:
    filters = [] if files else [cargo.filter_for(name, file) for file in names for name in names[file]]
    return {"files": [*files, *names], "filters": filters} if files or names else None


def request(project: Path, only: Selection | None) -> dict[str, object]:
    """Under each key, None means everything."""
    if only is None or not all(test.file for test in only.tests):
        return {"only": None, "go": None, "cargo": None}
    whole, names = _whole_files(only), dict[str, list[str]]()
    files = sorted(os.path.realpath(project / file) for file in whole)
    for test in only.tests:
        if test.file not in whole:
            names.setdefault(os.path.realpath(project / test.file), []).append(test.name)
    return {
        "only": {"files": files, "tests": names},
        "go": _for_go(files, names),
        "cargo": _for_cargo(files, names),
    }


def without_left_out(report: RunnerReport, only: Selection) -> RunnerReport:
    """Some runners call a test skipped that they were told to leave out."""
    files, ids = _whole_files(only), {test.id for test in only.tests}
    kept = (
        result
        for result in report.results
        if result.outcome is not CaseOutcome.SKIPPED or result.file in files or result.id in ids
    )
    return replace(report, results=tuple(kept))
