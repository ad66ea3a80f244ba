"""The window: opening, using it, leaving it alone, and on the largest board."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

import frontmatter

from benchmarks import commands
from benchmarks.boards import board_of, forget_index, scratch
from benchmarks.figures import Cost, Figure, median_of, probed, span, within
from tests.doubles import make_history

_CARDS = 10_000


def _opened(project: Path | str) -> dict[str, float]:
    found: dict[str, float] = probed("opening", project)
    return found


def _warm(count: int, runs: int) -> Cost:
    opened = [_opened(board_of(count)) for _ in range(runs)]
    return median_of([Cost(one["complete"], one["megabytes"]) for one in opened])


def _plain_read(project: Path) -> float:
    began = perf_counter()
    for path in (project / ".mwnn" / "cards").iterdir():
        frontmatter.load(str(path))
    return perf_counter() - began


def opening() -> Iterator[Figure]:
    project = board_of(_CARDS)
    runs = [
        (probed("empty_window"), probed("first_paint", project)["first_cards"], _opened(project))
        for _ in range(11)
    ]
    pairs = [(empty, opened) for empty, _, opened in runs]
    empty, ours = (
        median_of([Cost(one["first_cards"], one["megabytes"]) for one in side])
        for side in zip(*pairs, strict=True)
    )
    painted = statistics.median(first for _, first, _ in runs)
    slower, larger = painted / empty.seconds, ours.megabytes / empty.megabytes
    against = f"{span(painted)} against {span(empty.seconds)} for an empty window: {slower:.1f} times"
    yield Figure("First paint of 10,000 cards, index warm", against, "2 times", slower <= 2)
    yield Figure(
        "Until the window takes input", f"{span(ours.seconds)}: {ours.seconds / empty.seconds:.1f} times"
    )
    pause = statistics.median(one["longest_pause"] for _, one in pairs)
    yield Figure("The longest pause after that, while the rest of the program loads", span(pause))
    against = f"{ours.megabytes:.0f} MB against {empty.megabytes:.0f} MB: {larger:.1f} times"
    yield Figure("Its peak memory, with every card loaded", against, "2.5 times", larger <= 2.5)

    cold, plain = [], []
    for _ in range(7):
        forget_index(project)
        cold.append(_opened(project))
        plain.append(_plain_read(project))
    first, complete, pause = (
        statistics.median(one[name] for one in cold) for name in ("first_cards", "complete", "longest_pause")
    )
    yield Figure("No index: first cards, and longest pause after them", f"{span(first)}; {span(pause)}")
    slower = complete / (read := statistics.median(plain))
    against = f"{span(complete)} against {span(read)} for python-frontmatter: {slower:.1f} times"
    yield Figure("No index: every card", against, "2 times", slower <= 2)


def using() -> Iterator[Figure]:
    found = probed("using", board_of(_CARDS))
    yield within("A scrolled frame, 10,000 cards", found["scroll"], 0.008)
    yield within("A drop, until the card is painted in its new place", found["drop"], 0.016)
    yield Figure(
        "The same, until it is on the disk and painted as saved", span(statistics.median(found["drop_saved"]))
    )
    yield within("A filter keystroke, with every card's whole text searched", found["keystroke"], 0.016)
    yield within("An outside edit, painted", found["outside_edit"], 0.15)


def idle() -> Iterator[Figure]:
    found = probed("idle", board_of(_CARDS))
    measured = f"{found['share']:.2%} of a core; {found['written']} bytes written"
    yield Figure(
        "An idle window, 30 s", measured, "0.5%; none", found["share"] < 0.005 and not found["written"]
    )


def insights() -> Iterator[Figure]:
    make_history.write_history(project := scratch() / "history", _CARDS)
    yield Figure("No index, and a journal for each card: every card", span(_opened(project)["complete"]))
    runs = [probed("insights", project) for _ in range(3)]
    seconds = statistics.median(one["seconds"] for one in runs)
    yield Figure(f"Opening Insights on its {runs[0]['events']:,} events", span(seconds))
    for name, what in {
        "opening": "on opening it",
        "ranges": "on choosing another range",
        "past": "on going to the board in the past, through it, and back",
    }.items():
        yield within(f"The longest pause {what}", [one[name] for one in runs], 0.05)


def largest() -> Iterator[Figure]:
    def cold(count: int) -> Cost:
        forget_index(board_of(count))
        opened = _opened(board_of(count))
        return Cost(opened["complete"], opened["megabytes"])

    for what, measure in {
        "opening with no index": cold,
        "opening, index warm": lambda count: _warm(count, 3),
        "`list`": lambda count: median_of([commands.ours("task list", count, run) for run in range(3)]),
    }.items():
        small, large = measure(_CARDS), measure(100_000)
        slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
        measured = f"{large} against {small}: {slower:.1f} and {larger:.1f} times"
        yield Figure(f"100,000 cards against 10,000: {what}", measured, "12 times", max(slower, larger) <= 12)
