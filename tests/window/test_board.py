import sys
import threading

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QInputMethodEvent, QPainter
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QLineEdit, QMenu, QTextEdit

from kanban_desktop.ops import cards, columns, queries
from kanban_desktop.ui import theme
from kanban_desktop.ui.action_table import ACTIONS
from kanban_desktop.ui.board.text_layout import TextLayout
from tests.doubles import make_board
from tests.helpers import add, add_for_ai, commit_all, edit_file, file_of, git, read, titles, until
from tests.window.user import User

CONTROL = Qt.KeyboardModifier.ControlModifier


async def test_quick_add_takes_one_title_after_another(user, board):
    user.press("Ctrl+N")
    for title in ("First", "Second"):
        user.type(title)
        user.press("Return")
        await user.find(title)
    user.press("Escape")
    assert (
        titles(board, "backlog") == ["First", "Second"] and not user.column("backlog").quick_add.isVisible()
    )


async def test_shortcut_letters_and_enter_while_composing_change_only_the_text(user, board):
    card_id = add(board, "Chosen")
    await user.open("Chosen")
    user.press("Ctrl+N")
    field = user.column("backlog").quick_add
    user.type("nahlw0/x")
    user.press("Backspace", "Alt+Right", "End", "Del")
    QApplication.sendEvent(field, QInputMethodEvent("xiu", []))
    user.press("Return")
    chosen = QInputMethodEvent()
    chosen.setCommitString("修")
    QApplication.sendEvent(field, chosen)
    assert field.text() == "nahlw0/修"
    user.type("a0h", into=user.drawer.note)
    QApplication.sendEvent(user.drawer.note, QInputMethodEvent("fu", []))
    user.press("Return", "Alt+Right")
    await user.page.undo()
    assert user.notice == "There is nothing to undo." and user.drawer.note.text() == "a0h"
    assert titles(board, "backlog") == ["Chosen"] and read(board, card_id).activity == ""


async def test_cards_are_dragged_within_and_between_columns(user, board):
    for title in "ABC":
        add_for_ai(board, title, "backlog")
    await user.find("C")
    await user.drag("C", "backlog", y=5)
    await user.sees("backlog", ["C", "A", "B"])
    await user.drag("A", "verify", y=user.column("verify").height() - 20)
    await user.sees("verify", ["A"])
    await user.drag("B", "verify", y=-20)
    await user.sees("verify", ["B", "A"])
    assert titles(board, "verify") == ["B", "A"]


async def test_a_drop_lands_at_its_marker_though_the_board_changed_in_mid_drag(user, board):
    top, _ = add(board, "Top", "ready"), add(board, "Bottom", "ready")
    add(board, "Dragged")
    await user.lift("Dragged")
    user.hover(user.spot("ready", 30))
    board.call(cards.move, add(board, "Newcomer"), "ready", before=top)
    board.call(cards.move, add(board, "Other"), "backlog", before=board.snapshot().lanes["col-backlog"][0].id)
    await user.sees("backlog", ["Other", "Dragged"])
    lane, bottom = await user.find("Bottom")
    user.hover(user.spot("ready", bottom.top() + 5))
    assert lane.viewport().grab().toImage().pixelColor(60, bottom.top()) == theme.color("accent")
    user.drop(user.spot("ready", bottom.top() + 5))
    await user.sees("ready", ["Newcomer", "Top", "Dragged", "Bottom"])


async def test_hovering_at_an_edge_scrolls(user, board):
    for number in range(15):
        add(board, f"Card {number}")
    for number in range(4):
        board.call(columns.add, f"Extra {number}")
    await until(lambda: len(user.page.board.columns) == 9)
    await user.lift("Card 0")
    lane, across = user.column("backlog").cards, user.page.board.horizontalScrollBar()
    edge = user.spot("backlog", lane.height() - 5)
    user.hover(edge)
    await until(lambda: 0 < lane.verticalScrollBar().value() == lane.verticalScrollBar().maximum())
    edge.setX(user.page.board.viewport().width() - 5)
    user.hover(edge)
    await until(lambda: 0 < across.value() == across.maximum())
    user.drop(edge)
    await user.sees("Extra 3", ["Card 0"])


