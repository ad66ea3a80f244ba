"""What a person types or pastes shows as it was typed."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont

from kanban_desktop.ops import notes
from kanban_desktop.ui.drawer import timeline
from kanban_desktop.ui.parts.controls import STRETCH, column, frame, paragraph
from kanban_desktop.ui.parts.fitted_area import FittedArea
from kanban_desktop.ui.parts.markdown import MarkdownView
from tests.helpers import add, add_for_ai, until
from tests.window.test_drawer import words_in

TRACEBACK = """Traceback (most recent call last):
  File "/app/pkg/__init__.py", line 3, in <module>
    total = price*count*2
            ~~~~~^~~~~~
TypeError: unsupported operand type(s) for *: 'NoneType' and 'int'"""
NODE_TRACE = (
    "TypeError: x is not a function\n    at run (/app/a.js:1:2)\n    at <anonymous> (__tests__/b.js:3:4)"
)


def viewed(source):
    view = MarkdownView("Text")
    view.show_markdown(source)
    return view


def in_bold(view):
    block, found = view.document().begin(), []
    while block.isValid():
        spans = (one for one in block.textFormats() if one.format.fontWeight() > QFont.Weight.Normal)
        found += [block.text()[one.start : one.start + one.length] for one in spans]
        block = block.next()
    return found


@pytest.mark.parametrize(
    "typed",
    [
        TRACEBACK,
        NODE_TRACE,
        "Exception: no\n\tat a.B.run(B.java:3)",
        "One line\nand another",
        "Mend __init__.py and __main__, then pkg/__tests__/a.js",
        "2*3*4 in src/**/a.py and lib/**/*.py",
        r"See C:\Users\me\.config on \\server\share",
        "第一行\n第二行",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_text_shows_as_it_was_typed(user, typed, line_end):
    assert viewed(typed.replace("\n", line_end)).toPlainText() == typed.expandtabs(4)


async def test_markdown_that_is_meant_still_counts(user):
    view = viewed(
        "# On __init__.py\n\n**Note:**\n**this** and `__call__` and 这是**重点**内容\n\n"
        "- one\n  goes on\n- [ ] two\n\n> a\n> b\n\n```\nx*y*z\n```\n\n[link](https://example.com/__a__)"
    )
    assert view.toPlainText().split("\n") == [
        *("On __init__.py", "Note:", "this and __call__ and 这是重点内容"),
        *("one", "goes on", "two", "a", "b", "x*y*z", "link"),
    ]
    assert in_bold(view) == ["On __init__.py", "Note:", "this", "重点"]
    assert view.document().find("goes on").currentList().count() == 2
    assert 'href="https://example.com/__a__"' in view.toHtml()


async def test_the_timeline_shows_a_note_formatted_and_whole_on_request(user, board):
    card_id = add(board, "Card")
    board.call(notes.note, card_id, "I changed **two** things in `a.py` <b>" + " and more" * 90 + " the end")
    await user.open("Card")
    user.press("Ctrl+2")
    await until(lambda: "I changed two things in a.py <b> and more" in words_in(user.drawer.timeline))
    assert "the end" not in words_in(user.drawer.timeline)
    await user.click("Show all")
    assert "the end" in words_in(user.drawer.timeline)


def test_the_apps_own_text_in_the_timeline_wraps_a_long_name_and_shows_code(qapp):
    name = "test_" + "long_" * 30 + "name[*a*-<b>]"
    view = timeline._app_text(f"`pytest -q` failed:\n{name}")
    view.setFixedWidth(200)
    view.grab()
    assert view.toPlainText() == f"pytest -q failed:\n{name}"
    assert view.document().idealWidth() <= 200


async def test_a_screen_reader_gets_the_id_the_priority_and_the_state(user, board):
    first = add(board, "Lay the pipes", priority=1)
    second = add_for_ai(board, "Turn the tap", "ready", blocked_by=[first])
    await user.find("Turn the tap")

    def spoken(name):
        return user.column(name).cards.model().index(0).data(Qt.ItemDataRole.AccessibleTextRole).split("\n")

    assert spoken("backlog")[:3] == ["Lay the pipes", f"{first[5:]}, priority high", "Needs definition"]
    assert spoken("ready")[1:3] == [f"{second[5:]}, priority normal", "Waits for “Lay the pipes”"]


async def test_a_warning_that_wraps_when_its_room_narrows_shows_whole(user):
    words = paragraph("A long warning. " * 8)
    area = FittedArea(column(words), 400)
    holder = frame(column(area, STRETCH))
    holder.resize(1200, 500)
    holder.show()
    await until(lambda: words.width() > 1000 and area.height() == words.heightForWidth(words.width()))
    holder.resize(300, 500)
    await until(lambda: words.width() < 400 and area.height() > 2 * words.fontMetrics().height())
    assert words.height() == area.height() == words.heightForWidth(words.width())
    holder.close()
