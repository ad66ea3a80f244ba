"""The diff, read and commented on with keys and with the pointer."""

import json

import pytest
from pygments.lexers.markup import MarkdownLexer
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QImage, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kanban_desktop.delivery import review_comments
from kanban_desktop.ops import cards
from kanban_desktop.ui import theme
from kanban_desktop.ui.attachments.card_text import CardText
from kanban_desktop.ui.diff import code_text, highlighting, pictures, word_marks
from kanban_desktop.ui.review.changes_tab import ChangesTab
from tests.helpers import commit_all, git, until
from tests.window.diff_user import (
    card_with_worktree,
    click_number,
    click_row,
    drag,
    lines,
    number_of,
    point_of,
    record_work,
    tree,
    write,
)
from tests.window.test_attachments import attach, shows_red
from tests.window.test_drawer import words_in
from tests.window.test_loop import ended
from tests.window.test_review import build, shows
from tests.window.user import LEFT, PLAIN, click_through_window

HUNDRED = "".join(f"line_{number} = {number}\n" for number in range(1, 101))
EDITED = HUNDRED.replace("= 30\n", "= 31\n").replace("= 90\n", "= 91\nadded = True\n")
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 8 8">'
    "{}</svg>"
)


class Reviewed:
    """A card in review, whose diff is open in the drawer and has the keyboard."""

    def __init__(self, user, board, project):
        self._user, self._board, self._project = user, board, project

    async def __call__(self, before, after, *, also=None):
        write(self._project, before)
        commit_all(self._project)
        self.id, self.folder = card_with_worktree(self._board, self._project)
        write(self.folder, after)
        if also:
            also(self.folder)
        record_work(self._board, self.id)
        await self._user.open("A")
        self._user.drawer.show_changes()
        changes = self._user.drawer.changes
        await until(lambda: changes.diff.sections)
        return changes

    async def edit(self, files):
        """As a person would, in the worktree."""
        changes = self._user.drawer.changes
        before = changes.diff.sections
        write(self.folder, files)
        self._user.page.work.review_again()
        await until(lambda: changes.diff.sections != before)


@pytest.fixture
def reviewed(user, board, project):
    (project / "README").write_text("Hello\n")
    return Reviewed(user, board, project)


def spoken(changes):
    return changes.diff.accessibleDescription()


def notes(changes):
    return [line[2:] for line in lines(changes) if line.startswith("> ")]


def painted(changes, point):
    return changes.diff.viewport().grab().toImage().pixelColor(point)


def png(color, tmp_path):
    image = QImage(40, 30, QImage.Format.Format_RGB32)
    image.fill(QColor(color))
    image.save(str(file := tmp_path / f"{color}.png"))
    return file.read_bytes()


async def test_all_files_are_in_one_scroll_that_the_keys_and_the_tree_go_through(reviewed, user):
    changes = await reviewed(
        {"src/app/a.py": HUNDRED, "gone.txt": "old\n"},
        {"src/app/a.py": EDITED, "src/app/ui/b.py": "new = 1\n", "gone.txt": None},
    )
    assert tree(changes) == [
        *("src/app/", "ui/", "src/app/ui/b.py · New · +1 −0"),
        *("src/app/a.py · +3 −2", "gone.txt · Deleted · +0 −1"),
    ]
    heard = []
    for key in "JJJJKNPP":
        user.press(key)
        heard.append(spoken(changes).split(" · ")[0])
    assert heard == [
        *("Added line 1", "Removed line 30", "Removed line 90", "Removed line 1", "Removed line 90"),
        *("gone.txt", "src/app/a.py", "src/app/ui/b.py"),
    ]
    user.press("F", "Down", "Return")
    assert spoken(changes).startswith("src/app/a.py")
    assert changes.diff.hasFocus()
    last = changes.files.visualRect(changes.files.model().index(1, 0))
    QTest.mouseClick(changes.files.viewport(), LEFT, PLAIN, last.center())
    assert spoken(changes).startswith("gone.txt")
    QTest.mouseClick(changes.files.viewport(), LEFT, PLAIN, QPoint(17, last.center().y()))
    assert tree(changes)[-1].endswith("Viewed")


