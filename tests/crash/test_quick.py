"""The quick form of `scripts/crash-test`. It is a process of its own, since it forks and opens a window."""

import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT

QUICK = {"writers": 15, "loop": 3, "landing": 3, "chains": 8, "mixed": 4, "window": 2}
QUICK |= {"proof": 4, "environments": 4, "reviews": 4, "rollback": 8, "commands": 12}
QUICK |= {"pull-requests": 8, "links": 12, "server": 6, "schedule": 6, "large": 4}
# It deals no agent that hangs. That takes a short timeout, which any agent could miss on a busy machine.
SEED = 11


@pytest.mark.parametrize("part", QUICK)
@pytest.mark.long
@pytest.mark.timeout(900)
def test_it_holds(part, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.crash", f"--seed={SEED}", f"--only={part}", f"--{part}={QUICK[part]}"],
        cwd=ROOT,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    if done.stdout.startswith(f"{part}: skipped"):
        pytest.skip(done.stdout.splitlines()[0])
    assert done.stdout.startswith(f"{part}: {QUICK[part]} ")
