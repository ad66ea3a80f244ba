"""The pages that scripts/reference.py writes."""

import re

import pytest

from kanban_desktop.cli.command_table import COMMANDS
from kanban_desktop.cli.main import main
from kanban_desktop.mcp_server.tools import TOOLS
from kanban_desktop.settings import declared
from scripts import reference


def page(name):
    return (reference.DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", reference.PARTS)
def test_the_page_is_up_to_date(name):
    if page(name) != reference.current(name):
        pytest.fail(f"docs/{name} is stale. Run: python scripts/reference.py")


def test_every_setting_and_tool_is_there():
    keys = [setting.key.replace("{", "<").replace("}", ">") for setting in declared.ALL]
    assert sorted(re.findall(r"(?m)^\| `([^`]+)` \| `", page("settings.md"))) == sorted(keys)
    assert re.findall(r"(?m)^## `(.*)`", page("mcp-tools.md")) == list(TOOLS)


def test_every_flag_of_a_commands_help_is_in_its_section(capsys):
    everywhere, *sections = page("command-reference.md").split("\n### `kanban ")
    by_words = {re.match(r"[a-z -]+?(?= [^a-z]| \w+\||`)", one)[0]: one for one in sections}
    for command in (one for one in COMMANDS if one.handler):
        with pytest.raises(SystemExit):
            main([*command.words.split(), "--help"])
        flags = re.findall(r"(?<![\w-])--[a-z]+[a-z-]*[a-z]", capsys.readouterr().out.partition("\n\n")[0])
        assert [one for one in flags if f"`{one}" not in everywhere + by_words[command.words]] == []
