"""Printing: JSON for programs, text for people, and warnings."""

import io
import json
import sys
from argparse import Namespace
from collections.abc import Iterable

from kanban_desktop.model.text import printable


def warn(text: str) -> None:
    print(printable(f"kanban: {text}"), file=sys.stderr)


def emit(options: Namespace, values: object, text: str) -> None:
    print(json.dumps(values, ensure_ascii=False) if options.json else printable(text))


def print_utf8(pieces: Iterable[bytes]) -> None:
    """As one line. No piece may end inside a character."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.flush()
        sys.stdout.buffer.writelines(pieces)
    else:
        # A sandbox's relay collects the output as text.
        sys.stdout.writelines(map(bytes.decode, pieces))
    print()