async def test_a_refused_move_says_why(user, board):
    add(board, "Second", blocked_by=[add(board, "First")])
    await user.drag("Second", "in-progress")
    await until(lambda: user.notice == "“Second” cannot move to In Progress: it waits for “First”.")
    assert user.titles("in-progress") == []


async def test_several_cards_are_moved_labelled_duplicated_and_deleted_at_once(user, board):
    ids = [add(board, "A"), add(board, "B"), add(board, "C", "ready")]
    await user.find("C")
    await user.click_card("A")
    await user.click_card("C", CONTROL)
    await user.drag("A", "done")
    await user.sees("done", ["A", "C"])
    user.press("0", "L")
    await user.dialog()
    user.type("api, r&d")
    user.press("Return")
    await user.back()
    await until(lambda: [read(board, one).labels for one in ids] == [("api", "r&d"), (), ("api", "r&d")])
    assert read(board, ids[2]).priority == 0
    user.press("Ctrl+D")
    await user.sees("backlog", ["B", "A (copy)", "C (copy)"])
    await until(lambda: user.column("backlog").cards.selected())
    user.press("Del")
    await user.sees("backlog", ["B"])
    await user.click("Undo")
    await user.sees("backlog", ["B", "A (copy)", "C (copy)"])


async def test_the_keyboard_reaches_opens_and_moves_cards(user, board):
    for title, column in (("A", "backlog"), ("B", "backlog"), ("C", "ready")):
        add_for_ai(board, title, column)
    await user.find("C")
    user.press("Down", "Down", "Alt+Right")
    await user.sees("ready", ["C", "B"])
    user.press("Alt+Up")
    await user.sees("ready", ["B", "C"])
    user.press("Left", "Return")
    await until(lambda: user.drawer.title.edit.hasFocus() and user.drawer.title.edit.text() == "A")
    user.press("Escape")
    assert not user.drawer.isVisible() and user.column("backlog").cards.hasFocus()
    await user.command("move to column done")
    await user.sees("done", ["A"])


async def test_quick_keys_each_move_the_card_one_more_column(user, board):
    add_for_ai(board, "A", "backlog")
    await user.click_card("A")
    user.press("Alt+Right", "Alt+Right", "Alt+Right")
    await user.sees("verify", ["A"])


async def test_undo_and_redo_and_a_refusal_that_says_why(user, board):
    card_id = add_for_ai(board, "A", "backlog")
    await user.drag("A", "verify")
    await user.sees("verify", ["A"])
    user.press("Ctrl+Z")
    await user.sees("backlog", ["A"])
    user.press("Ctrl+Shift+Z")
    await user.sees("verify", ["A"])
    board.call(cards.move, card_id, "done")
    user.press("Ctrl+Z")
    await until(lambda: user.notice == "Cannot undo moving “A”. ada has changed the column of “A” since.")


async def test_the_filter_takes_text_assignee_label_and_state(user, board):
    add(board, "Plain", description="mentions a zebra")
    add(board, "Zebra", assignee="ai", labels=["needs design"])
    add_for_ai(board, "Defined", "backlog", assignee="human:Sam")
    await user.find("Defined")
    for text, shown in {
        "zebra": ["Plain", "Zebra"],
        "assignee:sam": ["Defined"],
        "state:undefined plain": ["Plain"],
    }.items():
        user.press("Ctrl+F")
        user.type(text)
        await user.sees("backlog", shown)
    user.press("Escape")
    await user.click("Filter by assignee, label, state or date")
    await user.choose("Label", "needs design")
    assert user.titles("backlog") == ["Zebra"] and user.column("backlog").count.text() == "1 of 3"


