"""A ticket's HTML, as a card shows it."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Context(NamedTuple):
    names: Mapping[str, str]
    pictures: Mapping[str, str]


def as_markdown(html: str, context: Context) -> str:
    from markdownify import markdownify

    return str(markdownify(html, heading_style="atx", bullets="-")).strip()


def pictures_in(html: str) -> list[str]:
    return re.findall(r'<(?:img|image-component)\b[^>]*\bsrc="([^"]+)"', html)


def mentions_in(html: str) -> list[str]:
    return re.findall(r'entity_identifier="([^"]+)"', html)
