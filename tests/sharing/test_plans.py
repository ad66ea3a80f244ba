import subprocess

import pytest

from tests.helpers import KANBAN, add, kanban


@pytest.fixture
def card(board):
    return add(board)


def save(run, body, *more):
    return run("plan", "save", "--title", "Steps", "--body", body, *more)


def test_each_save_is_a_version(run, card):
    first, second = (save(run, body, "--task", card) for body in ("a\nb", "a\nc"))
    assert (second["id"], second["supersedes_id"]) == (f"PL-{card}-02", first["id"])
    assert save(run, "whole")["id"] == "PL-0001"
    assert run("task", "show", card)["plan_id"] == run("plan", "show", "--task", card)["id"] == second["id"]
    assert [one["status"] for one in run("plan", "history", first["id"])] == ["active", "superseded"]
    assert [one["id"] for one in run("plan", "list")] == ["PL-0001", second["id"]]
    assert [one["body_lines"] for one in run("plan", "list", "--all", "--scope", "task")] == [2, 2]
    assert run("plan", "at", "--task", card, "--ts", str(first["created_at"]))["body"] == "a\nb"
    assert run("plan", "at", "--ts", "2001-01-01", code=2)["error"]["details"]["reason"] == "plan_not_found"
    assert run("plan", "diff", first["id"], second["id"])["diff"].endswith(" a\n-b\n+c")


def test_only_a_cards_own_version_can_be_put_in_force(run, board, card):
    first = save(run, "a", "--task", card)["id"]
    second = save(run, "b", "--task", card, "--no-attach")["id"]
    assert run("task", "list")[0]["plan_id"] == first
    assert run("plan", "attach", second, "--task", card)["plan_id"] == second
    assert run("plan", "attach", second, "--task", add(board), code=2)


def test_a_long_diff_says_that_it_was_cut(run):
    ids = [save(run, "\n".join(f"{word}{n}" for n in range(300)))["id"] for word in "ab"]
    found = run("plan", "diff", *ids)
    assert (found["truncated"], found["added"], found["diff"].count("\n")) == (True, 300, 399)


def test_a_plan_comes_from_a_file_as_people_save_it(run, project, tmp_path):
    file, words = tmp_path / "plan.md", ("plan", "save", "--title", "T", "--body-file")
    file.write_bytes("\ufeff# 计划\r\nStep\r\n".encode())
    assert run(*words, str(file))["body"] == "# 计划\nStep"
    assert kanban(project, "plan", "show", "PL-0001", "--raw").stdout == "# 计划\nStep\n"
    for content, cause in [
        ("x".encode("utf-16"), "not UTF-8"),
        (b" \n", "some text"),
        (b"x" * 300_000, "256 KB"),
    ]:
        file.write_bytes(content)
        assert cause in run(*words, str(file), code=1)["error"]["message"]
    subprocess.run([*KANBAN, *words, "-"], input=b"Piped", cwd=project, check=True, capture_output=True)
    assert [one["body_chars"] for one in run("plan", "list", "--all")] == [5, 9]
