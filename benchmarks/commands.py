"""The command line: beside Backlog.md, and as the board grows."""

from collections.abc import Iterator

from benchmarks.boards import BACKLOG, KANBAN, backlog_of, board_of
from benchmarks.figures import Cost, Figure, cost_of, median_of, span

# Ours, and Backlog.md's. `{}` is the number of the run, so that each edit changes something.
_COMMANDS = {
    "list": ("task list --all --limit 0", "task list --plain"),
    "search": ("task search billing --limit 0", "search billing --plain"),
    "add": ("task add Card-{}", "task create Card-{}"),
    "edit": ("task edit card-gen-7 --title Title-{}", "task edit 8 --title Title-{}"),
}
_ONE_CARD = {"show": "task show card-gen-7", "note": "task note card-gen-7 Note-{}"} | {
    name: _COMMANDS[name][0] for name in ("add", "edit")
}
_TIMES_FASTER = {1000: 8, 10_000: 30}
_RUNS = 7


def ours(words: str, count: int, run: int) -> Cost:
    return cost_of([KANBAN, *words.format(f"{run}-{count}").split()], board_of(count))


def beside_backlog() -> Iterator[Figure]:
    for count, wanted in _TIMES_FASTER.items():
        project = backlog_of(count)
        for name, (own, peers) in _COMMANDS.items():
            runs = range(5 if count <= 1000 else 3)
            # In turns, so that whatever else the machine does falls on both.
            pairs = [
                (ours(own, count, run), cost_of([BACKLOG, *peers.format(run).split()], project))
                for run in runs
            ]
            we, they = (median_of(side) for side in zip(*pairs, strict=True))
            faster, share = they.seconds / we.seconds, we.megabytes / they.megabytes
            yield Figure(
                f"`{name}`, {count:,} cards",
                f"{we} against {they}: {faster:.1f} times faster in {share:.0%} of the memory",
                f"{wanted} times; 25%",
                faster >= wanted and share <= 0.25,
            )


def one_card() -> Iterator[Figure]:
    for name, words in _ONE_CARD.items():
        pairs = [(ours(words, 100, -run), ours(words, 10_000, -run)) for run in range(1, _RUNS + 1)]
        small, large = (median_of(side).seconds for side in zip(*pairs, strict=True))
        measured = f"{span(large)} against {span(small)}: {large / small:.2f} times"
        yield Figure(f"`{name}`, 10,000 cards against 100", measured, "1.3 times", large <= 1.3 * small)
