"""Replays a project's last commits as cards, real and spoiled, and says which verdicts are wrong."""

import argparse
import json
import shlex
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from replaying import board, changes, programs, report, spoilers
from replaying.changes import Change
from replaying.clone import Clone
from replaying.facts import Facts
from replaying.plain_tests import PlainTests
from replaying.programs import ReplayError

_EXIT_CODES = (
    "Exit codes: 0 every verdict is right, 1 one is wrong or the clone's own files were changed, "
    "2 nothing could be replayed, 130 stopped."
)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def _spoiler_names(text: str) -> list[str]:
    names = text.split(",")
    if text not in spoilers.GROUPS and (unknown := [name for name in names if name not in spoilers.ALL]):
        raise argparse.ArgumentTypeError(f"there is no spoiler {unknown[0]!r}; --help lists them")
    return names


def _options() -> argparse.Namespace:
    listed = "\n".join(f"  {name:<21}{spoil.__doc__}" for name, spoil in spoilers.ALL.items())
    parser = argparse.ArgumentParser(
        prog="scripts/replay",
        description=__doc__,
        epilog=f"spoilers:\n{listed}\n\n{_EXIT_CODES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("clone", type=Path, metavar="CLONE", help="a clone of the project, set up as its README says")
    add("--commits", type=_positive, default=5, metavar="N", help="the last N first-parent commits; 5")
    add("--only", choices=("code", "tested"), help="only commits that change code, or code and tests")
    add("--commit", action="append", metavar="REV", help="this commit instead; may be repeated")
    add(
        "--spoil",
        type=_spoiler_names,
        default=["all"],
        metavar="WHICH",
        help="none, syntax, some (syntax and three others in turn), all (the default), or names with commas",
    )
    add("--no-real", action="store_true", help="replay only the spoiled changes")
    add("--test-command", type=shlex.split, metavar="LINE", help="how to run the tests without the app")
    add("--cache", type=Path, metavar="DIR", help="keep those runs' results here, for the next replay")
    add("--logs", type=Path, metavar="DIR", help="keep each commit's board, diffs and receipts here")
    own = [str(Path(sys.executable).with_name("kanban"))]
    add("--kanban", type=shlex.split, default=own, metavar="LINE", help="another kanban command to try")
    add("--set", nargs=2, action="append", default=[], metavar=("KEY", "VALUE"), help="a setting of the app")
    add("--json", action="store_true", help="print one JSON object; the lines go to standard error")
    return parser.parse_args()


def _replay(
    options: argparse.Namespace, clone: Clone, facts: Facts, turn: int, scratch: Path
) -> Iterator[report.Trial]:
    change = facts.change
    attempts = [] if options.no_real else [spoilers.Attempt(spoilers.REAL, change.edits)]
    attempts += spoilers.apply(options.spoil, facts, turn)
    if not attempts:
        return
    logs = options.logs and options.logs.resolve() / change.short
    with board.opened(clone, change, scratch, board.App(options.kanban, options.set), logs) as opened:
        for attempt in attempts:
            yield report.judge(facts, attempt, opened.try_card(attempt))


def _run(options: argparse.Namespace, scratch: Path) -> report.Replay:
    lines = sys.stderr if options.json else sys.stdout
    clone = Clone(options.clone, scratch)
    chosen: list[Change] = (
        [changes.read(clone, revision) for revision in options.commit]
        if options.commit
        else changes.latest(clone, options.commits, options.only)
    )
    tests = PlainTests(clone, scratch / "plain", options.test_command, options.cache)
    replay = report.Replay(clone.path.name, clone.head, shlex.join(tests.command))
    with clone.borrowed() as replay.changed_in_clone:
        for place, change in enumerate(chosen):
            facts = Facts(change, tests)
            commit = report.Commit.of(facts)
            replay.commits.append(commit)
            print(commit.heading(), file=lines, flush=True)
            # Each project begins its turns with other spoilers, and with the same ones in every replay.
            turn = int(clone.head, 16) + place
            for trial in _replay(options, clone, facts, turn, scratch):
                commit.trials.append(trial)
                print(trial.line(), file=lines, flush=True)
    return replay


def main() -> int:
    options = _options()
    programs.stop_on_signals()
    try:
        with tempfile.TemporaryDirectory(prefix="replay-") as scratch:
            replay = _run(options, Path(scratch).resolve())
    except ReplayError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. The clone is as it was.", file=sys.stderr)
        return 130
    if options.json:
        print(json.dumps({**asdict(replay), "totals": replay.totals()}, indent=2))
    else:
        print(f"\n{replay.summary()}")
    return 1 if replay.totals()["wrong"] or replay.changed_in_clone else 0


if __name__ == "__main__":
    sys.exit(main())
