"""Pasting, dropping and picking files in the drawer, and what it shows of them."""

import os
from pathlib import Path

import pytest
from PySide6.QtCore import QBuffer, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from kanban_desktop.model.attachments import MAX_BYTES
from kanban_desktop.model.pictures import header_of
from kanban_desktop.ops import attachments, cards, notes, transitions
from kanban_desktop.ui.attachments.card_text import CardText
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from tests.doubles.pictures import bomb, png
from tests.helpers import add, read, until
from tests.window.user import LEFT, PLAIN


@pytest.fixture
def clipboard(qapp):
    yield qapp.clipboard()
    # Or Qt would delete Python's object after Python has ended.
    qapp.clipboard().clear()


def names(board, card_id):
    return [one.name for one in read(board, card_id).attachments]


def attach(board, card_id, name, content):
    return board.call(attachments.attach, card_id, name, content).card.attachments[-1]


def drop(widget, *paths):
    """As a file manager that proposes to move them. Gives what it is told was done."""
    data = QMimeData()
    data.setUrls(list(map(QUrl.fromLocalFile, paths)))
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(8, 8), Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        event.setDropAction(Qt.DropAction.MoveAction)
        QApplication.sendEvent(widget, event)
    return event.dropAction()


def shows_red(widget):
    picture = widget.grab().toImage()
    points = ((x, y) for x in range(0, picture.width(), 8) for y in range(0, picture.height(), 8))
    return any(picture.pixelColor(*point) == QColor(200, 30, 30) for point in points)


async def pick(user, path):
    dialog = await user.dialog()
    dialog.findChild(QLineEdit).setText(str(path))
    dialog.accept()
    await user.back()


async def test_a_pasted_screenshot_goes_with_a_note_that_is_sent_at_once(user, board, clipboard):
    card_id = add(board)
    await user.open("A card")
    clipboard.setImage(QImage.fromData(png()))
    user.type("Look:", user.drawer.note)
    user.press("Ctrl+V")
    user.type("and this")
    user.press("Return")
    await until(lambda: read(board, card_id).activity)
    [shot] = read(board, card_id).attachments
    assert read(board, card_id).activity.endswith(f"Look: ![screenshot.png](attachment:{shot.id}) and this")
    await until(lambda: shows_red(user.drawer.overview.attachments))
    await until(lambda: shows_red(user.drawer.overview.activity))
    user.drawer.show_tab(DrawerTab.TIMELINE)
    [note] = await until(lambda: user.drawer.timeline.findChildren(CardText))
    assert shows_red(note)


async def test_text_is_pasted_as_text_even_beside_a_picture_of_it(user, board, clipboard):
    card_id = add(board)
    await user.open("A card")
    (cells := QMimeData()).setText("1\t2")
    cells.setImageData(QImage.fromData(png()))
    clipboard.setMimeData(cells)
    user.drawer.note.setFocus()
    user.press("Ctrl+V")
    assert user.drawer.note.text() == "1\t2"
    assert names(board, card_id) == []


async def test_a_paste_or_a_drop_anywhere_else_in_the_card_attaches_and_can_be_undone(
    user, board, clipboard, tmp_path
):
    card_id = add(board, description="Text")
    await user.open("A card")
    clipboard.setImage(QImage.fromData(png()))
    user.drawer.title.edit.setFocus()
    user.press("Ctrl+V")
    await until(lambda: user.notice == "Attached “screenshot.png”.")
    assert user.drawer.title.edit.text() == "A card"
    clipboard.setImage(QImage.fromData(png(10, 10)))
    user.drawer.overview.rendered.setFocus()
    user.press("Ctrl+V")
    await until(lambda: user.notice == "Attached “screenshot-2.png”.")
    (log := tmp_path / "run.log").write_text("A line")
    assert drop(user.drawer, log) == Qt.DropAction.CopyAction
    await until(lambda: user.notice == "Attached “run.log”.")
    user.drawer.tabs.setFocus()
    user.press("Ctrl+Z")
    await until(lambda: names(board, card_id) == ["screenshot.png", "screenshot-2.png"])


async def test_of_dropped_files_the_good_ones_go_into_the_description_and_the_others_are_named(
    user, board, tmp_path
):
    card_id = add(board)
    await user.open("A card")
    (good := tmp_path / "a [b] 一.png").write_bytes(png())
    with (huge := tmp_path / "huge.bin").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    overview = user.drawer.overview
    assert drop(overview.description.edit.viewport(), huge, good, tmp_path) == Qt.DropAction.CopyAction
    await until(lambda: "is a folder" in user.notice)
    assert "“huge.bin” is over the limit of 10 MB" in user.notice
    await until(lambda: read(board, card_id).description.startswith("![a (b) 一.png](attachment:"))
    await user.click("Preview", within=overview)
    await until(lambda: shows_red(overview.rendered))
    QTest.mouseClick(overview.rendered.viewport(), LEFT, PLAIN, QPointF(20, 20).toPoint())
    viewer = await user.dialog()
    assert viewer.windowTitle() == good.name
    user.press("Escape")
    await user.back()


