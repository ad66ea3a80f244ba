"""Brings resources/translations level with the source, and lists what is still to be translated.

python scripts/translations.py > new.json    # {template: ""} for each that has no translation
python scripts/translations.py new.json      # takes translations from such a file
"""

import argparse
import io
import json
import sys
from contextlib import redirect_stderr
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_file

from kanban_desktop.model.message import PLACEHOLDER

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "kanban_desktop"
PO = ROOT / "resources" / "translations" / "zh_CN.po"
# Their words reach only terminals and agents.
_NEVER_SHOWN = ("api", "cli", "mcp_server")
_KEYWORDS = {"Message": (1,), "tr": (1,), "counted": (2, 3)}
# Fixed, so that the files change only when a translation does.
_DATE = datetime(2026, 1, 1, tzinfo=UTC)


def shown_modules() -> list[Path]:
    return [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in _NEVER_SHOWN]


def templates() -> set[str]:
    found = set()
    # Babel warns of every f-string among a message's values, where one is harmless.
    with redirect_stderr(io.StringIO()):
        for path in shown_modules():
            for _, text, _, _ in extract_from_file("python", path, _KEYWORDS):
                found.update([text] if isinstance(text, str) else (f"{{count}} {noun}" for noun in text))
    return found


def placeholders(text: str) -> set[str]:
    return set(PLACEHOLDER.findall(text))


def translations() -> dict[str, str]:
    with PO.open("rb") as file:
        return {entry.id: entry.string for entry in pofile.read_po(file) if entry.id}


def write(translated: dict[str, str]) -> None:
    catalog = Catalog("zh_CN", creation_date=_DATE, revision_date=_DATE, fuzzy=False)
    for template in sorted(translated):
        catalog.add(template, translated[template]).flags.clear()
    with PO.open("wb") as file:
        file.write(b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n')
        pofile.write_po(file, catalog, width=None, omit_header=True)
    with PO.with_suffix(".mo").open("wb") as file:
        mofile.write_mo(file, catalog)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, help="JSON of {template: translation}")
    file = parser.parse_args().file
    given = json.loads(file.read_text(encoding="utf-8")) if file else {}
    known = translations() | {template: text for template, text in given.items() if text}
    translated = {template: known.get(template, "") for template in sorted(templates())}
    for template, text in translated.items():
        if text and placeholders(text) != placeholders(template):
            sys.exit(f"The placeholders differ: {template} -> {text}")
    write(translated)
    missing = {template: "" for template, text in translated.items() if not text}
    print(json.dumps(missing, ensure_ascii=False, indent=2))


if __name__ == "__main__":
    main()
