"""The dependency graph in the window."""

from itertools import combinations

from PySide6.QtTest import QTest

from kanban_desktop.ops import claims
from tests.helpers import add, edit_file, file_of, until
from tests.window.user import LEFT, PLAIN


async def shows(user, *titles):
    def shown():
        return sorted(node.card.title for node in user.page.graph.canvas.graph.nodes.values())

    await until(lambda: user.page.graph and shown() == sorted(titles))
    return user.page.graph


async def test_the_graph_follows_the_board_and_works_by_keyboard(user, board):
    epic, base = add(board, "Epic"), add(board, "Base", "ready")
    left = add(board, "Left", blocked_by=[base], parent=epic)
    add(board, "Right", blocked_by=[base])
    await user.command("dependency graph")
    await user.back()
    await shows(user, "Base", "Left", "Right")
    top = add(board, "Top", blocked_by=[left, base])
    board.call(claims.claim, base)
    view = await shows(user, "Base", "Left", "Right", "Top")
    await until(lambda: [row.title for row in view.running.list.rows] == ["Base"])
    assert [(row.title, row.hint) for row in view.blockers.list.rows] == [("Base", "3 cards")]
    areas = map(view.canvas.area_of, view.canvas.graph.nodes)
    assert not any(one.intersects(other) for one, other in combinations(areas, 2))

    user.press("End")
    assert view.canvas.chosen == top
    user.press("Left", "C")
    await shows(user, "Base", "Left", "Top")
    user.press("P")
    await user.dialog()
    user.press("Return")
    await user.back()
    await shows(user, "Base", "Left")
    user.press("Return")
    await until(lambda: user.page.open_file == f"{left}.md")


async def test_a_cycle_is_listed_and_a_double_click_opens_a_card(user, board):
    first = add(board, "First")
    second = add(board, "Second", blocked_by=[first])
    edit_file(file_of(board, first), "title:", f"dependsOn: [{second}]\ntitle:")
    await user.click("Graph")
    view = await shows(user, "First", "Second")
    await until(lambda: view.cycles.list.rows)
    user.press("-")
    assert view.canvas.zoom < 1
    QTest.mouseDClick(view.canvas.viewport(), LEFT, PLAIN, view.canvas.area_of(second).center().toPoint())
    await until(lambda: user.page.open_file == f"{second}.md")


async def test_an_empty_graph_says_what_to_do_and_escape_leaves_it(user):
    await user.click("Graph")
    await until(lambda: user.page.graph.empty.isVisible())
    assert "press W" in user.page.graph.empty.text()
    user.press("Escape")
    assert user.page.board.isVisible()