async def test_each_change_of_the_filter_shows_though_its_words_find_the_same_cards(user, board):
    add(board, "Plain", description="mentions a zebra")
    add(board, "Zebra", labels=["wild"])
    add(board, "Horse")
    await user.find("Horse")
    box = user.page.filter
    for text, shown in [
        ("zeb", ["Plain", "Zebra"]),
        ("zebr", ["Plain", "Zebra"]),
        ("zebra label:wild", ["Zebra"]),
        ("zeb", ["Plain", "Zebra"]),
        ("", ["Plain", "Zebra", "Horse"]),
        ("zebr", ["Plain", "Zebra"]),
    ]:
        box.field.setText(text)
        await until(lambda: not box.is_searching)
        assert user.titles("backlog") == shown


async def test_matches_start_at_the_top_and_the_chosen_one_stays_in_sight_afterwards(user, board):
    for number in range(12):
        add(board, "Last" if number == 11 else "Card", labels=["all"])
    lane, _ = await user.find("Last")
    lane.scrollToBottom()
    user.page.filter.field.setText("label:all")
    assert lane.verticalScrollBar().value() == 0
    user.page.filter.field.setText("last")
    user.press("Ctrl+F", "Return", "Ctrl+F", "Escape")
    assert len(lane.cards) == 12 and lane.current().title == "Last"
    assert lane.viewport().rect().contains(lane.visualRect(lane.currentIndex()).center())


async def test_a_letter_that_is_taken_back_during_its_search_loses_no_match(user, board, monkeypatch):
    add(board, "Plain", description="zebra")
    box, asked, answer = user.page.filter, threading.Event(), threading.Event()
    await user.find("Plain")
    box.field.setText("zebra")
    await until(lambda: not box.is_searching)
    call = user.page.session.board.call

    def slowly(operation, *args):
        if operation is queries.files_with:
            asked.set()
            answer.wait(20)
        return call(operation, *args)

    monkeypatch.setattr(user.page.session.board, "call", slowly)
    box.field.setText("zebras")
    await until(asked.is_set)
    # An edit does not wait behind the search.
    await user.page.session.call(cards.add, "Meanwhile")
    assert not answer.is_set() and box.is_searching
    box.field.setText("zebra")
    answer.set()
    await until(lambda: not box.is_searching)
    assert [card.title for card in box.shown(list(user.page.session.snapshot))] == ["Plain"]


async def test_the_main_menu_fits_a_low_screen_and_a_card_s_has_only_what_applies(user, board):
    add(board, "Idea")
    await user.find("Idea")
    main, card = QMenu(user.window), QMenu(user.window)
    user.window.actions_.fill(main, "main")
    user.window.actions_.fill(card, "card", list(user.page.session.snapshot))
    assert main.sizeHint().height() < 680
    assert all(entry.isEnabled() for entry in card.actions() if entry.isVisible())


async def test_a_fallback_font_leaves_the_line_on_its_baseline(window):
    lettering = TextLayout(theme.font())

    def first_letter(text):
        picture = QImage(round(lettering.width("H")), 40, QImage.Format.Format_RGB32)
        picture.fill(theme.color("card"))
        with QPainter(picture) as painter:
            lettering.paint(painter, QRectF(0, 0, 200, 40), text, "text")
        return picture

    assert first_letter("H 数据") == first_letter("H data") != first_letter("")


async def test_a_narrow_card_gives_up_an_icon_before_its_id(user, board, monkeypatch):
    add_for_ai(board, "Card", "backlog")
    lane, _ = await user.find("Card")
    card, painted = lane.cards[0]._replace(id="card-mmwwmm"), []
    monkeypatch.setattr(
        TextLayout, "paint", lambda _self, _painter, _area, text, *_, **__: painted.append(text)
    )
    monkeypatch.setattr(theme, "stamp_icon", lambda *_: painted.append("icon"))
    picture, seen = QImage(1, 1, QImage.Format.Format_RGB32), set()
    with QPainter(picture) as painter:
        for width in range(100, 240, 4):
            painted.clear()
            lane.painter.paint(painter, QRectF(0, 0, width, 90), lane.board, card)
            seen.add(("icon" in painted, "mmwwmm" in painted))
    assert seen == {(False, False), (False, True), (True, True)}


