"""The crash tests: kill -9 in all work of several steps; git and unruly agents mixed; a faulty night."""

import argparse
import gc
import importlib
import itertools
import random
import shutil
import sys
import tempfile
import time
import traceback
from functools import partial
from pathlib import Path

import pytest

from tests.crash import (
    chains,
    commands,
    environments,
    landings,
    large,
    links,
    loops,
    mixing,
    proofs,
    pulls,
    reviews,
    rollbacks,
    schedules,
    serving,
    writers,
)
from tests.crash.machine import Tally

# Each part's module, and how many kills it has in a full run.
_KILLED = {
    "writers": (writers, 600),
    "loop": (loops, 250),
    "landing": (landings, 150),
    "chains": (chains, 60),
    "proof": (proofs, 60),
    "environments": (environments, 60),
    "large": (large, 80),
    "reviews": (reviews, 40),
    "rollback": (rollbacks, 80),
    "commands": (commands, 100),
    "pull-requests": (pulls, 60),
    "links": (links, 150),
    "server": (serving, 60),
    "schedule": (schedules, 40),
}
_CARDS = {"mixed": 120, "window": 200}
# The commands import these late. Here they are imported once, and not again by each victim.
_LATE = (
    *("cli.command_table", "cli.importing", "cli.links", "cli.loop_run", "cli.schedule", "cli.serve"),
    *("cli.work_commands", "delivery.landing", "links.plane.connector", "store.mirror"),
)


def _options():
    """The seed, and the count of each part that is to run."""
    parser = argparse.ArgumentParser(prog="scripts/crash-test", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    usual = {part: kills for part, (_, kills) in _KILLED.items()} | _CARDS
    parser.add_argument("--only", nargs="+", choices=usual, metavar="PART", help="leave the other parts out")
    for part, count in usual.items():
        unit = "CARDS" if part in _CARDS else "KILLS"
        parser.add_argument(
            f"--{part}", dest=part, type=int, default=count, metavar=unit, help=f"else {count}"
        )
    given = vars(parser.parse_args())
    return given["seed"], {part: given[part] for part in given["only"] or usual if given[part]}


def _kill(part, kills, seed, root):
    tally, (module, _) = Tally(), _KILLED[part]
    for number in itertools.count():
        if tally.kills >= kills:
            break
        module.one_board(root / f"{part}-{number}", random.Random(f"{seed} {part} {number}"), tally, kills)
    return f"{tally.kills} kills", {name: dict(counts.most_common()) for name, counts in tally.counts.items()}


def _mix(cards, seed, root):
    return f"{cards} cards", mixing.run(root / "mixed", random.Random(f"{seed} mixed"), cards)


def _night(cards, seed, root):
    # Last, since a process that has loaded Qt cannot fork safely.
    from tests.crash import night

    return f"{cards} cards", night.run(root / "window", random.Random(f"{seed} window"), cards)


def _listed(values):
    return ", ".join(f"{name} {value}" for name, value in values.items())


def _row(part, done, seconds, counts):
    """For the table in docs/crash-tests.md."""
    shown = [values for heading, values in counts.items() if heading not in ("inside", "stages", "boards")]
    return f"| `{part}` | {done} | {seconds:.0f} s | {'; '.join(map(_listed, shown))} |"


def main():
    (seed, wanted), root = _options(), Path(tempfile.mkdtemp(prefix="kanban-crash-")).resolve()
    # A victim cannot remove its temporary files.
    tempfile.tempdir = str(root)
    for name in _LATE:
        importlib.import_module(f"kanban_desktop.{name}")
    # Or each victim's first collection would copy all of this process's memory.
    gc.freeze()
    rows = []
    for part in filter(wanted.__contains__, (*_KILLED, *_CARDS)):
        started = time.monotonic()
        try:
            perform = {"mixed": _mix, "window": _night}.get(part, partial(_kill, part))
            done, counts = perform(wanted[part], seed, root)
        except pytest.skip.Exception as reason:
            print(f"{part}: skipped, since {reason}")
            continue
        except Exception:
            traceback.print_exc()
            sys.exit(f"{part}: FAILED with seed {seed}. Its files are kept in {root}")
        print(f"{part}: {done} passed in {(seconds := time.monotonic() - started):.0f} s")
        for heading, values in counts.items():
            print(f"  {heading}: {_listed(values)}", flush=True)
        rows.append(_row(part, done, seconds, counts))
    print(
        "",
        "| Part | Passed | Time | Where the kills fell, and what was seen |",
        "|---|---|---|---|",
        *rows,
        sep="\n",
    )
    shutil.rmtree(root)


main()
