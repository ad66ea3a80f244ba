import json
import os
import subprocess
import sys

import pytest

from tests.helpers import add, configure, file_of, kanban


def test_a_cards_life(run):
    task = run(
        "task",
        "add",
        "Export",
        "--check",
        "a, b",
        "--check",
        "c",
        "--assignee",
        "ai",
        "--label",
        "x, y",
        "-p",
        "0",
    )
    assert (task["status"], task["labels"], task["assignee"]["kind"]) == ("todo", ["x", "y"], "ai")
    assert [item["text"] for item in task["checklist"]] == ["a, b", "c"]
    ending = task["id"][-5:]
    edited = run("task", "edit", ending, "--title", "Export all", "-d", "As CSV", "--estimate", "1h30m")
    assert (edited["body"], edited["estimate_ms"], edited["priority"]) == ("As CSV", 5_400_000, 0)
    assert run("task", "move", ending, "in progress")["status"] == "doing"
    assert "Halfway" in run("task", "note", ending, "Halfway")["activity"]
    assert [event["type"] for event in run("task", "show", ending, "--tail", "2")["timeline"]] == [
        "moved",
        "note",
    ]
    run("task", "move", ending, "done")
    assert run("task", "list") == []
    assert [found["title"] for found in run("task", "list", "--all") + run("task", "search", "csv")] == [
        "Export all"
    ] * 2


def test_list_filters_and_says_when_it_is_cut_short(run):
    first = run("task", "add", "First", "--label", "api")["id"]
    run("task", "add", "Waits", "--blocked-by", first, "-p", "1")
    later = run("task", "add", "Later", "--backlog", "--parent", first)["id"]

    def listed(*flags):
        return [task["title"] for task in run("task", "list", *flags)]

    assert listed() == ["Later", "First", "Waits"]
    assert listed("-l", "API") == ["First"]
    assert listed("-s", "backlog,done") == listed("--parent", first) == ["Later"]
    assert listed("--sort", "priority", "--limit", "1") == ["Waits"]
    assert "Showing 1 of 3" in run.warnings
    assert listed("--ready") == []
    run("task", "edit", later, "--parent", "none")
    assert listed("--ready") == ["First"]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["task", "add", " "], 1, "needs a title"),
        (["task", "add", "x", "-p", "9"], 1, "0 (urgent) to 4"),
        (["task", "add", "x", "--assignee", "bob"], 1, "ai, human or none"),
        (["task", "add", "x", "--estimate", "soon"], 1, "not a duration"),
        (["task", "add", "x", "--column", "Nowhere"], 1, "The columns are Backlog"),
        (["task", "list", "-s", "open"], 1, "not one of"),
        (["task", "frob"], 1, "invalid choice"),
        (["task", "show", "nope"], 2, "no card"),
        (["init"], 2, "already has a board"),
        (["--board", "..", "task", "list"], 5, "no board"),
        (["loop", "run"], 2, "No agent CLI was found"),
        (["loop", "run", "--agent", "hal"], 1, "The agents are copilot"),
    ],
)
def test_refusals_have_their_code_and_reason(run, arguments, code, words):
    error = run(*arguments, code=code)["error"]
    assert error["code"] == code
    assert words in error["message"]


def test_the_board_is_found_from_a_folder_below_it(board, project):
    add(board, "Found")
    (project / "a" / "b").mkdir(parents=True)
    assert "Found" in kanban(project / "a" / "b", "task", "list").stdout


def test_a_broken_card_is_named_and_a_title_cannot_steer_the_terminal(board, project):
    add(board, "\x1b[2J\x1b]0;x\x07[bold]Plain")
    file_of(board, "bad").write_text("oops")
    done = kanban(project, "task", "list")
    assert "[bold]Plain" in done.stdout
    assert "\x1b" not in done.stdout
    assert "bad.md: it does not start with" in done.stderr


def test_chinese_and_emoji_survive_a_locale_that_is_not_utf8(tmp_path, agent):
    project = tmp_path / "项目 🎉"
    project.mkdir()
    agent.does("""
        for byte in ("输出 🎉 " + title + "\\n").encode():
            os.write(1, bytes([byte])); time.sleep(0.002)
        assert card_file.exists()
        report()
    """)
    env = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    kanban(project, "init", env=env)
    kanban(project, "task", "add", "修复 🎉", "-d", "描述", "--check", "一", "--assignee", "ai", env=env)
    kanban(project, "loop", "run", env=env)
    assert "Verify\tP2\tHuman\t修复 🎉" in kanban(project, "task", "list", env=env).stdout
    [log] = (project / ".mwnn" / "local" / "runs").iterdir()
    assert "输出 🎉 修复 🎉" in log.read_text(encoding="utf-8")


def test_a_card_command_imports_nothing_heavy(project):
    code = """if True:
        import sys
        from kanban_desktop.cli.main import main
        assert main(["task", "list"]) == 0
        assert "kanban_desktop.ops.cards" not in sys.modules
        assert main(["task", "add", "list"]) == main(["task", "list"]) == 0
        heavy = {"PySide6", "pydantic", "asyncio", "watchdog", "psutil", "mcp", "tomlkit", "httpx2"}
        heavy |= {f"kanban_desktop.{name}" for name in ("insights", "imports", "links", "loop", "delivery")}
        assert not heavy & sys.modules.keys()
    """
    subprocess.run([sys.executable, "-c", code], cwd=project, check=True, capture_output=True)


def test_a_list_in_json_loads_nothing_that_reads_a_journal(project):
    kanban(project, "task", "add", "Invoice")
    code = """if True:
        import sys
        from kanban_desktop.cli.main import main
        main(["task", "list", "--json"])
        print(*sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", code], cwd=project, check=True, capture_output=True)
    listed, modules = done.stdout.decode().splitlines()
    assert [task["title"] for task in json.loads(listed)] == ["Invoice"]
    assert not {"kanban_desktop.store.journal", "kanban_desktop.model.reducer"} & set(modules.split())


def test_a_bad_setting_is_named_and_a_board_cannot_choose_the_program(board, project, agent):
    configure("loop.fix_attempts", "many")
    board.folder.settings.write_bytes(
        b'\xef\xbb\xbf[agents.script]\r\ncommand = ["false"]\r\n[loop]\r\nagnet = 1\r\n'
    )
    add(board)
    errors = kanban(project, "loop", "run").stderr
    assert "`loop.fix_attempts` must be a whole number" in errors
    assert "`loop.agnet` is not a setting" in errors
    assert "`agents.script.command` counts only in your own settings" in errors
    assert len(agent.launches) == 3


def test_help_says_which_flags_may_be_repeated(project):
    shown = " ".join(kanban(project, "task", "add", "--help").stdout.split())
    assert "never split at commas; may be repeated" in shown
    assert "the labels; repeat it, or use commas" in shown


def test_a_groups_help_lists_its_commands_under_their_heading(project):
    assert "\ncommands:\n  COMMAND\n" in kanban(project, "loop", "--help").stdout
