"""The crash tests: kill -9 in writers, the loop and landing; git and unruly agents mixed; a faulty night."""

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

from tests.crash import chains, landings, loops, mixing, writers
from tests.crash.machine import Tally

_KILLED = {"writers": writers, "loop": loops, "landing": landings, "chains": chains}
# The commands import these late. Here they are imported once, and not again by each victim.
_LATE = ("cli.command_table", "cli.loop_run", "cli.work_commands", "delivery.landing", "store.mirror")


def _options():
    parser = argparse.ArgumentParser(prog="scripts/crash-test", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--writers", type=int, default=600, metavar="KILLS")
    parser.add_argument("--loop", type=int, default=250, metavar="KILLS")
    parser.add_argument("--landing", type=int, default=150, metavar="KILLS")
    parser.add_argument("--chains", type=int, default=60, metavar="KILLS")
    parser.add_argument("--mixed", type=int, default=120, metavar="CARDS")
    parser.add_argument("--window", type=int, default=200, metavar="CARDS")
    return parser.parse_args()


def _kill(part, kills, seed, root):
    tally = Tally()
    for number in itertools.count():
        if tally.kills >= kills:
            break
        _KILLED[part].one_board(
            root / f"{part}-{number}", random.Random(f"{seed} {part} {number}"), tally, kills
        )
    return f"{tally.kills} kills", {name: dict(counts.most_common()) for name, counts in tally.counts.items()}


def _mix(cards, seed, root):
    return f"{cards} cards", mixing.run(root / "mixed", random.Random(f"{seed} mixed"), cards)


def _night(cards, seed, root):
    # Last, since a process that has loaded Qt cannot fork safely.
    from tests.crash import night

    return f"{cards} cards", night.run(root / "window", random.Random(f"{seed} window"), cards)


def main():
    options, root = _options(), Path(tempfile.mkdtemp(prefix="kanban-crash-")).resolve()
    # A victim cannot remove its temporary files.
    tempfile.tempdir = str(root)
    for name in _LATE:
        importlib.import_module(f"kanban_desktop.{name}")
    # Or each victim's first collection would copy all of this process's memory.
    gc.freeze()
    for part in (*_KILLED, "mixed", "window"):
        if not (count := getattr(options, part)):
            continue
        started = time.monotonic()
        try:
            perform = {"mixed": _mix, "window": _night}.get(part, partial(_kill, part))
            done, counts = perform(count, options.seed, root)
        except Exception:
            traceback.print_exc()
            sys.exit(f"{part}: FAILED with seed {options.seed}. Its files are kept in {root}")
        print(f"{part}: {done} passed in {time.monotonic() - started:.0f} s")
        for heading, values in counts.items():
            print(
                f"  {heading}: " + ", ".join(f"{name} {value}" for name, value in values.items()), flush=True
            )
    shutil.rmtree(root)


main()
