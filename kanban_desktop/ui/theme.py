"""Colours, type and icons, in light and dark."""

from functools import cache
from math import ceil
from string import Template

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from kanban_desktop.bundled import RESOURCES, resource_text

# name -> (light, dark)
_COLORS = {
    "window": ("#f6f7f9", "#131519"),
    "column": ("#eceef2", "#1a1d23"),
    "card": ("#ffffff", "#23272f"),
    "line": ("#dde1e7", "#323844"),
    "text": ("#1b1f27", "#e8eaef"),
    "muted": ("#5d6675", "#9aa3b2"),
    "faint": ("#b4bac5", "#566070"),
    "accent": ("#4f56d9", "#959bff"),
    "accent_hover": ("#3a40b8", "#b9bdff"),
    "on_accent": ("#ffffff", "#131519"),
    "good": ("#15794a", "#5fd39a"),
    "warning": ("#935c00", "#f0b957"),
    "bad": ("#bf2f3c", "#ff8a94"),
    # For areas of a chart, where the inks for text are too heavy.
    "amber": ("#e9a83a", "#d9a545"),
    "green": ("#54b987", "#46a878"),
    "quiet": ("#5d6675", "#9aa3b2"),
    "quiet_wash": ("#eceef2", "#2d323c"),
    "accent_wash": ("#eaebfd", "#2c2f58"),
    "good_wash": ("#e0f4e9", "#173727"),
    "warning_wash": ("#fdf0d3", "#3b2e13"),
    "bad_wash": ("#fde6e8", "#451e24"),
    # A diff's lines, their numbers, and the words that changed in them.
    "added_line": ("#e9f8ee", "#1f332c"),
    "added_gutter": ("#d3f0de", "#214232"),
    "added_word": ("#b0e7c4", "#245238"),
    "removed_line": ("#feeef0", "#38272e"),
    "removed_gutter": ("#fbdadd", "#4c2a32"),
    "removed_word": ("#f9c0c6", "#6c2d37"),
    "diff_band": ("#f6f7f9", "#1c1f26"),
    "selection": ("#c9cdfa", "#434890"),
    "found": ("#fbdf8f", "#66501a"),
    "code_keyword": ("#8a2fb4", "#d5a6ff"),
    "code_string": ("#0b5a8f", "#9ed0ff"),
    "code_constant": ("#8f4a00", "#f5c07a"),
    "code_name": ("#3a40b8", "#b0b5ff"),
}
_SIZES = {"small": 0.88, "normal": 1.0, "medium": 1.15, "large": 1.35, "huge": 2.0}
# In points. Desktops that default to 9 leave card titles too small to scan.
_SMALLEST_TEXT = 10.0


# The applied theme. Painting asks for thousands of colours, too many to derive from the palette.
_applied = {name: QColor(light) for name, (light, _) in _COLORS.items()}


def color(name: str) -> QColor:
    return _applied[name]


def font(size: str = "normal", weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    chosen = QGuiApplication.font()
    chosen.setPointSizeF(chosen.pointSizeF() * _SIZES[size])
    chosen.setWeight(weight)
    return chosen


def fixed_font() -> QFont:
    chosen = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    chosen.setStyleHint(QFont.StyleHint.Monospace)
    chosen.setPointSizeF(font("small").pointSizeF())
    return chosen


def apply(app: QApplication, appearance: str) -> None:
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system_is_dark if appearance == "system" else appearance == "dark"
    colors = {name: pair[dark] for name, pair in _COLORS.items()}
    _applied.update({name: QColor(value) for name, value in colors.items()})
    if not app.styleSheet():
        app.setStyle("Fusion")
        base = app.font()
        base.setPointSizeF(max(base.pointSizeF(), _SMALLEST_TEXT))
        # Qt falls back to this wide face where the desktop names none.
        if base.family() in ("Sans Serif", "DejaVu Sans"):
            base.setFamilies(["Inter", "Noto Sans", "Cantarell", "Liberation Sans", base.family()])
        app.setFont(base)
    palette, role = QPalette(QColor(colors["card"]), QColor(colors["window"])), QPalette.ColorRole
    for name, roles in {
        "card": (role.Base, role.ToolTipBase),
        "text": (role.Text, role.WindowText, role.ButtonText, role.ToolTipText),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.Accent),
        "on_accent": (role.HighlightedText,),
    }.items():
        for one in roles:
            palette.setColor(one, QColor(colors[name]))
    sizes = {name: f"{font(name).pointSizeF():.1f}pt" for name in _SIZES}
    names = {"icons": (RESOURCES / "icons").as_posix(), "name": "dark" if dark else "light"}
    sheet = Template(resource_text("theme.qss")).substitute(colors | sizes | names)
    if sheet != app.styleSheet():
        app.setPalette(palette)
        app.setStyleSheet(sheet)


@cache
def _drawing(name: str, ink: str) -> QSvgRenderer:
    return QSvgRenderer(resource_text(f"icons/{name}.svg").replace("currentColor", ink).encode())


def paint_icon(painter: QPainter, name: str, area: QRectF, ink: str = "muted") -> None:
    _drawing(name, color(ink).name()).render(painter, area)


@cache
def _picture(name: str, ink: str, size: int, scale: float) -> QPixmap:
    picture = QPixmap(ceil(size * scale), ceil(size * scale))
    picture.setDevicePixelRatio(scale)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        _drawing(name, ink).render(painter, QRectF(0, 0, size, size))
    return picture


def stamp_icon(painter: QPainter, name: str, at: QPointF, size: int) -> None:
    """For one that is painted often: its drawing is rendered once."""
    painter.drawPixmap(at, _picture(name, color("muted").name(), size, painter.device().devicePixelRatioF()))


def icon(name: str) -> QIcon:
    """One of those whose colours suit both themes."""
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))
