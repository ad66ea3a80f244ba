"""The command line: beside Backlog.md, and as the board and a card's past grow."""

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.boards import BACKLOG, KANBAN, backlog_of, board_of, long_card
from benchmarks.figures import Cost, Figure, cost_of, median_of, span

# Ours, and Backlog.md's. `{}` is the number of the run, so that each edit changes something.
_COMMANDS = {
    "list": ("task list --all --limit 0", "task list --plain"),
    "list --json": ("task list --all --limit 0 --json", "task list --plain"),
    "search": ("task search billing --limit 0", "search billing --plain"),
    "add": ("task add Card-{}", "task create Card-{}"),
    "edit": ("task edit card-gen-7 --title Title-{}", "task edit 8 --title Title-{}"),
}
_ONE_CARD = {"show": "task show card-gen-7", "note": "task note card-gen-7 Note-{}"} | {
    name: _COMMANDS[name][0] for name in ("add", "edit")
}
_TIMES_FASTER = {1000: 8, 10_000: 30}
_RUNS = 15
# A command of a tenth of a second meets a shared machine at its best or its worst, and seldom between.
_RUNS_BESIDE_BACKLOG = {1000: 31, 10_000: 3}
# In this order each is allowed, and leaves the card as the next needs it.
_ON_A_LONG_CARD = {
    "note": "task note {card} Note-{run}",
    "edit": "task edit {card} --title Title-{run}",
    "claim": "task claim {card}",
    "progress": "task progress {card} --pct {run} --note Step-{run}",
    "handoff": "handoff --task {card} --summary Done-{run}",
    "show": "task show {card} --tail 20",
}


def ours(words: str, count: int, run: int) -> Cost:
    return cost_of([KANBAN, *words.format(f"{run}-{count}").split()], board_of(count))


def beside_backlog() -> Iterator[Figure]:
    for count, wanted in _TIMES_FASTER.items():
        project = backlog_of(count)
        for name, (own, peers) in _COMMANDS.items():
            # Nobody gives an agent the texts of 10,000 cards.
            if "--json" in name and count > 1000:
                continue
            runs = range(_RUNS_BESIDE_BACKLOG[count])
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


def long_journal() -> Iterator[Figure]:
    boards = long_card(500), long_card(5000)
    costs = defaultdict[str, list[list[Cost]]](list)
    for run in range(1, _RUNS + 1):
        for name, words in _ON_A_LONG_CARD.items():
            commands = ((words.format(card=card, run=run).split(), project) for project, card in boards)
            costs[name].append(
                [cost_of([KANBAN, *command, "--json"], project) for command, project in commands]
            )
    for name, pairs in costs.items():
        short, long = (median_of(side).seconds for side in zip(*pairs, strict=True))
        measured = f"{span(long)} against {span(short)}: {long / short:.2f} times"
        yield Figure(
            f"`{name}`, a card with 5,000 events against 500", measured, "1.3 times", long <= 1.3 * short
        )
