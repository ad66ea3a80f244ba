"""A card's Markdown, in which a reference to an attachment is a thumbnail or a link."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF, QSize, Qt, QUrl
from PySide6.QtGui import QImage, QPainter, QTextCharFormat, QTextCursor, QTextDocument, QTextImageFormat

from kanban_desktop.model import attachments
from kanban_desktop.model.attachments import SCHEME, Attachment
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui import theme
from kanban_desktop.ui.attachments.thumbnails import Thumbnails, paint_rounded
from kanban_desktop.ui.attachments.viewer import show_attachment
from kanban_desktop.ui.language import tr
from kanban_desktop.ui.parts.controls import tooltip
from kanban_desktop.ui.parts.markdown import MarkdownView
from kanban_desktop.ui.parts.typed_markdown import LINE_BREAK
from kanban_desktop.ui.session import BoardSession

_LARGEST, _SMALLEST = QSize(260, 160), QSize(24, 24)
# Above and below a thumbnail.
_MARGIN = 4


def _references_in(document: QTextDocument) -> Iterator[tuple[QTextCursor, str]]:
    """A cursor that selects each, and its address."""
    block = document.begin()
    while block.isValid():
        for part in block.textFormats():
            look = part.format
            address = look.toImageFormat().name() if look.isImageFormat() else look.anchorHref()
            if address.startswith(f"{SCHEME}:"):
                cursor = QTextCursor(document)
                cursor.setPosition(start := block.position() + part.start)
                cursor.setPosition(start + part.length, QTextCursor.MoveMode.KeepAnchor)
                yield cursor, address
        block = block.next()


def _as_link(look: QTextCharFormat, attachment: Attachment) -> None:
    look.setAnchor(True)
    look.setAnchorHref(attachment.address)
    look.setToolTip(tooltip(attachment.name))


def _put_on_own_line(cursor: QTextCursor, picture: QTextImageFormat) -> None:
    """In place of the selection. Beside it, words would sit at its foot, under a gap."""
    document = cursor.document()
    cursor.removeSelectedText()
    while document.characterAt(cursor.position()) == " ":
        cursor.deleteChar()
    while cursor.position() and document.characterAt(cursor.position() - 1) == " ":
        cursor.deletePreviousChar()
    if not cursor.atBlockStart() and document.characterAt(cursor.position() - 1) != LINE_BREAK:
        cursor.insertText(LINE_BREAK, QTextCharFormat())
    cursor.insertImage(picture)
    if not cursor.atBlockEnd() and document.characterAt(cursor.position()) != LINE_BREAK:
        cursor.insertText(LINE_BREAK, QTextCharFormat())


class CardText(MarkdownView):
    def __init__(self, session: BoardSession, name: str, look: str = "prose") -> None:
        super().__init__(name, look)
        self._session, self._thumbnails = session, Thumbnails.of(session)
        self._detail: CardDetail | None = None
        self._awaited: list[Attachment] = []
        self.anchorClicked.connect(self._open)
        self._thumbnails.arrived.connect(self._show_arrived)

    def show_text(self, source: str, detail: CardDetail) -> None:
        old, self._detail = self._detail, detail
        is_stale = not old or (old.card.attachments, old.missing_contents) != (
            detail.card.attachments,
            detail.missing_contents,
        )
        self.show_markdown(source, anew=is_stale and f"{SCHEME}:" in source)

    def _show_arrived(self) -> None:
        detail = self._detail
        if detail and any(self._thumbnails.get(detail, one) is not None for one in self._awaited):
            self.show_markdown(self.source_text, anew=True)

    def _find(self, address: str) -> Attachment | None:
        return attachments.find(self._detail.card.attachments, address) if self._detail else None

    def _open(self, url: QUrl) -> None:
        if self._detail and url.scheme() == SCHEME and (attachment := self._find(url.path())):
            show_attachment(self, self._session, self._detail, attachment)

    def decorate(self) -> None:
        self._awaited = []
        if not self._detail or f"{SCHEME}:" not in self.source_text:
            return
        for cursor, address in reversed(list(_references_in(self.document()))):
            look = cursor.charFormat()
            if not (attachment := self._find(address)):
                words = look.stringProperty(look.Property.ImageAltText) or cursor.selectedText()
                (faded := QTextCharFormat()).setForeground(theme.color("muted"))
                cursor.insertText(tr("{name} (not attached)", name=words.strip("\ufffc")), faded)
            elif look.isImageFormat():
                self._show_picture(cursor, attachment)

    def _show_picture(self, cursor: QTextCursor, attachment: Attachment) -> None:
        assert self._detail, "the attachment was found on it"
        if (image := self._thumbnails.get(self._detail, attachment)) is None:
            self._awaited.append(attachment)
            _as_link(link := QTextCharFormat(), attachment)
            link.setForeground(theme.color("accent"))
            cursor.insertText(attachment.name, link)
            return
        fitting = image.size().scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio)
        size = image.size().boundedTo(fitting).expandedTo(_SMALLEST)
        whole, ratio = size + QSize(0, 2 * _MARGIN), self.devicePixelRatioF()
        framed = QImage(whole * ratio, QImage.Format.Format_ARGB32_Premultiplied)
        framed.setDevicePixelRatio(ratio)
        framed.fill(Qt.GlobalColor.transparent)
        with QPainter(framed) as painter:
            paint_rounded(painter, image, QRectF(0, _MARGIN, size.width(), size.height()))
        name = f"thumbnail:{attachment.sha256}"
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), framed)
        (picture := QTextImageFormat()).setName(name)
        picture.setWidth(whole.width())
        picture.setHeight(whole.height())
        _as_link(picture, attachment)
        _put_on_own_line(cursor, picture)
