"""The window's language. It is settled once, so tables that are made at import may be translated too."""

import re
from functools import cache

from PySide6.QtCore import QCoreApplication, QDate, QLibraryInfo, QLocale, QTranslator

from kanban_desktop.bundled import RESOURCES
from kanban_desktop.ui.saved_state import SavedState

# Each is named in itself, for someone who cannot read the present one.
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
TRANSLATIONS = RESOURCES / "translations"
_PLACEHOLDER = re.compile(r"%([1-9])")


def of_system(locale: QLocale) -> str:
    """The first of the person's preferred languages that the window speaks."""
    # Qt lists a bare "zh", which means Simplified, after Traditional Chinese too.
    names = [name for name in locale.uiLanguages() if "-" in name]
    for wanted in map(QLocale, names):
        for code in LANGUAGES:
            if (wanted.language(), wanted.script()) == (QLocale(code).language(), QLocale(code).script()):
                return code
    return "en"


@cache
def current() -> str:
    chosen = SavedState().language
    return chosen if chosen in LANGUAGES else of_system(QLocale.system())


@cache
def _translator(code: str) -> QTranslator:
    translator = QTranslator()
    translator.load(str(TRANSLATIONS / f"{code}.qm"))
    return translator


def look_up(context: str, text: str) -> str:
    return text if current() == "en" else _translator(current()).translate(context, text) or text


def tr(text: str, *values: object) -> str:
    """`values` fill %1, %2 and so on in one pass, and are never translated."""
    text = look_up("window", text)
    return _PLACEHOLDER.sub(lambda found: str(values[int(found[1]) - 1]), text) if values else text


def translatable(text: str) -> str:
    """Marks an English key for extraction. Whoever shows it passes it to `tr`."""
    return text


def date_in(day: QDate, *, year: bool) -> str:
    return QLocale(current()).toString(day, tr("d MMM yyyy") if year else tr("d MMM"))


def install(app: QCoreApplication) -> None:
    """Qt's own words, as in file dialogs and the menus of fields."""
    if current() == "en":
        return
    # It also decides which region's shapes Han characters get.
    QLocale.setDefault(QLocale(current()))
    own = QTranslator(app)
    if own.load(f"qtbase_{current()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(own)
