"""The app's icon, in each system's format."""

from product import BUILD, ROOT

SVG = ROOT / "resources" / "icons" / "app.svg"
PNG, ICO, ICNS = (BUILD / f"icon.{suffix}" for suffix in ("png", "ico", "icns"))


def draw() -> None:
    from PIL import Image
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    image.save(str(PNG))
    with Image.open(PNG) as drawn:
        drawn.save(ICO)
        drawn.save(ICNS)
