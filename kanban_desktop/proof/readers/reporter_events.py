"""The JSON lines that resources/reporters/ write: one file for each start of a runner."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kanban_desktop.proof.readers import cargo, go, js_test_titles, source_maps
from kanban_desktop.proof.readers.runner_run import UNFINISHED, RunnerEntry, RunnerRun
from kanban_desktop.proof.results import CaseOutcome

Event = dict[str, Any]


def _events(file: Path) -> Iterator[Event]:
    with file.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            # A runner that is killed leaves half a line.
            with suppress(ValueError):
                yield json.loads(line)


def _entry(event: Event, outcome: CaseOutcome, message: str) -> RunnerEntry:
    return RunnerEntry(
        event.get("name", ""),
        event.get("file", ""),
        outcome,
        message,
        family=event.get("family", ""),
        is_load_error=event.get("is_load_error", False),
    )


def _of_results(runner: str, events: Iterator[Event]) -> RunnerRun:
    run, running = RunnerRun(runner), dict[tuple[str, str], Event]()
    for event in events:
        key = event.get("file", ""), event.get("name", "")
        if event["event"] == "begin":
            running[key] = event
        elif event["event"] == "result":
            running.pop(key, None)
            run.entries.append(_entry(event, CaseOutcome(event["outcome"]), event.get("message", "")))
        elif event["event"] == "end":
            run.is_complete = event["is_complete"] and not running
    run.entries += [_entry(event, CaseOutcome.FAILED, UNFINISHED) for event in running.values()]
    return run


def _of_lines(reader: go.GoReader | cargo.CargoReader, events: Iterator[Event]) -> RunnerRun | None:
    for event in events:
        if event["event"] == "end":
            return reader.run(event)
        reader.feed(event["text"])
    return reader.run(None)


def read(file: Path) -> RunnerRun | None:
    events = _events(file)
    if not (start := next(events, None)):
        return None
    if start["runner"] == "go":
        return _of_lines(go.GoReader(start["cwd"]), events)
    if start["runner"] == "cargo":
        return _of_lines(cargo.CargoReader(start["cwd"]), events)
    run = _of_results(start["runner"], events)
    if run.runner in ("vitest", "jest", "mocha", "node:test"):
        run.entries = js_test_titles.with_families(source_maps.in_sources(run.entries))
    return run