async def test_the_pages_keys_are_left_alone(reviewed, user):
    changes = await reviewed({}, {"a.txt": "a\n", "b.txt": "b\n"})
    user.press("F")
    keys = [(getattr(Qt.Key, f"Key_{letter}"), letter) for letter in "ARQSBTLOI"]
    for widget in (changes.diff, changes.files):
        for held in (PLAIN, Qt.KeyboardModifier.ShiftModifier):
            for key, text in (*keys, (Qt.Key.Key_Question, "?")):
                QApplication.sendEvent(widget, event := QKeyEvent(QEvent.Type.KeyPress, key, held, text))
                assert not event.isAccepted(), text
    assert spoken(changes).startswith("a.txt")
    user.press("Return", "Down", "Shift+Down", "/", "Escape", "C", "Escape")
    assert user.drawer.isVisible()
    user.press("Escape")
    assert not user.drawer.isVisible()


async def test_context_expands_and_two_sides_show_when_there_is_room(reviewed, user):
    changes = await reviewed({"a.py": HUNDRED}, {"a.py": EDITED})

    def gaps():
        return [line for line in lines(changes) if line.startswith("…")]

    assert gaps() == ["… 26", "… 53", "… 7"]
    click_row(changes, "a.py", 1, x=10)
    assert lines(changes)[:2] == ["… 6", " line_7 = 7"]
    click_row(changes, "a.py", 1, x=200)
    assert lines(changes)[0] == " line_1 = 1"
    user.press("End", "X")
    assert gaps() == ["… 53"]
    user.press("K", "X")
    assert gaps() == ["… 33"]
    user.press("Shift+X")
    assert len(lines(changes)) == 103

    assert not user.button("Side by side")
    user.press("Ctrl+E")
    await until(lambda: "-line_30 = 30 | +line_30 = 31" in lines(changes))
    assert "line_90" in spoken(changes)
    assert changes.diff.is_in_sight(changes.diff.document.cursor)
    user.press("Left", "Ctrl+C")
    assert QGuiApplication.clipboard().text() == "line_90 = 90"
    await user.click("Side by side")
    assert "-line_30 = 30" in lines(changes)


async def test_changed_words_are_marked_and_a_hunk_inside_a_string_has_its_colour(reviewed):
    text = '"""\n' + "words\n" * 20 + 'if it is {}\n"""\n'
    changes = await reviewed({"a.py": text.format("old")}, {"a.py": text.format("new")})
    [section] = changes.diff.sections
    above_letters = QPoint(2, 1 - changes.diff.metrics.line // 2)
    assert painted(changes, point_of(changes, "new") + above_letters) == theme.color("added_word")
    assert painted(changes, point_of(changes, "if it is new") + above_letters) == theme.color("added_line")
    runs = await until(lambda: changes.diff.highlighter.runs("a.py", section.file.new, 22))
    assert {ink for _, _, ink in runs} == {"code_string"}


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("total = price * count", "total = cost * count + 1", (["price"], ["cost", " + 1"])),
        ("    return x", "\treturn x", (["    "], ["\t"])),
        ("价格是三元", "价格是五元", (["三"], ["五"])),
        ("import os", "class Entirely(Different):", ([], [])),
    ],
)
def test_which_words_are_marked(old, new, marked):
    removed, added = word_marks.changed_words(old, new)
    assert ([old[slice(*one)] for one in removed], [new[slice(*one)] for one in added]) == marked


def test_a_line_is_compared_with_the_one_most_like_it():
    assert word_marks.partners(["a = f(x)"], ["# Why", "a = f(x, y)", "done()"]) == [(0, 1)]


