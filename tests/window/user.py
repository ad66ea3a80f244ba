"""Works the window as a person does: with clicks, keys and drags."""

import asyncio

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QWidget

from kanban_desktop.ui.board.dragging import mime_of
from tests.helpers import until

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


async def outside_tasks(act, *arguments):
    """For what makes Qt deliver events, which inside a task would strand any other task that is due."""
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def call():
        try:
            act(*arguments)
        finally:
            ended.set()

    loop.call_soon(call)
    await ended.wait()


async def click_through_window(widget, spot):
    """Unlike a click that is sent to the widget, it moves the keyboard as a real one does."""
    window = widget.window()
    await outside_tasks(QTest.mouseClick, window.windowHandle(), LEFT, PLAIN, widget.mapTo(window, spot))


class User:
    def __init__(self, window):
        self.window = window

    @property
    def page(self):
        return self.window.page

    @property
    def drawer(self):
        return self.page.drawer

    @property
    def notice(self):
        return self.window.notices.text.text() if self.window.notices.isVisible() else ""

    def column(self, name):
        return self.page.board.view_of(self.page.session.snapshot.columns.named(name))

    def titles(self, column):
        return [card.title for card in self.column(column).cards.cards]

    async def sees(self, column, titles):
        await until(lambda: self.titles(column) == titles)

    async def find(self, title):
        """The list that shows this card, and its rectangle there."""

        def look():
            for view in self.page.board.columns:
                for row, card in enumerate(view.cards.cards):
                    if card.title == title:
                        return view.cards, view.cards.visualRect(view.cards.model().index(row))
            return None

        await until(look)
        await asyncio.sleep(0.02)
        return look()

    async def click_card(self, title, modifier=PLAIN):
        cards, area = await self.find(title)
        cards.setFocus()
        QTest.mouseClick(cards.viewport(), LEFT, modifier, area.center())

    async def open(self, title):
        await self.click_card(title)
        await until(lambda: self.drawer.title.edit.isVisible() and self.drawer.title.edit.text() == title)

    def button(self, text, within=None):
        within = within or QApplication.activeModalWidget() or self.window
        found = within.findChildren(QPushButton)
        return next(
            (one for one in found if one.isVisible() and text in (one.text(), one.accessibleName())), None
        )

    async def click(self, text, within=None):
        QTest.mouseClick(await until(lambda: self.button(text, within)), LEFT)

    def field(self, name):
        found = (QApplication.activeModalWidget() or self.window).findChildren(QWidget)
        return next(one for one in found if one.isVisible() and one.accessibleName() == name)

    def fill(self, name, text):
        self.field(name).selectAll()
        self.type(text, self.field(name))

    async def settings(self, page):
        self.press("Ctrl+,")
        dialog = await self.dialog()
        dialog.show_page(page)
        return dialog

    async def choose(self, *path):
        """From the menu that is open."""
        menu = top = await until(QApplication.activePopupWidget)
        for text in path:
            [entry] = [action for action in menu.actions() if action.text().partition("\t")[0] == text]
            menu = entry.menu()
        assert entry.isEnabled()
        top.close()
        entry.trigger()

    async def dialog(self):
        dialog = await until(QApplication.activeModalWidget)
        await until(dialog.isActiveWindow)
        return dialog

    async def back(self):
        """With no window manager, nothing gives the keyboard back when a dialog closes."""
        await until(lambda: not QApplication.activeModalWidget())
        self.window.activateWindow()
        await until(self.window.isActiveWindow)

    @property
    def focused(self):
        """A dialog gets the keyboard a moment after it shows, and a key for no widget aborts the process."""
        front = QApplication.activeModalWidget() or self.window
        has_keyboard = QApplication.activePopupWidget() or front.isActiveWindow()
        return (has_keyboard and QApplication.focusWidget()) or front.focusWidget() or front

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.focused, combination.key(), combination.keyboardModifiers())

    def type(self, text, into=None):
        if into:
            into.setFocus()
        QTest.keyClicks(self.focused, text)

    async def command(self, words):
        self.press("Ctrl+K")
        picker = await self.dialog()
        self.type(words)
        self.press("Return")
        await until(lambda: QApplication.activeModalWidget() is not picker)

    async def save_as(self, path):
        dialog = await self.dialog()
        dialog.findChild(QLineEdit).setText(str(path))
        dialog.accept()
        await self.back()
        await until(path.exists)

    def spot(self, column, y):
        viewport = self.column(column).cards.viewport()
        return viewport.mapTo(self.page.board.viewport(), QPoint(viewport.width() // 2, y))

    async def lift(self, title):
        """Qt cannot drag offscreen, so its events are sent by hand. A real drag is an end-to-end test."""
        cards, area = await self.find(title)
        QTest.mousePress(cards.viewport(), LEFT, PLAIN, area.center())
        self._carried = mime_of(self.page.board.selected())

    def hover(self, at, kinds=(QDragEnterEvent, QDragMoveEvent)):
        for kind in kinds:
            event = kind(QPointF(at), Qt.DropAction.MoveAction, self._carried, LEFT, PLAIN)
            QApplication.sendEvent(self.page.board.viewport(), event)

    def drop(self, at):
        self.hover(at, (QDragEnterEvent, QDragMoveEvent, QDropEvent))

    async def drag(self, title, column, y=400):
        await self.lift(title)
        self.drop(self.spot(column, y))
        await until(lambda: not self.page.drops.preview)