async def test_a_column_is_added_edited_moved_and_deleted(user, board):
    await user.command("add a column")
    dialog = await user.dialog()
    user.type("ready")
    user.press("Return")
    await until(lambda: "already" in dialog.problem.text())
    dialog.title.setText("Icebox")
    user.type("1", into=dialog.wip_limit)
    await user.click("Add")
    await user.back()
    add(board, "One", "Icebox")
    add(board, "Two", "Icebox")
    await user.sees("Icebox", ["One", "Two"])
    assert (user.column("Icebox").count.text(), user.column("Icebox").count.property("tone")) == (
        "2 / 1",
        "bad",
    )
    await user.click("Options of Icebox")
    await user.choose("Move the column left")
    await until(lambda: [view.column.title for view in user.page.board.columns][-2:] == ["Icebox", "Done"])
    await user.click("Options of Icebox")
    await user.choose("Rename the column, or set its role and limits…")
    dialog = await user.dialog()
    dialog.title.setText("Later")
    dialog.role.setCurrentIndex(0)
    await user.click("Save")
    await user.back()
    assert board.snapshot().columns.all[4][1:5] == ("Later", "backlog", 1, None)
    await user.click("Options of Later")
    await user.choose("Delete the column…")
    await user.click("Move and delete")
    await user.sees("backlog", ["One", "Two"])
    assert len(user.page.board.columns) == 5


async def test_the_ready_minimum_counts_only_cards_that_can_start(user, board):
    chip = user.column("ready").minimum
    assert (chip.text(), chip.accessibleDescription()) == ("min 3", "")
    add(board, "Bare", "ready")
    add_for_ai(board, "One", "ready")
    await user.find("One")
    assert (chip.accessibleDescription(), chip.property("tone")) == ("2 below min", "warning")
    add_for_ai(board, "Two", "ready")
    add_for_ai(board, "Three", "ready")
    await until(lambda: not chip.property("tone"))


async def test_needs_you_lists_what_waits_for_a_person_and_opens_it(user, board):
    add(board, "Idea", assignee="human")
    add(board, "Review me", "verify")
    file_of(board, "bad").write_text("---\ntitle: Broken\nposition: x\n---\n")
    await user.find("Broken")
    await user.click("2 need you")
    picker = await user.dialog()
    assert [(row.title, row.hint) for row in picker.list.rows] == [
        ("Broken", "Cannot be read"),
        ("Review me", "Ready for review"),
    ]
    user.press("Return")
    await until(
        lambda: user.drawer.callout.isVisible() and "bad.md: `position`" in user.drawer.callout.text.text()
    )
    await until(lambda: user.drawer.callout.height() <= user.drawer.callout.sizeHint().height())


async def test_a_duplicate_id_is_shown_and_repaired(user, board):
    card_id = add(board, "Original")
    (board.folder.cards / "copy.md").write_text(
        file_of(board, card_id).read_text().replace("Original", "Copy")
    )
    await user.drag("Copy", "done")
    await until(lambda: "has the same id" in user.notice)
    await user.click_card("Copy")
    await user.click("Give the copy a new id")
    await until(lambda: not user.page.session.needs_you)
    assert sorted(titles(board, "backlog")) == ["Copy", "Original"]


async def test_the_window_follows_git_and_leaves_it_clean(user, board, project):
    card_id = add(board, "Old")
    commit_all(project)
    edit_file(file_of(board, card_id), "Old", "New")
    await user.open("New")
    git(project, "reset", "--hard")
    await until(lambda: user.drawer.title.edit.text() == "Old")
    await user.window.close_board(user.page.project)
    assert git(project, "status", "--porcelain") == ""


