"""Decoding a picture that anyone may have made."""

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageReader

from kanban_desktop.model.pictures import MOST_PIXELS

# Named, because Qt would otherwise take an SVG or a PDF under another name for what it is.
_FORMATS = (b"png", b"jpeg", b"gif", b"webp", b"bmp", b"ico")


def decoded(content: bytes) -> QImage | None:
    """Blocks. None if it is no picture, or too large."""
    for name in _FORMATS:
        (buffer := QBuffer()).setData(content)
        reader = QImageReader(buffer, name)
        reader.setAutoDetectImageFormat(False)
        reader.setAutoTransform(True)
        if reader.canRead() and (size := reader.size()).width() * size.height() <= MOST_PIXELS:
            return None if (image := reader.read()).isNull() else image
    return None