@pytest.mark.parametrize("text", ["word " * 40, "x" * 200, "汉字" * 50, "\t\tgo(" + "a, " * 50])
def test_a_wrapped_line_fits_its_rows(text):
    def width_of(character):
        return 4 if character == "\t" else 1 if character.isascii() else 2

    starts = code_text.breaks(text, 30, width_of)
    widths = [sum(map(width_of, text[a:b])) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    assert 15 <= widths[0] <= 30
    assert max(widths[1:]) + code_text.hanging_indent(text, 30) <= 30


async def test_text_is_selected_copied_and_found(reviewed, user):
    changes = await reviewed(
        {}, {"a.txt": "alpha beta\ngamma delta\n", "b.txt": "😀\tBeta\n", "yarn.lock": "beta\n"}
    )
    clipboard = QGuiApplication.clipboard()
    drag(changes, point_of(changes, "beta"), point_of(changes, " delta"))
    user.press("Ctrl+C")
    assert clipboard.text() == "beta\ngamma"
    assert not notes(changes)
    QTest.mouseDClick(changes.diff.viewport(), LEFT, PLAIN, point := point_of(changes, "elta"))
    menu = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
    QApplication.sendEvent(changes.diff.viewport(), menu)
    await user.choose("Copy")
    assert clipboard.text() == "delta"
    await user.back()
    user.press("Home", "Down", "Shift+Down", "Ctrl+C")
    assert clipboard.text() == "alpha beta\ngamma delta"

    user.press("Home", "Ctrl+F")
    user.type("beta")
    assert "1 of 3" in words_in(changes)
    user.press("Return")
    assert changes.diff.document.selected_text() == "Beta"
    assert not lines(changes, "yarn.lock")
    await user.click("Next match")
    assert lines(changes, "yarn.lock") == ["+beta"]
    user.press("Return", "Shift+Return")
    assert "3 of 3" in words_in(changes)
    user.fill("Find in the diff", "BETA")
    assert "No match" in words_in(changes)
    user.press("Escape")
    assert changes.diff.hasFocus()


async def test_comments_are_written_on_ranges_edited_and_deleted(reviewed, user, board):
    changes = await reviewed({"a.py": HUNDRED}, {"a.py": EDITED})
    user.press("J", "Shift+Down", "C")
    user.type("<b>Why</b> jump?")
    user.press("Return")
    end = number_of(changes, "added")
    drag(changes, number_of(changes, "= 91"), end)
    user.type("Two")
    await user.click("Keep the comment")
    user.press("P", "C")
    user.type("Split it")
    user.press("Escape")
    assert notes(changes) == [
        "Not sent yet · The whole file · Split it",
        "Not sent yet · Lines −30 to 30 · <b>Why</b> jump?",
        "Not sent yet · Lines 90 to 91 · Two",
    ]
    await user.page.work.comments.save()
    assert [one.as_text(7) for one in review_comments.unsent(board.folder, reviewed.id)] == [
        "Comment 7, on a.py, the whole file:\nSplit it",
        "Comment 7, on a.py, removed line 30 to line 30:\n    | -line_30 = 30\n    | +line_30 = 31\n"
        "<b>Why</b> jump?",
        "Comment 7, on a.py, lines 90 to 91:\n    | line_90 = 91\n    | added = True\nTwo",
    ]
    user.press("J", "Del", "J", "J", "Return")
    user.type(" Say.")
    user.press("Return")
    await reviewed.edit({"a.py": "# One more\n" + EDITED})
    assert notes(changes) == [
        "Not sent yet · Line 31 · <b>Why</b> jump? Say.",
        "Not sent yet · Lines 91 to 92 · Two",
    ]
    click_number(changes, "added")
    assert changes.comment.text() == "Two"
    await user.click("Discard")
    await user.click("Delete")
    assert not notes(changes)


async def test_a_growing_comment_pushes_the_lines_down_and_stays_in_sight(reviewed, user):
    changes = await reviewed({}, {"a.py": HUNDRED})
    click_number(changes, "line_60 ")
    editor, document = changes.pane.commenting.editor, changes.diff.document
    before = document.height
    user.press(*["X", "Shift+Return"] * 4)
    await until(lambda: document.height > before)
    await until(lambda: editor.height() >= editor.sizeHint().height())
    assert changes.diff.viewport().rect().contains(editor.geometry())


async def test_a_comment_shows_its_picture_and_its_code_formatted(reviewed, user, board, tmp_path):
    changes = await reviewed({"a.py": HUNDRED}, {"a.py": EDITED})
    picture = attach(board, reviewed.id, "shot.png", png("#c81e1e", tmp_path))
    click_number(changes, "line_30 = 31")
    user.type(f"See `__init__.py` {picture.reference}")
    user.press("Return")
    [text] = await until(lambda: changes.diff.findChildren(CardText))
    await until(lambda: shows_red(text))
    assert text.toPlainText() == "See __init__.py\n\ufffc"
    await until(lambda: text.parentWidget().rect().contains(text.geometry()))


async def test_the_tree_marks_the_file_that_is_clicked_and_leaves_the_keyboard_to_the_diff(reviewed):
    changes = await reviewed({}, {"a.py": HUNDRED, "b.py": HUNDRED})
    changes.pane.tree_button.click()
    files = changes.files
    # As a real click does.
    files.setFocus()
    QTest.mouseClick(files.viewport(), LEFT, PLAIN, files.visualRect(files.model().index(1, 0)).center())
    assert files.currentIndex().data() == "b.py"
    assert changes.diff.hasFocus()


def test_prose_after_an_unusual_fence_is_not_coloured_as_code():
    text = ["```{note}", "A", "```", "", "Prose", "", "```{note}", "B", "```"]
    assert list(highlighting._runs_by_line(MarkdownLexer(), text))[text.index("Prose")] == []


async def test_a_click_that_misses_a_comments_buttons_leaves_the_keyboard_in_its_field(reviewed):
    changes = await reviewed({"a.py": HUNDRED}, {"a.py": EDITED})
    click_number(changes, "line_30 = 31")
    editor = changes.pane.commenting.editor
    await click_through_window(editor, QPoint(4, editor.height() // 2))
    assert changes.comment.hasFocus()


async def test_comments_that_the_last_release_saved_are_in_place(reviewed, user, board):
    def as_released(_folder):
        [card] = board.snapshot()
        saved = [["a.py", 30, True, "line_30 = 30", "Keep"], ["a.py", 60, False, "line_60 = 60", "Far"]]
        write(board.folder.local, {f"comments/{card.id}.json": json.dumps(saved)})

    changes = await reviewed({"a.py": HUNDRED}, {"a.py": EDITED}, also=as_released)
    shown = lines(changes)
    assert shown[shown.index("-line_30 = 30") + 1] == "> Not sent yet · Removed line 30 · Keep"
    assert shown[shown.index(" line_60 = 60") + 1] == "> Not sent yet · Line 60 · Far"


async def test_ticks_and_comments_are_shared_and_a_tick_goes_when_its_file_changes(reviewed, user, board):
    changes = await reviewed({}, {"a.txt": "a\n", "b.txt": "b\n", "c.txt": "c\n"})
    other = ChangesTab(user.drawer._context)
    other.show_review(changes.on_show(), {})
    await until(lambda: other.diff.sections)
    click_row(changes, "b.txt", 0, x=-15)
    user.press("Home", "V")
    assert spoken(changes).startswith("c.txt")
    assert "2 of 3 viewed" in words_in(changes)
    user.press("J", "C")
    user.type("Both see this")
    assert lines(other) == ["+c", "> Not sent yet · Line 1 · Both see this"]
    user.press("Return")
    await reviewed.edit({"a.txt": "a2\n"})
    assert tree(changes)[:2] == ["a.txt · Changed since viewed · New · +1 −0", "b.txt · New · +1 −0 · Viewed"]
    assert lines(changes, "a.txt") == ["+a2"]
    await user.page.work.comments.save()
    assert review_comments.viewed(board.folder, reviewed.id).keys() == {"a.txt", "b.txt"}
    other.deleteLater()


async def test_generated_files_are_folded_but_not_by_the_cards_own_word(reviewed, user):
    marks = "api/** linguist-generated\napi/mine.py -linguist-generated\n"
    folded = {"api/client.py": "x\n", "web/app.js": "x;" * 400, "web/app.min.css": "x\n", "uv.lock": "x\n"}
    shown = {"api/mine.py": "x\n", "hide.py": "x\n", ".gitattributes": marks + "hide.py linguist-generated\n"}
    changes = await reviewed({".gitattributes": marks}, folded | shown)
    assert {one.file.path for one in changes.diff.sections if one.is_folded} == folded.keys()
    user.press("Return")
    assert lines(changes, "api/client.py") == ["+x"]
    click_row(changes, "api/client.py", 0, x=60)
    assert not lines(changes, "api/client.py")


async def test_awkward_files(reviewed, user):
    odd = 'a "b"\n汉.txt'
    before = {
        "old.py": HUNDRED,
        "run.sh": "go\n",
        "dos.txt": "a\r\nb\r\n",
        "eol.txt": "a\n",
        "end.txt": "a\n",
    }
    before |= {"latin.txt": b"caf\xe9\n", odd: "1\n", "link": "file\n"}
    after = {"old.py": None, "new.py": HUNDRED, "dos.txt": "a\r\nc\r\n", "eol.txt": "a\r\n", "end.txt": "a"}
    after |= {"latin.txt": b"caf\xe8\n", odd: "2\u202e\n", "link": None, "a.bin": "\0", "empty": ""}
    after |= {"big.txt": "x\n" * 600_000, "many.txt": "x\n" * 30_000, "long.txt": "x" * 100_000 + "\n"}

    def also(folder):
        (folder / "run.sh").chmod(0o755)
        (folder / "link").symlink_to("new.py")

    changes = await reviewed(before, after, also=also)
    for path, expected in {
        "new.py": ["Renamed from old.py."],
        "run.sh": ["Its mode changed from 100644 to 100755."],
        "dos.txt": [" a", "-b", "+c"],
        "eol.txt": ["-a", "+a␍"],
        "end.txt": ["-a", "+a", "No line break at the end."],
        "latin.txt": ["-caf\\xe9", "+caf\\xe8"],
        odd: ["-1", "+2\ufffd"],
        "link": ["Its mode changed from 100644 to 120000.", "-file", "+new.py"],
        "a.bin": ["A binary file: 0 → 1 byte."],
        "empty": ["The file is empty."],
        "long.txt": ["+" + "x" * 5000 + "…"],
        "many.txt": [],
    }.items():
        assert lines(changes, path) == expected, path
    for path, last in {"big.txt": "Over the limit of 1 MB", "many.txt": "first 20,000 lines"}.items():
        changes.show_file(path)
        assert last in lines(changes, path)[-1]
    user.press("Home")
    for _ in changes.diff.sections:
        changes.diff.repaint()
        user.press("N")
    assert spoken(changes).startswith("run.sh")


async def test_pictures_show_before_and_after(reviewed, tmp_path):
    changes = await reviewed({"a.png": png("red", tmp_path)}, {"a.png": png("blue", tmp_path)})
    diff, [section] = changes.diff, changes.diff.sections
    await until(lambda: all(size.width() == 40 for size in section.pictures.values()))
    y, width = section.tops[-1] - 40, diff.viewport().width()
    assert [painted(changes, QPoint(x, y)) for x in (width // 4, width * 3 // 4)] == [
        QColor("red"),
        QColor("blue"),
    ]


@pytest.mark.parametrize(
    "drawing",
    [
        SVG.format('<image xlink:href="PNG" width="8" height="8"/>'),
        SVG.format('<a><image href="PNG" width="8" height="8"/></a>'),
        '<?xml-stylesheet type="text/css" href="CSS"?>' + SVG.format('<rect width="8" height="8"/>'),
    ],
)
def test_an_svg_reads_no_other_file(qapp, tmp_path, drawing):
    png("red", tmp_path)
    (style := tmp_path / "style.css").write_text("rect { fill: red }")
    data = drawing.replace("PNG", str(tmp_path / "red.png")).replace("CSS", str(style)).encode()
    image = pictures.decoded("a.svg", data).image
    assert image.pixelColor(image.rect().center()) != QColor("red")
    assert pictures.decoded("a.png", data).image.isNull()


def test_an_svg_keeps_its_own_parts(qapp):
    drawing = SVG.format('<defs><rect id="r" width="8" height="8" fill="blue"/></defs><use xlink:href="#r"/>')
    image = pictures.decoded("a.svg", drawing.encode()).image
    assert image.pixelColor(image.rect().center()) == QColor("blue")


@pytest.mark.long
def test_an_svg_that_is_broken_or_would_take_for_ever_is_not_drawn(qapp):
    pen = 'stroke="red" fill="none" stroke-linecap="round" stroke-dasharray="0.01 0.01"'
    dashed = SVG.format(f'<path d="M0 0{" L8 8 L0 1" * 300}" {pen}/>')
    for drawing in ("<svg", dashed):
        assert pictures.decoded("a.svg", drawing.encode()).image.isNull()


@pytest.mark.long
async def test_a_second_round_shows_what_changed_with_each_comment_and_its_reply(shop, agent, user, board):
    write(shop, {"a.py": HUNDRED})
    commit_all(shop)
    agent.does(f"write('a.py', {EDITED!r}); write('b.txt', 'b\\n'); write('c.txt', 'c\\n'); report()")
    await build(user, board)
    user.drawer.show_changes()
    changes = user.drawer.changes
    await until(lambda: changes.diff.sections)
    assert not user.button("Since the last review")
    for code, text in (("= 91", "Make it 92"), ("line_30 = 31", "Why?")):
        click_number(changes, code)
        user.type(text)
        user.press("Return")
    user.press("N", "J", "C")
    user.type("Needed?")
    user.press("Return", "V")

    # The base moves on, in a file of the card's too, and is merged in before the second round.
    write(shop, {"a.py": "# From main\n" + HUNDRED, "main.txt": "main\n"})
    git(shop, "add", "a.py", "main.txt")
    git(shop, "commit", "-qm", "Others' work")
    agent.does("""
        write('a.py', open('a.py').read().replace('line_90 = 91', 'line_90 = 92'))
        report(**GOOD[stage], replies=[{'comment': 2, 'reply': 'It is <i>92</i>.'}, {'comment': 'all'}])
    """)
    await user.click("Request changes…")
    await user.dialog()
    await user.click("Send")
    await user.back()
    await shows(changes, "It is <i>92</i>.")
    await ended(user)
    assert "Comment 2, on a.py, line 90:\n>     | line_90 = 91\n> Make it 92" in agent.launches[1]["prompt"]
    assert [line for line in lines(changes) if line[0] in "+->"] == [
        "> Comment 1 · Line 31 · Why? · script, in its summary · It works now.",
        "-line_90 = 91",
        "+line_90 = 92",
        "> Comment 2 · Line 91 · Make it 92 · script · It is <i>92</i>.",
        "> Comment 3 · Line 1 · Needed? · script, in its summary · It works now.",
    ]
    assert words_in(changes).count("Changed since") == 1
    changes.setFocus()
    user.press("D")
    await until(lambda: "+c" in lines(changes))
    assert "-line_90 = 90" in lines(changes)
    assert len(notes(changes)) == 3


async def test_a_card_that_a_command_sent_back_has_a_last_review_too(reviewed, user, board):
    changes = await reviewed({}, {"a.txt": "a\n", "b.txt": "b\n"})
    board.call(cards.send_back, [reviewed.id], "More")
    await user.click("Since the last review")
    await shows(changes, "Nothing has changed since the last review.")
    await reviewed.edit({"b.txt": "b\nmore\n"})
    assert lines(changes) == [" b", "+more"]
    changes.show_file("a.txt")
    await until(lambda: spoken(changes).startswith("a.txt"))


async def test_files_far_below_are_reached_before_they_have_been_measured(reviewed):
    # The lines wrap, so a guess at a file's height is far too small.
    files = {f"file_{number:02}.py": f"words = {'word ' * 60}\n" * 20 for number in range(40)}
    changes = await reviewed({"file_00.py": HUNDRED}, files)
    diff, document = changes.diff, changes.diff.document
    diff.lay_out(*diff.sections)
    assert not document.is_measured
    diff.go_to_file(30)
    assert diff.area_of(document.cursor).top() == 0
    assert diff.section.file.path == "file_30.py"

    await until(lambda: document.is_measured)
    assert diff.area_of(document.cursor).top() == 0
    diff.verticalScrollBar().setValue(diff.verticalScrollBar().maximum())
    assert diff.is_in_sight(document.last)

    diff.go_to_file(0)
    diff.lay_out(*diff.sections)
    QTest.keyClick(diff, Qt.Key.Key_End)
    assert document.cursor.section == 39
    assert diff.is_in_sight(document.cursor)


async def test_a_file_is_folded_before_it_has_been_measured_for_a_new_width(reviewed):
    changes = await reviewed({}, {f"file_{number:02}.py": HUNDRED for number in range(30)})
    diff = changes.diff
    diff.go_to_file(20)
    diff.verticalScrollBar().setValue(50)
    section = diff.sections[20]
    section.lay_out(diff.document.shape._replace(width=300), keep_rows=True)
    diff.document.forget_tops()
    diff.fold(section, True)
    assert lines(changes, "file_20.py") == []
    assert diff.top == 50
