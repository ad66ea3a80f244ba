"""Writes the licences of all that the frozen folder really holds."""

import platform
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path, PurePath

from product import HERE, NAME, NOTICES, TITLE
from system_libraries import is_from_the_system, packages_of
from trimming import Entry

_LICENCE_FILE = re.compile(r"(?i)\.dist-info/(licenses/|licen[cs]e|copying|notice)")
# Their wheels carry no licence text.
_QT = {"pyside6_essentials", "shiboken6"}
_ABOUT_QT = """\
Copyright (C) The Qt Company Ltd. and other contributors.

{title} uses Qt and Qt for Python (PySide6, Shiboken6), unmodified, under the GNU Lesser General
Public License, version 3. It follows, with the GNU General Public License that it supplements.

They are shared libraries in the folders PySide6 and shiboken6, and you may replace them with your own builds.

Source of Qt:             https://download.qt.io/archive/qt/
Source of Qt for Python:  https://download.qt.io/official_releases/QtForPython/
Others' code within Qt, such as HarfBuzz and PCRE2:  https://doc.qt.io/qt-6/licenses-used-in-qt.html
"""


def _text(*files: Path) -> str:
    return "\n\n".join(file.read_text(encoding="utf-8", errors="replace").strip() for file in files)


def _python() -> tuple[str, str]:
    places = (Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt"))
    return f"Python {platform.python_version()}", _text(next(filter(Path.exists, places)))


def _qt() -> tuple[str, str]:
    licences = _text(HERE / "licenses" / "LGPL-3.0.txt", HERE / "licenses" / "GPL-3.0.txt")
    version = metadata.version("PySide6-Essentials")
    return f"Qt and Qt for Python {version}", f"{_ABOUT_QT.format(title=TITLE)}\n{licences}"


def _icu(entries: Iterable[Entry]) -> Iterator[tuple[str, str]]:
    """Qt's wheel for Linux brings it as libraries of its own."""
    if any("libicuuc" in target for target, _, _ in entries):
        yield "ICU", _text(HERE / "licenses" / "ICU.txt")


def _packages(entries: Iterable[Entry]) -> Iterator[tuple[str, str]]:
    sources = {Path(source) for _, source, _ in entries if source}
    for package in sorted(metadata.distributions(), key=lambda one: one.name.lower()):
        files = [Path(str(file.locate())) for file in package.files or ()]
        if package.name == NAME or package.name.lower().replace("-", "_") in _QT or sources.isdisjoint(files):
            continue
        if not (licences := [file for file in files if _LICENCE_FILE.search(file.as_posix())]):
            sys.exit(f"{package.name} is in the build, and brings no licence text.")
        yield f"{package.name} {package.version}", _text(*licences)


def _system_libraries(entries: Iterable[Entry]) -> Iterator[tuple[str, str]]:
    names = {
        PurePath(path).name for _, path, kind in entries if kind == "BINARY" and is_from_the_system(path)
    }
    # Python's licence is given already.
    for package in packages_of({name for name in names if not name.startswith("libpython")}):
        text = _text(Path("/usr/share/doc", package, "copyright"))
        # Debian's file only points to these, which another system does not have.
        common = sorted(set(re.findall(r"/usr/share/common-licenses/(?:Apache-2\.0|BSD)", text)))
        yield package, f"{text}\n\n{_text(*map(Path, common))}"


def write(entries: list[Entry]) -> None:
    sections = [_qt(), *_icu(entries), _python(), *_packages(entries), *_system_libraries(entries)]
    contents = "".join(f"  {title}\n" for title, _ in sections)
    texts = "".join(f"\n\n{'=' * 100}\n{title}\n{'=' * 100}\n\n{text}\n" for title, text in sections)
    NOTICES.write_text(f"{TITLE} includes this software:\n\n{contents}{texts}", encoding="utf-8")
