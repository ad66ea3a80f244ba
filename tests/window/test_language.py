import ast
import json
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QLocale, QPoint, QTranslator
from PySide6.QtTest import QTest

from kanban_desktop.ui import language, sentences
from kanban_desktop.ui.saved_state import SavedState
from scripts import translations
from tests.helpers import add
from tests.window.literals import untranslated
from tests.window.test_drawer import words_in
from tests.window.user import LEFT


@pytest.fixture
def chinese(monkeypatch):
    monkeypatch.setattr(language, "current", lambda: "zh_CN")


def test_every_string_is_translated_and_compiled():
    written, compiled = translations.translations(), QTranslator()
    assert compiled.load(str(translations.TS.with_suffix(".qm")))
    wanted = {(context, text) for context, texts in translations.sources().items() for text in texts}
    assert {key for key, text in written.items() if text} == wanted, "Run scripts/translations.py"
    for (context, source), text in written.items():
        assert translations.placeholders(text) == translations.placeholders(source), source
        assert compiled.translate(context, source) == text, "The .qm is out of date"


def test_only_names_are_the_same_in_both_languages():
    written = translations.translations().items()
    same = {text for (context, source), text in written if context == "window" and text == source}
    assert same == {"Backlog.md", "CSV (*.csv *.tsv *.txt *.zip)"}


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
    assert language.tr("Version %1: %2", "%2", "Save") == "第 %2 版：Save"


@pytest.mark.parametrize(
    ("system", "spoken"),
    [("zh_CN", "zh_CN"), ("zh_SG", "zh_CN"), ("zh_TW", "en"), ("de_DE", "en"), ("C", "en")],
)
def test_the_system_chooses(system, spoken):
    assert language.of_system(QLocale(system)) == spoken


@pytest.mark.parametrize(
    ("english", "shown"),
    [
        ("A card needs a title.", "卡片需要标题。"),
        ("Stopped on request. The next run picks it up.", "已按要求停止。下一次运行会接着处理。"),
        ("5 dispatches: 3 triage, 2 definition", "5 次派发：分诊 3 次，定义 2 次"),
        ("Verdict pass: Ran the tests.", "结论为通过：Ran the tests."),
        ("It exited with code 2: no such option --x", "它已退出，退出码为 2：no such option --x"),
        ("2 tests failed, 1.6 s", "2 个测试失败，1.6 秒"),
        ("1,200 cards", "1,200 张卡片"),
        ("✓ 2 checks passed", "✓ 2 项检查通过"),
        ("Check failed: checks", "检查失败：checks"),
        ("3 of 8 dispatches · 1 landed", "3/8 次派发 · 已合入 1"),
        ("moved it from Done to Review", "把它从 Done 移到了 Review"),
        ("Waits for “Done. Try again.”.", "等待“Done. Try again.”。"),
        ("fatal: bad object\nTry again.", "fatal: bad object\n请重试。"),
        ("Reached its stop time, 03 Jan 07:00.", "已到停止时间 1月3日 07:00。"),
    ],
)
def test_the_apps_sentences_are_recognised(english, shown, monkeypatch):
    assert sentences.said(english) == english
    monkeypatch.setattr(language, "current", lambda: "zh_CN")
    assert sentences.said(shown) == sentences.said(english) == shown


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
    assert sentences.said(text) == text


async def test_the_language_is_chosen_in_settings_for_the_next_start(user):
    for button, kept in (("Cancel", "system"), ("Save", "zh_CN")):
        dialog = await user.settings("Language")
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
    assert seen["card"] == "Done\n待定义" and seen["title"] == "Done"
    assert seen["qt"] == "取消"