async def test_a_card_deleted_outside_is_restored_from_the_menu(user, board):
    card_id = add(board, "Gone")
    await user.find("Gone")
    file_of(board, card_id).unlink()
    await user.sees("backlog", [])
    await user.command("restore")
    await user.dialog()
    user.press("Return")
    await user.sees("backlog", ["Gone"])


async def test_every_control_has_a_name_and_fits_the_smallest_screen(user, board):
    add_for_ai(board, "A", labels=["x" * 200], assignee="human:" + "y" * 200, description="z" * 500)
    await user.open("A")
    kinds = (QAbstractButton, QLineEdit, QTextEdit, QAbstractItemView)
    shown = [one for kind in kinds for one in user.window.shell.findChildren(kind) if one.isVisible()]
    nameless = [
        one
        for one in shown
        if not one.accessibleName() and not (isinstance(one, QAbstractButton) and one.text())
    ]
    assert len(shown) > 30 and [one for one in nameless if not isinstance(one.parent(), QLineEdit)] == []
    assert (
        user.window.size().toTuple() == (1280, 720)
        and user.drawer.overview.width() <= user.drawer.width() <= 420
    )
    model = user.column("in-progress").cards.model()
    assert model.index(0).data(Qt.ItemDataRole.AccessibleTextRole).split("\n")[2] == "For a person"


def test_no_two_actions_share_a_key():
    keys = [key for action in ACTIONS if action.keys for key in action.keys.split(", ")]
    assert len(keys) == len(set(keys))


async def test_a_large_board_measures_only_what_it_shows_and_keeps_its_place(window, tmp_path):
    make_board.write_board(tmp_path / "large", 3000)
    page, user = await window.open_board(tmp_path / "large"), User(window)
    await until(lambda: not page.session.snapshot.loading)
    user.column("done").older.click()
    lane = user.column("done").cards
    lane.setFocus()
    user.press("End")
    last, heights = lane.cards[-1], [lane.rowHeight(row) for row in range(len(lane.cards))]
    assert lane.viewport().rect().contains(lane.visualRect(lane.currentIndex()).center())
    assert len(heights) > 1400 and sum(height != lane.painter.usual_height for height in heights) < 80
    y = lane.visualRect(lane.currentIndex()).top()
    await page.session.call(cards.move, lane.cards[0].id, "backlog")
    assert lane.selected() == [last] and lane.visualRect(lane.currentIndex()).top() == y


def test_qt_keeps_its_reference_counts(qapp):
    """PySide6 6.12.0 lost one with each call, until Python 3.11 aborted."""
    field, before = QLineEdit(), sys.getrefcount(None)
    for _ in range(2000):
        field.setEnabled(True)
    assert sys.getrefcount(None) > before - 500


async def test_a_dropped_card_shows_in_its_place_before_it_is_saved(user, board):
    add(board, "Top", "ready"), add(board, "Bottom", "ready"), add(board, "Dragged")
    await user.sees("ready", ["Top", "Bottom"])
    await user.lift("Dragged")
    user.drop(user.spot("ready", 5))
    assert user.titles("ready") == ["Dragged", "Top", "Bottom"]
    assert user.titles("backlog") == []
    assert titles(board, "backlog") == ["Dragged"]
    await until(lambda: not user.page.drops.preview)
    assert titles(board, "ready") == user.titles("ready") == ["Dragged", "Top", "Bottom"]


async def test_a_dropped_card_goes_back_if_its_move_is_refused(user, board):
    add(board, "Second", blocked_by=[add(board, "First")])
    await user.lift("Second")
    user.drop(user.spot("in-progress", 5))
    assert user.titles("in-progress") == ["Second"]
    await until(lambda: "cannot move" in user.notice)
    assert user.titles("in-progress") == []
    assert user.titles("backlog") == ["First", "Second"]
