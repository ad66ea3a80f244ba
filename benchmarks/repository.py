"""The app's CPU for a card in a large repository, beside that of the same work done with git by hand."""

import json
import os
import random
import resource
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from benchmarks.boards import KANBAN, scratch
from benchmarks.figures import Figure, span

_FILES, _FURTHER_CARDS, _TURNS = 50_000, 4, 5
_ROOT = Path(__file__).parent.parent
# Three in five are source files, all of which the canary breaks.
_SUFFIXES = (".py", ".py", ".py", ".md", ".json")
_FILE_BYTES = (500, 7500)
_TEST = """import unittest
from shop import {name}

class Test(unittest.TestCase):
    def test_price(self):
        self.assertEqual({name}.price(2), 7)
"""
_CODE = "def price(count):\n    return 3 * count + 1\n"
# Each run of the check writes down its CPU, which is the project's and not the app's.
_TESTS_PACKAGE = """import atexit, time

def note():
    with open({log!r}, "a") as log:
        print(time.process_time(), file=log)

atexit.register(note)
"""
_WORK = f"""
name=item_$(ls tests | grep -c ^test_)_$$
printf '{_CODE}' >shop/$name.py
printf '{_TEST.format(name="%s")}' $name $name >tests/test_$name.py
"""
_DONE = {
    "decision": "completed",
    "solution_summary": "Done.",
    "completed_steps": ["All"],
    "evidence": ["A test"],
    "criteria_met": [1],
}
_AGENT = f"""
cat >/dev/null
[ $KANBAN_STAGE = verification ] && exec echo '{json.dumps({"verdict": "pass", "reason": "It holds."})}'
{_WORK}
echo '{json.dumps(_DONE)}'
"""


def _run(folder: Path, *words: str, variables: Mapping[str, str] | None = None, stdin: bytes = b"") -> str:
    environment = {**os.environ, "PYTHONPATH": str(_ROOT), **(variables or {})}
    ended = subprocess.run(words, cwd=folder, env=environment, input=stdin, capture_output=True)
    if ended.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{os.fsdecode(ended.stdout + ended.stderr)}")
    return os.fsdecode(ended.stdout)


def _cpu_s(
    folder: Path, commands: Sequence[Sequence[str]], variables: Mapping[str, str] | None = None
) -> float:
    """User and system time, with that of every process that they start."""
    # Or whichever side follows a clone pays for the files that the clone has left unwritten.
    os.sync()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for words in commands:
        _run(folder, *words, variables=variables)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _files(count: int, check_log: Path) -> Iterator[tuple[str, bytes]]:
    """Ten to a folder, cut from the app's own source."""
    text = b"".join(path.read_bytes() for path in sorted(_ROOT.glob("kanban_desktop/**/*.py")))
    chance = random.Random(1)
    for number in range(count):
        start = chance.randrange(len(text) - _FILE_BYTES[1])
        folder = f"parts/area_{number // 500}/unit_{number // 10}"
        yield (
            f"{folder}/file_{number}{_SUFFIXES[number % len(_SUFFIXES)]}",
            text[start : start + chance.randrange(*_FILE_BYTES)],
        )
    yield ".gitignore", b"__pycache__/\n"
    yield "shop/__init__.py", b""
    yield "shop/first.py", _CODE.encode()
    yield "tests/__init__.py", _TESTS_PACKAGE.format(log=str(check_log)).encode()
    yield "tests/test_first.py", _TEST.format(name="first").encode()


def make_origin(origin: Path, count: int) -> None:
    """Its objects are in one pack, as those of a clone are."""
    _run(origin.parent, "git", "init", "--quiet", "--bare", "--initial-branch=main", origin.name)
    stream = [b"commit refs/heads/main\ncommitter Benchmark <benchmark@example.invalid> 0 +0000\ndata 0\n"]
    for path, data in _files(count, origin.with_name("checks")):
        stream.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    _run(origin, "git", "fast-import", "--quiet", stdin=b"".join(stream))


def clone(origin: Path, name: str) -> Path:
    _run(origin.parent, "git", "clone", "--quiet", origin.name, name)
    project = origin.with_name(name)
    _run(project, "git", "config", "user.name", "Benchmark")
    _run(project, "git", "config", "user.email", "benchmark@example.invalid")
    # Git reads a file again at every look until its index is newer, as that of a checkout in use is.
    _run(project, "sleep", "1")
    _run(project, "git", "update-index", "--refresh", "--force-write-index")
    return project