async def test_a_file_is_picked_for_an_answer_by_key_and_by_pointer(user, board, tmp_path):
    card_id = add(board, column="ready")
    board.call(transitions.block_card, card_id, "Which?")
    await user.open("A card")
    for name in ("one.txt", "two.txt"):
        (tmp_path / name).write_text(name)
    answer = user.drawer.callout.answer
    answer.setFocus()
    user.press("Ctrl+Shift+A")
    await pick(user, tmp_path / "one.txt")
    await until(lambda: "[one.txt](attachment:" in answer.text())
    await user.click("Attach a file", within=answer)
    await pick(user, tmp_path / "two.txt")
    await user.click("Answer")
    await until(lambda: "[two.txt](attachment:" in read(board, card_id).activity)


async def test_a_reference_does_not_land_in_another_cards_text(user, board, tmp_path):
    first, _ = add(board, "First"), add(board, "Second")
    await user.open("Second")
    other = user.drawer.detail
    await user.open("First")
    (log := tmp_path / "run.log").write_text("A line")
    drop(user.drawer.note.viewport(), log)
    user.press("Return")
    user.drawer._details.file, user.drawer._details.detail = other.summary.file, other
    user.drawer.show_tab(DrawerTab.TIMELINE)
    user.type("Not finished")
    await until(lambda: user.notice == "Attached “run.log”.")
    assert user.drawer.note.text() == "Not finished"
    assert names(board, first) == ["run.log"]


async def test_the_strip_is_worked_by_keyboard(user, board, tmp_path):
    card_id = add(board)
    await user.open("A card")
    strip = user.drawer.overview.attachments
    assert strip.isHidden()
    for name, content in {"a.png": png(), "b.png": png(9, 9), "run.sh": b"<b>echo</b> \x1b[31mhi"}.items():
        attach(board, card_id, name, content)
    await until(lambda: strip.files.count())
    user.drawer.overview.attach.setFocus()
    user.press("Tab", "Right", "Return")
    viewer = await user.dialog()
    await until(lambda: viewer.facts.text().startswith("9 × 9"))
    user.press("Right")
    await until(lambda: viewer.text.toPlainText() == "<b>echo</b> hi")
    await user.click("Save a copy…")
    await until(lambda: QApplication.activeModalWidget() is not viewer)
    (dialog := await user.dialog()).findChild(QLineEdit).setText(str(copy := tmp_path / "copy.sh"))
    dialog.accept()
    await until(copy.exists)
    assert not os.access(copy, os.X_OK)
    await user.click("Close", within=viewer)
    await user.back()
    user.press("Delete")
    await until(lambda: user.notice == "Removed “b.png”.")
    assert names(board, card_id) == ["a.png", "run.sh"]
    await user.click("Undo")
    await until(lambda: strip.pictures.count() == 2)


async def test_only_a_safe_kind_is_handed_to_another_program(user, board, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(Path(url.toLocalFile())))
    card_id = add(board)
    files = {
        "bomb.png": (bomb(), "too many to show"),
        "setup.exe": (b"MZ\0\0", "is never run"),
        "fake.pdf": (b"\x7fELF\0", "is never run"),
        "real.exe": (b"%PDF-\0", "is never run"),
        "gone.txt": (b"gone", "is missing from the board"),
        "real.pdf": (b"%PDF-1.7", "your system's own viewer"),
    }
    for name, (content, _) in files.items():
        attach(board, card_id, name, content)
    (board.folder.attachments / read(board, card_id).attachments[4].sha256).unlink()
    await user.open("A card")
    chips = user.drawer.overview.attachments.files
    await until(lambda: chips.count() == len(files))
    assert chips.item(4).text() == "gone.txt, Missing"
    QTest.mouseClick(chips.viewport(), LEFT, PLAIN, chips.visualItemRect(chips.item(0)).center())
    viewer = await user.dialog()
    for name, (_, words) in files.items():
        await until(lambda words=words: words in viewer.message.text())
        assert bool(user.button("Open")) == (name == "real.pdf")
        if name != "real.pdf":
            user.press("Right")
    await user.click("Open")
    [copy] = await until(lambda: opened)
    assert (copy.name, copy.read_bytes(), os.access(copy, os.X_OK)) == ("real.pdf", b"%PDF-1.7", False)
    user.press("Escape")
    await user.back()


async def test_a_text_shows_only_what_its_card_has(user, board, tmp_path):
    card_id, other = add(board), add(board, "Other")
    (private := tmp_path / "private.png").write_bytes(png())
    theirs = attach(board, other, "theirs.png", png())
    board.call(cards.edit, card_id, description=f"![x]({private}) {theirs.reference} `{theirs.reference}`")
    board.call(notes.note, card_id, "![mine](attachment:mine.png)")
    await user.open("A card")
    overview = user.drawer.overview
    await until(lambda: f"theirs.png (not attached) {theirs.reference}" in overview.rendered.toPlainText())
    attach(board, card_id, "mine.png", png(50, 50))
    await until(lambda: shows_red(overview.activity))
    assert not shows_red(overview.rendered)


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
@pytest.mark.parametrize(("alpha", "quality"), [(255, 50), (100, 50), (255, 100)])
def test_a_pictures_size_is_read_from_what_qt_writes(qapp, kind, alpha, quality):
    (image := QImage(301, 77, QImage.Format.Format_ARGB32)).fill(QColor(1, 2, 3, alpha))
    (buffer := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    assert image.save(buffer, kind, quality)
    content = bytes(buffer.data().data())
    assert header_of(content) == (kind, 301, 77)
    assert header_of(content[:11]) is None
