"""Each folder of tests/data/released has a board that a release wrote, and what its commands said of it.

They are never changed. A release with a new format adds a folder.
"""

import json
import shutil

import pytest

from tests.helpers import ROOT, configure


def as_far_as(old, new):
    """`new` without the keys that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


@pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/data/released").iterdir()), ids=lambda path: path.name
)
def test_a_released_board_opens_whole_and_takes_a_change(release, run, tmp_path, monkeypatch):
    shutil.copytree(release / "board", tmp_path / "corner-shop" / ".mwnn")
    configure("agents.demo-script.command", ["true"])
    monkeypatch.chdir(tmp_path / "corner-shop")
    for command, answer in map(json.loads, (release / "answers.jsonl").read_text("utf-8").splitlines()):
        assert as_far_as(answer, run(*command)) == answer, command
    for task in run("task", "list", "--all"):
        run("task", "note", task["id"], "Still here.")
    assert run("rebuild")["drift"] == []
    assert run("config", "show", "loop.verify_cards")
    assert not run.warnings
