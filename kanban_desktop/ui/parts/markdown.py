"""Markdown that anyone may have written: HTML stays text, nothing is fetched, only web links open."""

from typing import Any

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QImage, QMouseEvent, QResizeEvent, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextBrowser

from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import styled
from kanban_desktop.ui.parts.fields import fit_height
from kanban_desktop.ui.parts.typed_markdown import LINE_BREAK, PADDED_BREAK, as_typed

# Laying out more than this at once would stall the window.
_MOST_CHARACTERS = 60_000
_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


def open_link(url: QUrl) -> None:
    if url.scheme() in ("http", "https"):
        QDesktopServices.openUrl(url)


class MarkdownView(QTextBrowser):
    clicked = Signal()

    def __init__(self, name: str, look: str = "prose") -> None:
        super().__init__()
        self._source: str | None = None
        styled(self, look).setAccessibleName(name)
        self.setOpenLinks(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(18)
        self.anchorClicked.connect(open_link)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def _fit(self) -> None:
        fit_height(self, 1, 20_000)

    @property
    def source_text(self) -> str:
        return self._source or ""

    def show_markdown(self, source: str, *, anew: bool = False) -> None:
        if source == self._source and not anew:
            return
        self._source, document = source, self.document()
        more = (
            "\n\n*" + tr("The rest is too long to show here.") + "*" if len(source) > _MOST_CHARACTERS else ""
        )
        document.setMarkdown(as_typed(source[:_MOST_CHARACTERS]) + more, _FEATURES)
        found = QTextCursor(document)
        while not (found := document.find(PADDED_BREAK, found)).isNull():
            found.insertText(LINE_BREAK)
        block = document.begin()
        while block.isValid():
            # Code would otherwise run out of the drawer, with no way to scroll to it.
            if (layout := block.blockFormat()).nonBreakableLines():
                layout.setNonBreakableLines(False)
                QTextCursor(block).setBlockFormat(layout)
            if layout.headingLevel() and block.position():
                layout.setTopMargin(12)
                QTextCursor(block).setBlockFormat(layout)
            block = block.next()
        self.decorate()

    def decorate(self) -> None:
        """For a subclass, once the document has its text."""

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        # Given nothing at all, Qt would go on to read the file itself.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        # Links take their colour when the text is set.
        if event.type() == QEvent.Type.StyleChange and (source := getattr(self, "_source", None)):
            self.show_markdown(source, anew=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        on_link = self.anchorAt(event.position().toPoint())
        if (
            event.button() == Qt.MouseButton.LeftButton
            and not on_link
            and not self.textCursor().hasSelection()
        ):
            self.clicked.emit()
