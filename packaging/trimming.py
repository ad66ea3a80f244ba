"""What PyInstaller would collect and the app never uses."""

import re
from collections.abc import Iterable
from pathlib import PurePath

from PyInstaller.depend.bindepend import get_imports
from system_libraries import is_from_the_system

# Where it goes in the folder, where it comes from, and its kind.
Entry = tuple[str, str, str]

MODULES = [
    *("tkinter", "PIL", "setuptools", "pkg_resources", "pydoc_data", "numpy.f2py"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "pyqtgraph.jupyter", "PySide6.QtTest"),
    # GNU Readline is under the GPL.
    "readline",
]
_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\b"
    r"|platforminputcontexts/lib(compose|ibus|fcitx)"
    # The portal gives the desktop's own file dialogs and colour scheme, without GTK.
    r"|platformthemes/libqxdgdesktopportal"
    r"|(iconengines|imageformats)/(lib)?qsvg"
    r"|imageformats/(lib)?q(jpeg|gif|webp|ico)\b"
    r"|wayland-(decoration-client/|shell-integration/libxdg|graphics-integration-client/libqt-plugin)"
)
_QT_LIBRARY = re.compile(r"(lib)?Qt6\w+\.(so\.6|dll)|Qt[A-Z]\w+")
# Python's own, whose versions differ between distributions, and those that desktops often lack. Every other
# library is the system's: an older copy of ours would break its graphics drivers, fonts and keyboard.
_CARRIED = re.compile(
    r"lib(python|ssl|crypto|sqlite3|ffi|bz2|lzma|mpdec|uuid|tinfo|ncurses|panel"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util)\.)"
)


def _is_wanted(entry: Entry) -> bool:
    target, source, kind = PurePath(entry[0]).as_posix(), *entry[1:]
    if target.startswith("PySide6/"):
        if "/plugins/" in target:
            return bool(_PLUGINS.search(target))
        if "/translations/" in target:
            return target.endswith("/qtbase_zh_CN.qm")
        return not target.endswith("opengl32sw.dll")
    return not (kind == "BINARY" and is_from_the_system(source)) or bool(_CARRIED.match(target))


def _unused_qt(entries: list[Entry]) -> set[str]:
    """The libraries that only a dropped plugin had asked for."""
    binaries = {PurePath(target).name: source for target, source, kind in entries if kind != "SYMLINK"}
    unused = set(filter(_QT_LIBRARY.fullmatch, binaries))
    waiting = [source for name, source in binaries.items() if name not in unused and "PySide6" in source]
    while waiting:
        for name in {PurePath(needed).name for needed, _ in get_imports(waiting.pop())} & unused:
            unused.remove(name)
            waiting.append(binaries[name])
    return unused


def trimmed(binaries: Iterable[Entry], data: Iterable[Entry]) -> list[Entry]:
    kept = list(filter(_is_wanted, binaries))
    unused = _unused_qt(kept)
    # On macOS a library is a folder, and everywhere there may be a link to it.
    unused |= {f"{name}.framework" for name in unused}
    return [one for one in (*kept, *filter(_is_wanted, data)) if unused.isdisjoint(PurePath(one[0]).parts)]
