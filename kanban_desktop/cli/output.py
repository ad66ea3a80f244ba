"""Printing: JSON for programs, text for people, and warnings."""

import json
import sys
from argparse import Namespace

from kanban_desktop.model.text import printable


def warn(text: str) -> None:
    print(printable(f"kanban: {text}"), file=sys.stderr)


def emit(options: Namespace, values: object, text: str) -> None:
    print(json.dumps(values, ensure_ascii=False) if options.json else printable(text))
