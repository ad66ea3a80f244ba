"""The two versions of a picture. Its bytes are an agent's, so decoding them fetches and runs nothing."""

import asyncio
import posixpath
from typing import NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QBuffer, QByteArray, QObject, QSize, Qt, Signal
from PySide6.QtGui import QImage, QImageReader, QPainter
from PySide6.QtSvg import QSvgRenderer

from kanban_desktop.ui.diff import safe_svg
from kanban_desktop.ui.session import BoardSession
from kanban_desktop.workspace import file_diffs
from kanban_desktop.workspace.file_diffs import LINK_MODE, FileDiff, FileSide
from kanban_desktop.workspace.repository import Repository

_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".ico", ".svg")
# Named, because Qt would otherwise take an SVG under another name for what it is, and follow its links.
_FORMATS = (b"png", b"jpeg", b"gif", b"webp", b"bmp", b"ico")
_MOST_BYTES, _MOST_PIXELS = 20 * 1024 * 1024, 50_000_000
_LARGEST = QSize(1600, 640)


class Picture(NamedTuple):
    # Null if it could not be read.
    image: QImage
    # Before it was scaled.
    size: QSize


def is_picture(file: FileDiff) -> bool:
    is_link = any(side and side.mode == LINK_MODE for side in (file.change.before, file.change.after))
    return posixpath.splitext(file.path)[1].lower() in _ENDINGS and not is_link


def _drawn(data: bytes) -> Picture:
    if not (drawing := safe_svg.made_safe(data)):
        return Picture(QImage(), QSize())
    renderer = QSvgRenderer(QByteArray(drawing))
    size = renderer.defaultSize()
    scaled = size.scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio)
    if not renderer.isValid() or size.isEmpty() or scaled.isEmpty():
        return Picture(QImage(), QSize())
    image = QImage(scaled, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter)
    return Picture(image, size)


def decoded(path: str, data: bytes) -> Picture:
    """Blocks."""
    if path.lower().endswith(".svg"):
        return _drawn(data)
    for name in _FORMATS:
        buffer = QBuffer()
        buffer.setData(data)
        reader = QImageReader(buffer, name)
        reader.setAutoDetectImageFormat(False)
        reader.setAutoTransform(True)
        if reader.canRead() and (size := reader.size()).width() * size.height() <= _MOST_PIXELS:
            image = reader.read()
            size = image.size()
            if size != size.boundedTo(_LARGEST):
                smooth = Qt.TransformationMode.SmoothTransformation
                image = image.scaled(_LARGEST, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            return Picture(image, size)
    return Picture(QImage(), QSize())


def _read(repository: Repository, path: str, side: FileSide) -> Picture:
    if side.size > _MOST_BYTES:
        return Picture(QImage(), QSize())
    return decoded(path, side.data or file_diffs.contents(repository, [side.blob]).get(side.blob, b""))


class Pictures(QObject):
    """Reads each when it is first painted."""

    # With the file's side, and the picture's size.
    arrived = Signal(object, QSize)

    def __init__(self, parent: QObject, session: BoardSession) -> None:
        super().__init__(parent)
        self._session = session
        self.repository: Repository | None = None
        self._read: WeakKeyDictionary[FileSide, Picture | None] = WeakKeyDictionary()

    def of(self, path: str, side: FileSide) -> Picture | None:
        if side not in self._read and self.repository:
            self._read[side] = None
            self._session.spawn_for(self, self._fetch(self.repository, path, side))
        return self._read.get(side)

    async def _fetch(self, repository: Repository, path: str, side: FileSide) -> None:
        picture = self._read[side] = await asyncio.to_thread(_read, repository, path, side)
        self.arrived.emit(side, picture.size)
