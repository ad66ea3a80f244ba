"""Reads a diff and points at it, by the words that are in it."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from kanban_desktop.delivery import branching, card_worktree
from kanban_desktop.delivery.card_workspace import CardWorkspace
from kanban_desktop.ui.diff.document import Spot
from kanban_desktop.ui.diff.rows import DiffRowKind
from kanban_desktop.workspace.repository import Repository
from tests.helpers import add_for_ai, read
from tests.window.user import LEFT, PLAIN


def _in_words(section, row):
    if row.kind is DiffRowKind.CONTEXT:
        return " " + section.text(section.line_in(row))
    if row.kind is DiffRowKind.CHANGE:
        sides = dict.fromkeys(filter(None, (section.line_in(row, True), section.line_in(row, False))))
        return " | ".join(("-" if line.is_old else "+") + section.text(line) for line in sides)
    if row.kind is DiffRowKind.NOTE:
        return "> " + row.widget.accessibleName()
    return f"… {row.hidden}" if row.hidden else row.text or row.kind.name.lower()


def lines(changes, path=None):
    """The rows under the headings."""
    sections = [one for one in changes.diff.sections if path in (None, one.file.path)]
    return [_in_words(section, row) for section in sections for row in section.rows[1:]]


def tree(changes):
    """As a screen reader hears it."""

    def below(item):
        for child in map(item.child, range(item.rowCount())):
            yield child.accessibleText() or child.text() + "/"
            yield from below(child)

    return list(below(changes.files.model().invisibleRootItem()))


def point_of(changes, text):
    """The left edge of the first code that has these words, scrolled into sight."""
    diff = changes.diff
    for place, section in enumerate(diff.sections):
        for index, row in enumerate(section.rows):
            for pane in section.panes:
                if (line := section.line_in(row, not pane.left)) and text in section.text(line):
                    diff.reveal(spot := Spot(place, index))
                    left = pane.text + section.text(line).index(text) * diff.metrics.cell
                    return QPoint(round(left), diff.area_of(spot).top() + diff.metrics.line // 2)
    raise AssertionError(f"no line has {text}")


def number_of(changes, text):
    point = point_of(changes, text)
    pane = changes.diff.pane_under(changes.diff.spot_under(point), point.x())
    return QPoint(pane.sign - 8, point.y())


def click(changes, point, held=PLAIN):
    QTest.mouseClick(changes.diff.viewport(), LEFT, held, point)


def click_number(changes, text):
    click(changes, number_of(changes, text))


def click_row(changes, path, index, x):
    """A negative `x` is from the right."""
    diff = changes.diff
    diff.reveal(spot := Spot(diff.document.place_of(path), index))
    click(changes, QPoint(x % diff.viewport().width(), diff.area_of(spot).center().y()))


def drag(changes, start, end):
    viewport = changes.diff.viewport()
    QTest.mousePress(viewport, LEFT, PLAIN, start)
    QTest.mouseMove(viewport, end)
    QTest.mouseRelease(viewport, LEFT, PLAIN, end)


def write(folder, files):
    """A file with no content is deleted."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def card_with_worktree(board, project, title="A"):
    """In review, without the seconds that a run of the loop takes. Returns its id and its worktree."""
    card = read(board, add_for_ai(board, title, "verify"))
    card = branching.branch_off(board, card, Repository.of(project))
    card_worktree.restore_worktree(board, branch := CardWorkspace(board.folder, card).branch, is_new=True)
    return card.id, branch.path


def record_work(board, card_id):
    card = read(board, card_id)
    card_worktree.commit_work(board, card, CardWorkspace(board.folder, card), "Work")
