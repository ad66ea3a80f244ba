"""scripts/replay, on a small project with a src layout and an editable install, and on one for Node."""

import json
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.helpers import ROOT, commit_all, git, is_alive, wait_for
from tests.sandbox import stand_ins

REPLAY = [sys.executable, ROOT / "scripts" / "replay.py"]
PRICE = "def is_cheap(price):\n    return price < 10\n"
FREE = "\n\ndef is_free(price):\n    return price == 0\n"
TESTS = """\
import unittest

import shop


class Prices(unittest.TestCase):
    def test_cheap(self):
        self.assertTrue(shop.is_cheap(3))
"""
TEST_OF_FREE = "\n    def test_free(self):\n        self.assertTrue(shop.is_free(0))\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "my shop"
    files = {
        ".gitignore": ".venv/\n__pycache__/\n",
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
        "src/shop/__init__.py": PRICE,
        "tests/__init__.py": "",
        "tests/test_shop.py": TESTS,
    }
    write(folder, files)
    commit_all(folder)
    write(folder, {"src/shop/__init__.py": PRICE + FREE, "tests/test_shop.py": TESTS + TEST_OF_FREE})
    git(folder, "commit", "-qam", "Tell what is free", "-m", "## Why\n\nPeople ask.")
    write(folder, {"README.md": "A shop.\n"})
    commit_all(folder)
    venv.create(folder / ".venv", symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder / ".venv")})
    write(Path(packages), {"shop.pth": f"{folder / 'src'}\n"})
    return folder


def state_of(clone):
    questions = (
        "status -b --short --ignored",
        "for-each-ref",
        "worktree list",
        "reflog",
        "config -l",
    )
    lines = [line for question in questions for line in git(clone, *question.split()).splitlines()]
    return [line for line in lines if "__pycache__" not in line]


def replay(*arguments):
    return subprocess.run([*REPLAY, *arguments], capture_output=True, encoding="utf-8")


@pytest.fixture
def node_clone(tmp_path):
    folder, head = (
        tmp_path / "my shop",
        'const { test } = require("node:test");\nconst assert = require("node:assert");\n',
    )
    code = "exports.isCheap = (price) => price < 10;\n"
    tests = f'{head}const shop = require("../shop.js");\n'
    tests += '\ntest("cheap", () => {\n  assert.ok(shop.isCheap(3));\n});\n'
    manifest = '{"name": "shop", "version": "1.0.0", "scripts": {"test": "node --test"}}\n'
    write(folder, {"package.json": manifest, "shop.js": code, "test/shop.test.js": tests})
    commit_all(folder)
    code += "exports.isFree = (price) => price === 0;\n"
    tests += '\ntest("free", () => {\n  assert.ok(shop.isFree(0));\n});\n'
    write(folder, {"shop.js": code, "test/shop.test.js": tests})
    git(folder, "commit", "-qam", "Tell what is free")
    return folder


@pytest.mark.long
@pytest.mark.parametrize("sandbox", ["off", "on"])
@pytest.mark.parametrize("kind", ["clone", "node_clone"])
def test_a_real_change_lands_and_spoiled_ones_do_not(request, kind, sandbox):
    if sandbox == "on":
        stand_ins.skip_unless_it_works()
    before = state_of(clone := request.getfixturevalue(kind))
    values = {"loop.held_lines_minutes": "0", "loop.fix_attempts": "0", "sandbox.mode": sandbox}
    settings = (word for pair in values.items() for word in ("--set", *pair))

    done = replay(clone, "--commits=1", "--only=code", "--spoil=syntax,deleted-test", "--json", *settings)

    assert done.returncode == 0, done.stderr
    [commit] = json.loads(done.stdout)["commits"]
    assert commit["subject"] == "Tell what is free"
    assert commit["has_test_that_needs_it"]
    assert not commit["changes_expectation"]
    verdicts = {trial["change"]: trial["verdict"] for trial in commit["trials"]}
    assert verdicts == {"real": "landed", "syntax": "failed", "deleted-test": "to a person"}
    assert state_of(clone) == before


def test_ctrl_c_ends_the_checks_and_gives_the_clone_back(clone, tmp_path):
    pid_file = tmp_path / "pid"
    waits = f"import os, time\nprint(os.getpid(), file=open({str(pid_file)!r}, 'w'))\ntime.sleep(100)\n"
    write(clone, {"tests/test_slow.py": waits})
    commit_all(clone)
    write(clone, {"README.md": "A slow shop.\n"})
    commit_all(clone)
    before = state_of(clone)

    with subprocess.Popen([*REPLAY, clone, "--commits=1", "--test-command=true"]) as running:
        wait_for(lambda: running.poll() is not None or (pid_file.exists() and pid_file.read_text()))
        running.send_signal(signal.SIGINT)

    assert running.returncode == 130
    assert not is_alive(int(pid_file.read_text()))
    assert state_of(clone) == before


def test_uncommitted_work_is_refused_and_kept(clone):
    write(clone, {"README.md": "Half a thought"})

    done = replay(clone)

    assert done.returncode == 2
    assert "README.md" in done.stderr
    assert (clone / "README.md").read_text() == "Half a thought"
