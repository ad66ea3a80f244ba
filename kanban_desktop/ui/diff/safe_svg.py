"""An untrusted SVG, made fit for Qt, which opens any file that one names."""

import re
from contextlib import suppress
from xml.etree import ElementTree

_SVG = "{http://www.w3.org/2000/svg}"
_NEVER_DRAWN = ("script", "foreignObject", "font-face-uri")
# A part of the same drawing, or a PNG or JPEG that is written out in it.
_PART = re.compile(r"#.*")
_EMBEDDED = re.compile(r"data:image/\w+;base64,(iVBORw0KGgo|/9j/)[A-Za-z0-9+/=\s]*")
_PART_USERS = ("use", "linearGradient", "radialGradient", "pattern", "textPath")


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _is_self_contained(element: ElementTree.Element) -> bool:
    name = _name(element.tag)
    # To an image, "#x" is the name of a file.
    allowed = _PART if name in _PART_USERS else _EMBEDDED
    links = (value for key, value in element.attrib.items() if _name(key) == "href")
    return name == "a" or (name not in _NEVER_DRAWN and all(map(allowed.fullmatch, links)))


def _drop_links(root: ElementTree.Element) -> None:
    for element in list(root.iter()):
        element[:] = filter(_is_self_contained, element)
        element.tag = element.tag.removeprefix(_SVG)
        # Qt knows a link by its prefix, which would be lost.
        element.attrib = {
            "xlink:href" if _name(key) == "href" else key: value for key, value in element.attrib.items()
        }
    root.attrib |= {"xmlns": _SVG.strip("{}"), "xmlns:xlink": "http://www.w3.org/1999/xlink"}


def made_safe(data: bytes) -> bytes:
    """Empty if it cannot be. Writing it out anew also drops its links to style sheets, and its DTD."""
    with suppress(ElementTree.ParseError, RecursionError, ValueError, LookupError):
        _drop_links(root := ElementTree.fromstring(data))
        if root.tag == "svg":
            return bytes(ElementTree.tostring(root, encoding="utf-8"))
    return b""
