"""The templates in a board's folder, over those that come with the app."""

from contextlib import suppress
from pathlib import Path

from kanban_desktop.model.card_template import BUILT_IN, BrokenTemplate, CardTemplate, template_name
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.errors import BoardError, UnreadableError, UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import printable
from kanban_desktop.store import disk, scan

# A clone must not be able to flood the board with cards, each day.
MOST_TEMPLATES = 200


def _files_in(folder: Path) -> list[str]:
    """Without what editors and systems leave beside a file."""
    names = () if folder.is_symlink() or not folder.is_dir() else sorted(scan.names_in(folder))
    return [
        name
        for name in names
        if not name.startswith((".", "#", "~"))
        and not name.lower().endswith(("~", ".bak", ".orig"))
        and name.lower() not in ("readme.md", "thumbs.db", "desktop.ini")
    ]


def _read(folder: Path, file: str, columns: Columns | None) -> CardTemplate | BrokenTemplate:
    # Imported here: a board without templates should not pay for YAML.
    from kanban_desktop.store import template_file

    name = shown = printable(file)
    try:
        if not file.lower().endswith(".md"):
            raise UnreadableError(Message("its name does not end in .md"))
        name = template_name(file[: -len(".md")])
        template = template_file.parse(disk.read_text(folder / file), name, file)
        if columns:
            template.column_in(columns)
    except BoardError as error:
        return BrokenTemplate(name, shown, error.args[0])
    return template


def own_templates(folder: Path, columns: Columns | None = None) -> list[CardTemplate | BrokenTemplate]:
    """With `columns`, one whose cards could not start on that board is broken."""
    if folder.is_symlink():
        return [BrokenTemplate("", folder.name, Message("it is a link or a folder, not a plain file"))]
    found: list[CardTemplate | BrokenTemplate] = []
    for file in _files_in(folder):
        if len(found) == MOST_TEMPLATES:
            cause = Message("a board has at most {count} templates", count=MOST_TEMPLATES)
            return [*found, BrokenTemplate("", printable(file), cause)]
        with suppress(FileNotFoundError):
            one = _read(folder, file, columns)
            if first := next((other for other in found if other.name == one.name), None):
                one = BrokenTemplate(one.name, one.file, Message("{file} has the same name", file=first.file))
            found.append(one)
    return found


def all_templates(folder: Path, columns: Columns) -> list[CardTemplate | BrokenTemplate]:
    own = own_templates(folder, columns)
    names = {one.name for one in own}
    return [*(one for one in BUILT_IN if one.name not in names), *own]


def refuse_link(folder: Path) -> None:
    if folder.is_symlink():
        raise BoardError(Message("{path} is a link. A board's folders must be real folders.", path=folder))


def write(folder: Path, file: str, text: str) -> None:
    refuse_link(folder)
    if not (folder / file).exists() and len(_files_in(folder)) >= MOST_TEMPLATES:
        raise UsageError(Message("The board has {count} templates. Remove one first.", count=MOST_TEMPLATES))
    disk.replace_text(folder / file, text)
