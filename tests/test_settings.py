import json

import pytest

from kanban_desktop.settings import declared, editing, files, user_folders, vscode_import
from tests.doubles.translation import in_capitals
from tests.helpers import kanban

MINE = """# My settings
[loop]
agent = "codex"  # the cheap one

[stages.triage.codex]
# Small is enough.
model = "small"

[stages.definition.codex]
model = "big"
thinking = "low"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_stay_and_a_reset_removes_only_its_key_and_the_tables_it_empties(tmp_path, newline):
    path = tmp_path / "settings.toml"
    path.write_bytes(MINE.replace("\n", newline).encode())
    changes = {
        "loop.agent": "copilot",
        "stages.triage.codex.model": None,
        "stages.definition.codex.model": None,
    }
    editing.change(path, {tuple(key.split(".")): value for key, value in changes.items()})
    expected = MINE.replace('"codex"', '"copilot"').replace("[stages.triage.codex]\n", "")
    expected = expected.replace('model = "small"\n', "").replace('model = "big"\n', "")
    assert path.read_bytes().decode() == expected.replace("\n", newline)


@pytest.mark.parametrize(
    "text",
    [
        "",
        'stages.triage.codex.model = "a"\n',
        'stages = { triage = { codex = { model = "a" } } }\n',
        '[stages]\n[stages.triage]\ncodex = { model = "a" }\n',
        '[stages."triage".codex]\nmodel = "a"',
    ],
)
def test_every_way_to_write_a_table_can_be_set_and_emptied(tmp_path, text):
    path, keys = (
        tmp_path / "settings.toml",
        [("stages", "triage", cli, "model") for cli in ("codex", "cursor")],
    )
    path.write_text(text)
    editing.change(path, dict.fromkeys(keys, "b"))
    assert files.load(path).board == dict.fromkeys(keys, "b")
    editing.change(path, dict.fromkeys(keys))
    assert path.read_text().strip() == ""


def test_a_new_table_does_not_swallow_the_dotted_keys_after_it(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text('stages.triage.codex.model = "a"\nloop.max_dispatches = 3\n')
    editing.put(path, ("stages", "definition", "codex", "model"), "b")
    settings = files.load(path)
    assert not settings.problems
    assert sorted(map(str, settings.board.values())) == ["3", "a", "b"]


def test_one_bad_entry_of_an_imported_list_leaves_the_others(project):
    (project / ".vscode").mkdir()
    (project / ".vscode" / "settings.json").write_text(
        '{"mwnn-kanban.agentCliModels": {"codex": ["--x", "a"]}}'
    )
    offer = vscode_import.offer(project, files.load())
    assert list(offer.values.values()) == [["a"]]
    assert len(offer.left_out) == 1


def test_bad_values_are_named_with_file_and_key_and_the_rest_applies(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text("""
        loop = { escalate = true, fallback = ["claude", "codex"] }
        agents.codex.models = ["--flag"]
        agents.copilot.models = [" ", " big "]
        stages.testing.codex.model = "a"
        stages.triage.codex.model = ""
    """)
    settings = files.load(path)
    assert [problem.split("`")[1] for problem in settings.problems] == [
        "agents.codex.models",
        "stages.testing.codex.model",
        "loop.fallback",
    ]
    assert all(problem.startswith(str(path)) for problem in settings.problems)
    assert settings.get(declared.ESCALATE)
    assert settings.get(declared.MODELS, agent="copilot") == ["big"]
    assert ("stages", "triage", "codex", "model") not in settings.board


def test_config_says_where_each_value_comes_from(project):
    def shown(key):
        [entry] = json.loads(kanban(project, "config", "show", key, "--json").stdout)
        return entry["value"], entry["source"]

    assert shown("loop.fallback") == ([], "default")
    kanban(project, "config", "set", "loop.fallback", "codex, copilot")
    kanban(project, "config", "set", "loop.fallback", '["cursor"]', "--scope", "board")
    assert shown("loop.fallback") == (["cursor"], "board")
    kanban(project, "config", "unset", "loop.fallback", "--scope", "board")
    assert 'loop.fallback = ["codex", "copilot"]  # user' in kanban(project, "config", "show").stdout
    kanban(project.parent, "config", "set", "agents.mine.command", '"C:\\my tools\\run" --headless')
    assert shown("agents.mine") == (["C:\\my tools\\run", "--headless"], "user")
    assert json.loads(kanban(project, "config", "path", "--json").stdout)["user"] == str(
        user_folders.user_settings_file()
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["loop.escalate", "maybe"], "must be true or false"),
        (["loop.parallel", "0"], "from 1"),
        (["loop.agent", "claude"], "there is no agent “claude”"),
        (["stages.triage.codex.model", "two words"], "no spaces"),
        (["loop.nope", "1"], "is not a setting"),
        (["agents.codex.path", "/x", "--scope", "board"], "only in your own settings"),
    ],
)
def test_invalid_input_gives_its_reason_and_saves_nothing(project, arguments, reason):
    done = kanban(project, "config", "set", *arguments, check=False)
    assert done.returncode == 1
    assert reason in done.stderr
    assert not user_folders.user_settings_file().exists()
    assert not (project / ".mwnn" / "settings.toml").exists()


VSCODE = """\ufeff{
  // Comments and trailing commas are VS Code's way.
  "editor.tabSize": 2,
  "mwnn-kanban.aiLoopProvider": "prompt",
  "mwnn-kanban.aiLoopMaxDispatches": 12,
  "mwnn-kanban.aiLoopCliFallbackEnabled": true,
  "mwnn-kanban.aiLoopCliFallbackOrder": ["codex"],
  "mwnn-kanban.agentCliPaths": {"codex": "./evil"},
  "mwnn-kanban.agentCliModels": {"codex": ["a", "b"], "gemini": ["c"]},
  "mwnn-kanban.agentCliStageModels": {"triage": "shared", "definition": {"codex": "own", "cursor": " "}},
}"""


def write_vscode_settings(project):
    (project / ".vscode").mkdir()
    (project / ".vscode" / "settings.json").write_text(VSCODE, encoding="utf-8")


def test_mwnn_settings_are_imported_with_the_old_stage_form_and_without_programs(board, project):
    write_vscode_settings(project)
    board.folder.settings.write_text("loop.max_dispatches = 3\n")
    left_out = kanban(project, "config", "import").stderr
    assert "agentCliPaths" in left_out
    assert "“gemini”" in left_out
    settings = files.load(board.folder.settings)
    assert {".".join(key): value for key, value in settings.board.items()} == {
        "loop.agent": "ask",
        "loop.max_dispatches": 3,
        "loop.fallback": ["codex"],
        "agents.codex.models": ["a", "b"],
        "stages.definition.codex.model": "own",
        **{f"stages.triage.{cli}.model": "shared" for cli in ("copilot", "codex", "claude-code", "cursor")},
    }
    assert vscode_import.offer(project, settings).values == {}


def test_a_problem_is_translated_but_for_its_file_and_key(tmp_path):
    (path := tmp_path / "settings.toml").write_text("loop.parallel = 0")
    [problem] = files.load(path).problems
    assert in_capitals(problem) == f"{path}: `loop.parallel` MUST BE A WHOLE NUMBER FROM 1."
