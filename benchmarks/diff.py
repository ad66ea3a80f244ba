"""A large diff: opening it, and scrolling through it."""

import random
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import kanban_desktop
from benchmarks.boards import scratch
from benchmarks.figures import Figure, probed, span, within
from kanban_desktop.delivery import branching, card_worktree
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.ops import cards
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace.repository import Repository

_FILES, _LINES_EACH, _HUNKS_EACH = 200, 400, 10
_OPENINGS = 9


def _code() -> list[str]:
    """The app's own, for lines of real length and syntax."""
    modules = sorted(Path(kanban_desktop.__file__).parent.rglob("*.py"))
    sources = [path.read_text(encoding="utf-8").splitlines() for path in modules]
    return [line for lines in sources for line in lines]


def _versions() -> Iterator[tuple[str, list[str], list[str]]]:
    """In each hunk four lines are reworded and two are added: 100 changed lines to a file."""
    code, chance = _code(), random.Random(0)
    for number in range(_FILES):
        start = chance.randrange(len(code) - _LINES_EACH)
        old = code[start : start + _LINES_EACH]
        new = list(old)
        for at in range(_LINES_EACH - 20, 0, -_LINES_EACH // _HUNKS_EACH):
            reworded = [f"{line.replace('self', 'this', 1)}  # {at}" for line in old[at : at + 4]]
            new[at : at + 4] = [*reworded, f"    first_{at} = {number}", f"    second_{at} = [first_{at}]"]
        yield f"src/part_{number // 20}/module_{number}.py", old, new


def _write(file: Path, lines: list[str]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _make_project(project: Path) -> None:
    versions = list(_versions())
    for name, old, _ in versions:
        _write(project / name, old)
    BoardFolder.at(project).create()
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    for words in (["init", "-q", "-b", "main"], ["add", "src"], ["commit", "-q", "-m", "Start"]):
        subprocess.run([*git, *words], cwd=project, check=True)
    with closing(LocalBoard(project)) as board:
        card = board.call(cards.add, "A large change", column="verify").card
        repository = Repository.of(project)
        assert repository, "it was just made"
        workspace = CardWorkspace(board.folder, card := branching.branch_off(board, card, repository))
        assert workspace.branch, "it was just made"
        card_worktree.restore_worktree(board, workspace.branch, is_new=True)
        for name, _, new in versions:
            _write(workspace.folder / name, new)
        card_worktree.commit_work(board, card, workspace, "Work")


def reviewing() -> Iterator[Figure]:
    _make_project(project := scratch() / "diff")
    runs = [probed("diff", project, "scroll" if run == 0 else "open") for run in range(_OPENINGS)]
    size = f"{runs[0]['files']} files and {runs[0]['lines']:,} changed lines"
    yield within(f"Opening a diff of {size}", [run["opening"] for run in runs], 0.3)
    reading = statistics.median(run["reading"] for run in runs)
    yield Figure("Before that, once for the card: reading its worktree and evidence", span(reading))
    yield within("A scrolled frame of it, side by side", runs[0]["wheel"], 0.008)
    yield within("The same in one column", runs[0]["wheel_unified"], 0.008)
    page = runs[0]["page"]
    yield Figure(
        "A frame with every line new, as after Page Down",
        f"{span(statistics.median(page))} (slowest {span(max(page))})",
    )
