import tomllib

import pytest
from PySide6.QtWidgets import QLineEdit

from kanban_desktop.settings import user_folders
from kanban_desktop.ui.settings.pages import SettingsPage
from tests.helpers import add, configure, edit_file, file_of, read, stand_in, until
from tests.test_settings import write_vscode_settings
from tests.window.test_drawer import words_in
from tests.window.user import User


@pytest.fixture
def mine():
    user_folders.config_folder().mkdir(parents=True, exist_ok=True)
    user_folders.user_settings_file().write_text(
        '# Mine\n[agents.codex]\nmodels = ["small", "big"]  # cheap first\n'
    )
    return user_folders.user_settings_file()


async def test_inherited_values_say_where_they_come_from_and_are_not_copied_down(mine, user, board):
    before = mine.read_text()
    await user.settings(SettingsPage.MODELS)
    await user.click("This board")
    field = user.field("Triage model of codex")
    assert (field.text(), field.placeholderText()) == ("", "small · user")
    assert field.accessibleDescription() == "Inherited from the agent's default in the user settings."
    assert user.field("Triage thinking of cursor-other").placeholderText() == "not applied"
    field.setFocus()
    user.press("Down")
    await user.choose("big")
    user.fill("Triage thinking of codex", "any-level")
    await user.click("Save")
    await user.back()
    assert (
        board.folder.settings.read_text() == '[stages.triage.codex]\nmodel = "big"\nthinking = "any-level"\n'
    )
    assert mine.read_text() == before


async def test_reset_removes_only_that_key_and_then_its_empty_table(mine, user):
    before = mine.read_text()
    configure("stages.triage.codex.model", "big")
    configure("stages.triage.codex.thinking", "low")
    for axis in ("model", "thinking"):
        assert "stages" in mine.read_text()
        await user.settings(SettingsPage.MODELS)
        user.field(f"Triage {axis} of codex").reset.trigger()
        await user.click("Save")
        await user.back()
    assert mine.read_text().strip() == before.strip()


async def test_invalid_input_shows_its_reason_and_saves_nothing(mine, user):
    before = mine.read_text()
    dialog = await user.settings(SettingsPage.MODELS)
    user.fill("Definition model of codex", "fine")
    user.fill("Triage model of codex", "--flag")
    assert "starts with a letter or digit" in dialog.problem.text() and not dialog.save.isEnabled()
    user.press("Return")
    await user.click("Cancel")
    await user.back()
    assert mine.read_text() == before


async def test_a_program_is_chosen_and_only_pages_of_the_file_have_a_scope(mine, user, tmp_path):
    (program := tmp_path / "program").touch()
    dialog = await user.settings(SettingsPage.LANGUAGE)
    assert not user.button("This board") and not user.button("Open settings.toml")
    dialog.show_page(SettingsPage.AGENTS)
    assert user.button("This board")
    await user.click("Choose…")
    await until(lambda: not user.button("Save"))
    picker = await user.dialog()
    picker.findChild(QLineEdit).setText(str(program))
    picker.accept()
    await user.click("Save")
    await user.back()
    assert tomllib.loads(mine.read_text())["agents"]["copilot"] == {"path": program.as_posix()}


async def test_an_outside_edit_shows_at_once_and_survives_saving(mine, user):
    dialog = await user.settings(SettingsPage.LIMITS)
    user.fill("Dispatch budget", "7")
    mine.write_text(mine.read_text() + '[loop]\nidle_minutes = 5\nescalate = "perhaps"\n')
    await until(lambda: user.field("Idle minutes").text() == "5")
    assert dialog.problem.text() == f"{mine}: `loop.escalate` must be true or false."
    await user.click("Save")
    await user.back()
    assert mine.read_text().startswith("# Mine\n") and "# cheap first" in mine.read_text()
    assert mine.read_text().endswith('idle_minutes = 5\nescalate = "perhaps"\nmax_dispatches = 7\n')


async def test_a_cli_is_asked_for_its_version_usage_and_models_and_given_no_prompt(user):
    program = stand_in(
        "claude",
        """
        if sys.argv[1:] == ["--version"]:
            sys.exit(print("9.9.9"))
        limits = {"five_hour": {"utilization": 30}, "seven_day": {"utilization": 75}}
        answers = {
            "initialize": {"models": [{"value": "listed", "supportedEffortLevels": ["low"]}]},
            "get_usage": {"rate_limits": limits},
        }
        for asked in map(json.loads, sys.stdin):
            answer = answers[asked["request"]["subtype"]]
            reply = {"subtype": "success", "request_id": asked["request_id"], "response": answer}
            print(json.dumps({"response": reply}), flush=True)
        """,
    )
    dialog = await user.settings(SettingsPage.AGENTS)
    await user.click("Test")
    await until(lambda: "has 25% of its allowance left" in words_in(dialog) and "9.9.9" in words_in(dialog))
    assert str(program) in words_in(dialog) and "No sandbox" in words_in(dialog)
    dialog.show_page(SettingsPage.MODELS)
    await user.click("List the models of claude-code")
    await until(lambda: "lists 1 model" in words_in(dialog))
    user.field("Default model of claude-code").offer()
    await user.choose("listed")
    await user.click("Save")
    await user.back()
    assert 'models = ["listed"]' in user_folders.user_settings_file().read_text()


async def test_mwnn_settings_are_offered_when_the_board_opens(window, board, project):
    write_vscode_settings(project)
    await window.open_board(project)
    user = User(window)
    await user.click("Review and import")
    await user.click("Import")
    await user.click("Save")
    await user.back()
    assert "max_dispatches = 12" in board.folder.settings.read_text()


async def test_the_drawer_edits_a_cards_models_and_spreads_a_bare_one(user, board):
    card_id = add(board, "A")
    edit_file(file_of(board, card_id), "title:", "preferredModel: old\ntitle:")
    await user.open("A")
    await until(lambda: "codex: old" in user.drawer.overview.values["Models"].text())
    user.drawer.overview.values["Models"].click()
    dialog = await user.dialog()
    user.fill("Model for codex", "two words")
    await user.click("Save")
    await until(lambda: "no spaces" in dialog.problem.text())
    user.fill("Model for codex", "new")
    user.fill("Thinking for codex", "high")
    await user.click("Save")
    await user.back()
    card = read(board, card_id)
    assert dict(card.models) == {"codex": "new", "copilot": "old", "claude-code": "old", "cursor": "old"}
    assert "thinkingLevel.codex: high" in file_of(board, card_id).read_text()
