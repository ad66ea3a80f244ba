"""The quick form of `scripts/crash-test`. It is a process of its own, since it forks and opens a window."""

import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT

QUICK = {"writers": 15, "loop": 3, "landing": 3, "chains": 8, "mixed": 4, "window": 2}
# It deals no agent that hangs. That takes a short timeout, which any agent could miss on a busy machine.
SEED = 11


@pytest.mark.parametrize("part", QUICK)
@pytest.mark.long
def test_it_holds(part, tmp_path):
    counts = [f"--{name}={count if name == part else 0}" for name, count in QUICK.items()]
    done = subprocess.run(
        [sys.executable, "-m", "tests.crash", f"--seed={SEED}", *counts],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and done.stdout.startswith(f"{part}: {QUICK[part]} "), done.stderr
