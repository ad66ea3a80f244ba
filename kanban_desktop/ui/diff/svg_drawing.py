"""Draws an SVG in a process of its own: under a kilobyte of one can keep Qt busy for minutes, or crash it."""

import sys
from contextlib import suppress

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from kanban_desktop.bundled import RESOURCES, python_command
from kanban_desktop.process import start

_CPU_S, _WAIT_S = 4, 30
_MOST_MEMORY = 1024**3


def drawn(drawing: bytes, largest: QSize) -> tuple[QImage, QSize] | None:
    """Blocks. The picture, and the size that the drawing gives itself."""
    words = [*python_command(), "-m", __name__, str(largest.width()), str(largest.height())]
    with suppress(OSError, ValueError):
        done = start.run(words, cwd=RESOURCES, stdin=drawing, timeout_s=_WAIT_S)
        size, _, png = done.stdout.partition(b"\n")
        width, height = map(int, size.split())
        if not done.returncode:
            return QImage.fromData(png), QSize(width, height)
    return None


def _limit_this_process() -> None:
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CPU: _CPU_S, resource.RLIMIT_DATA: _MOST_MEMORY, resource.RLIMIT_CORE: 0}
        for kind, most in limits.items():
            # The person's own limit may be lower.
            with suppress(ValueError):
                resource.setrlimit(kind, (most, most))


def _main(largest: QSize) -> int:
    _limit_this_process()
    # Text needs its fonts.
    _application = QGuiApplication(["svg", "-platform", "offscreen"])
    renderer = QSvgRenderer(QByteArray(sys.stdin.buffer.read()))
    size = renderer.defaultSize()
    scaled = size.scaled(largest, Qt.AspectRatioMode.KeepAspectRatio)
    if not renderer.isValid() or size.isEmpty() or scaled.isEmpty():
        return 1
    image = QImage(scaled, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter)
    (png := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    QImageWriter(png, b"png").write(image)
    sys.stdout.buffer.write(b"%d %d\n" % (size.width(), size.height()) + bytes(png.data().data()))
    return 0


if __name__ == "__main__":
    sys.exit(_main(QSize(int(sys.argv[1]), int(sys.argv[2]))))
