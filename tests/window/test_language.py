import ast
import importlib
import json
import os
import pkgutil
import re
import subprocess
import sys

import pytest
from PySide6.QtCore import QLocale, QPoint
from PySide6.QtTest import QTest

from kanban_desktop import ui
from kanban_desktop.loop.outcome import with_advice
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import one_line
from kanban_desktop.ui import language, old_journal_text
from kanban_desktop.ui.saved_state import SavedState
from kanban_desktop.ui.settings.pages import SettingsPage
from scripts import translations
from tests.helpers import add, kanban, until
from tests.window.literals import untranslated
from tests.window.test_drawer import words_in
from tests.window.user import LEFT


@pytest.fixture
def chinese(monkeypatch):
    # A table is translated when its module is imported, and would stay Chinese for the tests that follow.
    for module in pkgutil.walk_packages(ui.__path__, f"{ui.__name__}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    monkeypatch.setattr(language, "current", lambda: "zh_CN")


def test_every_template_is_translated_and_compiled(chinese):
    written = translations.translations()
    assert {template for template, text in written.items() if text} == translations.templates()
    for template, text in written.items():
        assert translations.placeholders(text) == translations.placeholders(template), template
        assert language.tr(template) == text, "Run scripts/translations.py"


def test_no_message_is_made_inside_an_f_string():
    """There it would be lost, and on some versions of Python not extracted either."""
    assert not [
        f"{path.name}:{node.lineno}"
        for path in translations.shown_modules()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.JoinedStr) and re.search(r"\b(tr|Message|counted)\(", ast.unparse(node))
    ]


def test_the_window_shows_no_literal_words():
    assert not [
        f"{path.name}:{node.lineno}: {ast.unparse(node)}"
        for path in (translations.PACKAGE / "ui").rglob("*.py")
        for node in untranslated(ast.parse(path.read_text(encoding="utf-8")))
        if ast.unparse(node) != repr(language.LANGUAGES["en"])
    ]


@pytest.mark.parametrize(
    "code", ['section("Save")[1]', 'tr(f"Saved {path}.")', 'tr("%1", "no check")', 'f"{n} left"']
)
def test_literal_words_are_noticed(code):
    assert list(untranslated(ast.parse(code)))


def test_a_value_is_neither_filled_in_again_nor_translated(chinese):
    assert language.tr("{heading}: {text}", heading="{text}", text="Save") == "{text}：Save"


@pytest.mark.parametrize(
    ("system", "spoken"),
    [("zh_CN", "zh_CN"), ("zh_SG", "zh_CN"), ("zh_TW", "en"), ("de_DE", "en"), ("C", "en")],
)
def test_the_system_chooses(system, spoken):
    assert language.of_system(QLocale(system)) == spoken


@pytest.mark.parametrize(
    ("english", "shown"),
    [
        ("Verdict pass: Ran the tests.", "结论为通过：Ran the tests."),
        ("It exited with code 2: no such option --x", "它已退出，退出码为 2：no such option --x"),
        ("Check failed: checks", "检查失败：checks"),
        ("fatal: bad object\nStopped on request.", "fatal: bad object\n已按要求停止。"),
    ],
)
def test_the_apps_sentences_in_old_journals_are_recognised(english, shown, monkeypatch):
    assert old_journal_text.translate_old(english) == english
    monkeypatch.setattr(language, "current", lambda: "zh_CN")
    assert old_journal_text.translate_old(shown) == old_journal_text.translate_old(english) == shown


@pytest.mark.parametrize(
    "text",
    [
        "",
        "It works.",
        "Fixed the cards",
        "started the server",
        "“Try again.”",
        "50%1 . \n",
        pytest.param("a, " * 9000, id="long"),
    ],
)
def test_other_words_stay_as_they_are(chinese, text):
    assert old_journal_text.translate_old(text) == text


@pytest.mark.parametrize("words", ["There is no card reader in the test rig.", "Stopped on request."])
async def test_a_persons_words_are_not_translated(chinese, user, board, project, words):
    card_id = add(board, "Pay by card", "ready")
    kanban(project, "task", "note", card_id, words)
    kanban(project, "task", "block", card_id, "--reason", words)
    await user.open("Pay by card")
    await until(lambda: user.drawer.callout.text.text() == words)
    user.press("Ctrl+2")
    await until(lambda: "创建了卡片" in words_in(user.drawer))
    assert words_in(user.drawer).splitlines().count(words) == 3


async def test_a_holders_question_stays_as_it_is_in_the_apps_handoff(chinese, user, board, project):
    question = "Check failed: which database should I use?"
    card_id = add(board, "Pay by card", "ready")
    first, second = (os.environ | {"KANBAN_SESSION_KEY": name} for name in ("first", "second"))
    kanban(project, "task", "claim", card_id, env=first)
    kanban(project, "task", "note", card_id, question, env=first)
    kanban(project, "task", "claim", card_id, "--force", env=second)
    await user.open("Pay by card")
    user.press("Ctrl+3")
    await until(lambda: question in words_in(user.drawer).splitlines())
    assert "had reached" not in words_in(user.drawer)


async def test_only_the_apps_own_headings_in_activity_are_translated(chinese, user, board, project):
    card_id = add(board, "Pay by card")
    kanban(project, "task", "note", card_id, "Soon")
    file = board.folder.cards / f"{card_id}.md"
    file.write_text(file.read_text() + "\n### 2026-01-02 - Check failed: which database?\nTyped\n")
    await user.open("Pay by card")
    shown = user.drawer.overview.activity.toPlainText
    await until(lambda: "Typed" in shown())
    assert "Check failed: which database?" in shown()
    assert "的备注" in shown() and "Note from" not in shown()
    assert user.button("P2 · 普通") or "P2 · 普通" in words_in(user.drawer)


def test_a_failure_and_its_advice_are_translated_on_one_line_too(chinese):
    failure = Message("It exited with code {code}: {output}", code=1, output="No\nroom")
    line = one_line(with_advice(failure, Message("Deal with that, then run the card again.")))
    assert line == "It exited with code 1: No room Deal with that, then run the card again."
    assert re.findall(r"[A-Za-z]+", language.translate(line)) == ["No", "room"]


async def test_the_language_is_chosen_in_settings_for_the_next_start(user):
    for button, kept in (("Cancel", "system"), ("Save", "zh_CN")):
        dialog = await user.settings(SettingsPage.LANGUAGE)
        assert "the next time that you start" in words_in(dialog)
        QTest.mouseClick(dialog.language.choices["zh_CN"], LEFT, pos=QPoint(8, 8))
        await user.click(button)
        await user.back()
        assert SavedState().language == kept


@pytest.mark.parametrize(("chosen", "system"), [("zh_CN", "en"), ("system", "zh_CN")])
def test_the_window_starts_in_chinese(board, project, chosen, system):
    if chosen == "system" and sys.platform != "linux":
        chosen = "zh_CN"
    add(board, "Done")
    SavedState().language = chosen
    ran = subprocess.run(
        [sys.executable, "-m", "tests.window.onlooker", str(project)],
        cwd=translations.ROOT,
        env=os.environ | {"LANGUAGE": system},
        capture_output=True,
        timeout=60,
    )
    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert all(words in seen["words"] for words in ("启动循环", "创建了卡片", "Backlog"))
    assert re.fullmatch(r"Done\n\w{6}, 优先级：普通\n待定义", seen["card"]) and seen["title"] == "Done"
    assert seen["qt"] == "取消"
