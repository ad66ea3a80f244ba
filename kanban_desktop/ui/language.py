"""The window's language. It is settled once, so tables that are made at import may be translated too."""

from functools import cache
from gettext import GNUTranslations

from PySide6.QtCore import QCoreApplication, QDate, QLibraryInfo, QLocale, QTranslator

from kanban_desktop.bundled import RESOURCES
from kanban_desktop.model.message import Message
from kanban_desktop.ui.saved_state import SavedState

# Each is named in itself, for someone who cannot read the present one.
LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
TRANSLATIONS = RESOURCES / "translations"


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
def _catalog(code: str) -> GNUTranslations:
    with (TRANSLATIONS / f"{code}.mo").open("rb") as file:
        return GNUTranslations(file)


def translate(text: str) -> str:
    """A Message in the window's language. Any other text is somebody's own, and stays as it is."""
    if not isinstance(text, Message) or not text or current() == "en":
        return str.__str__(text)
    return text.rendered(_catalog(current()).gettext)


def tr(template: str, /, **values: object) -> str:
    """The window's own words, translated at once."""
    return translate(Message(template, **values))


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
