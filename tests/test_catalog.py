"""The catalogue of operations, the command table, and the one path of a call."""

import importlib
import re
from pathlib import Path
from typing import Annotated

import pytest

import kanban_desktop
from kanban_desktop.api import catalog
from kanban_desktop.api.catalog import CatalogEntry
from kanban_desktop.cli import arguments
from kanban_desktop.cli.command_rows import LazyHandler, command, table_of
from kanban_desktop.cli.command_table import COMMANDS
from kanban_desktop.cli.operation_commands import operation_command
from kanban_desktop.mcp_server.tool_dispatch import ToolDispatcher
from kanban_desktop.mcp_server.tools import TOOLS
from kanban_desktop.ops import cards
from kanban_desktop.ops.board import LocalBoard
from kanban_desktop.ops.declarations import Help, Operation, reads
from tests.helpers import add, commit_all, git, tracked_bytes

PACKAGE = Path(kanban_desktop.__file__).parent


@reads("label.count", "label count")
def count(reading, label: Annotated[str, Help("the label")]):
    """Count the cards with a label."""
    return {"cards": sum(label in card.labels for card in reading.snapshot())}


@reads("task.create")
def namesake(_reading):
    return "the later function"


def declared_operations():
    for path in sorted(PACKAGE.rglob("*.py")):
        if re.search(r"@(\w+\.)?(reads|writes|conducts|runs_here)\(", path.read_text(encoding="utf-8")):
            module = importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
            yield from (value for value in vars(module).values() if isinstance(value, Operation))


def test_every_declared_operation_is_in_the_catalog():
    # `entry_of` says what to do about one that is not.
    entries = {catalog.entry_of(operation) for operation in declared_operations()}
    assert entries == set(catalog.whole_catalog().values())


def test_every_public_operation_is_in_the_command_table():
    rows = {row.words: row for row in COMMANDS}
    for operation in (entry.operation for entry in catalog.whole_catalog().values() if entry.is_public):
        advice = f"Add operation_command({operation.source}) to kanban_desktop/cli/command_table.py."
        assert operation.commands[0] in rows, advice
        # A row that spells these out, so as not to import the operation, must keep up with it.
        row, expected = rows[operation.commands[0]], operation_command(operation)
        assert row.help == expected.help
        assert [one for one in expected.all_arguments() if one not in row.all_arguments()] == []


def test_every_tool_is_a_public_operation():
    assert [name for name, tool in TOOLS.items() if not catalog.entry_of(tool.operation).is_public] == []


def test_every_handler_that_is_named_exists():
    handlers = [row.handler for row in COMMANDS if isinstance(row.handler, LazyHandler)]
    assert handlers
    assert all(callable(handler.load()) for handler in handlers)


def test_an_operation_that_is_not_listed_says_where_to_list_it():
    assert count.name not in catalog.whole_catalog()
    with pytest.raises(
        LookupError, match=r"Add CatalogEntry\(test_catalog.count\) to _of_commands\(\) in .*catalog"
    ):
        catalog.entry_of(count)


def test_a_name_that_is_used_twice_is_refused(board):
    assert board.call(namesake) == "the later function"
    with pytest.raises(ValueError, match=r"named task\.create: cards\.add and test_catalog\.namesake"):
        catalog.by_name([catalog.entry_of(cards.add), CatalogEntry(namesake)])
    with pytest.raises(LookupError, match=r"has the name of cards\.add"):
        catalog.entry_of(namesake)


@pytest.mark.parametrize("words", ["task add", "task start", "task"], ids=["command", "alias", "group"])
def test_a_command_that_is_spelled_twice_is_refused(words):
    with pytest.raises(ValueError, match=f"spelled `kanban {words}`"):
        table_of(*COMMANDS, command(words, "Another.", "init:run"))


def help_of(argv, table, capsys):
    with pytest.raises(SystemExit, match="0"):
        arguments.parse([*argv, "--help"], table)
    return capsys.readouterr().out


def test_an_operation_with_a_new_first_word_shows_in_the_help_and_runs(board, project, capsys, monkeypatch):
    monkeypatch.setitem(catalog.CORE, count.name, CatalogEntry(count))
    table = table_of(*COMMANDS, operation_command(count))
    assert re.search(r"(?m)^ +label +\S", help_of([], table, capsys))
    assert "Count the cards with a label." in help_of(["label"], table, capsys)
    board.call(cards.add, "Crash", labels=["bug"])
    options = arguments.parse(["--board", str(project), "label", "count", "bug", "--json"], table)
    assert options.run(options) == 0
    assert capsys.readouterr().out == '{"cards": 1}\n'


def test_a_tool_and_a_command_both_refuse_to_accept_during_a_rebase(board, project, run):
    card = add(board, column="verify")
    git(project, "init")
    commit_all(project)
    git(project, "commit", "--allow-empty", "-m", "Second")
    git(project, "rebase", "--exec", "false", "HEAD~1", check=False)
    before = tracked_bytes(project)
    of_command = run("task", "done", card, "--force", code=2)["error"]
    assert "rebase" in of_command["message"]
    tools = ToolDispatcher(lambda: LocalBoard(project), None)
    tools.answer("kanban_session_start", {"agent_name": "Pi"})
    of_tool = tools.answer("kanban_task_complete", {"task_id": card, "force": True})["error"]
    assert of_tool["message"] == of_command["message"]
    assert tracked_bytes(project) == before