def by_hand_s(project: Path, name: str) -> float:
    worktree = project.with_name(f"{project.name}-{name}")
    seconds = _cpu_s(project, [["git", "worktree", "add", "--quiet", "-b", name, str(worktree)]])
    _run(worktree, "sh", "-c", _WORK)
    seconds += _cpu_s(worktree, [["git", "add", "--all"], ["git", "commit", "--quiet", "-m", name]])
    return seconds + _cpu_s(project, [["git", "merge", "--quiet", name]])


def make_board(project: Path) -> dict[str, str]:
    """Returns the variables that give the app a data folder of its own, with nothing kept in it."""
    variables = {"KANBAN_HOME": f"{project}-home"}
    check = {
        "id": "tests",
        "command": sys.executable,
        "args": ["-m", "unittest", "discover", "-s", "tests", "-t", "."],
    }
    (script := Path(f"{project}-agent.sh")).write_text(_AGENT)
    _run(project, KANBAN, "init", variables=variables)
    (project / ".mwnn" / "verification.json").write_text(
        json.dumps({"version": 1, "commands": [check], "defaultChecks": ["tests"]})
    )
    settings = {
        "agents.script.command": f"/bin/sh {script}",
        "loop.agent": "script",
        "loop.verify_cards": "true",
    }
    for setting in settings.items():
        _run(project, KANBAN, "config", "set", *setting, variables=variables)
    return variables


def add_cards(project: Path, variables: Mapping[str, str], titles: Sequence[str]) -> None:
    for title in titles:
        fields = (
            "--column",
            "ready",
            "--assignee",
            "ai",
            "--description",
            "Do.",
            "--check",
            "It has a price",
        )
        _run(project, KANBAN, "task", "add", title, *fields, variables=variables)


def loop_s(project: Path, variables: Mapping[str, str], cards: int) -> float:
    """From the first dispatch to the last landing. Fails unless each card has landed by itself."""
    titles, check_log = [f"Item {number} of {cards}" for number in range(cards)], project.with_name("checks")
    add_cards(project, variables, titles)
    # With no rehearsal to take files over from, the first card pays for both of its checkouts.
    run = [KANBAN, "loop", "run", "--trust", "--skip-rehearsal"]
    check_log.write_text("")
    start = _run(project, "git", "rev-parse", "main").strip()
    seconds = _cpu_s(project, [run], variables)
    # A run with no card left is Python's start and the run's own.
    seconds -= _cpu_s(project, [run], variables)
    landed = _run(project, "git", "log", "--format=%s", f"{start}..main").splitlines()
    added = _run(project, "git", "diff", "--name-only", start, "main").splitlines()
    if sorted(landed) != titles or len(added) != 2 * cards:
        raise SystemExit(
            f"Not every card landed:\n{_run(project, KANBAN, 'task', 'list', variables=variables)}"
        )
    return seconds - sum(map(float, check_log.read_text().split()))


def _against(what: str, seconds: float, by_hand: float, most: float) -> Figure:
    measured = f"{span(seconds)} against {span(by_hand)}: {seconds / by_hand:.1f} times"
    return Figure(what, measured, f"{most:g} times", seconds <= most * by_hand)


def one_card_and_more() -> Iterator[Figure]:
    (folder := scratch() / "repository").mkdir()
    make_origin(origin := folder / "origin.git", _FILES)
    own = clone(origin, "by-hand")
    by_hand, first, further = [], [], []
    # In turns, since the cost of making files drifts.
    for turn in range(_TURNS):
        variables = make_board(project := clone(origin, f"app-{turn}"))
        by_hand.append(by_hand_s(own, f"first-{turn}"))
        first.append(loop_s(project, variables, 1))
        by_hand.append(by_hand_s(own, f"further-{turn}"))
        further.append(loop_s(project, variables, _FURTHER_CARDS) / _FURTHER_CARDS)
    yield _against(f"CPU of the first card, {_FILES:,} files", median(first), median(by_hand), 3)
    yield _against("Each further card", median(further), median(by_hand), 1.5)
