"""A picture's kind and size, from its first bytes. Nothing is decoded, so a small file cannot fill memory."""

import struct
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

# Decoded, each takes four bytes. A file of a few kilobytes can claim billions.
MOST_PIXELS = 50_000_000
# The markers that begin a JPEG's frame. The three in their midst are tables.
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MOST_JPEG_SEGMENTS = 1000


class PictureKind(StrEnum):
    """Those that every model takes. SVG is none of them: it can hold scripts, and name other files."""

    PNG = "png"
    JPEG = "jpeg"
    GIF = "gif"
    WEBP = "webp"


class PictureHeader(NamedTuple):
    kind: PictureKind
    width: int
    height: int

    @property
    def media_type(self) -> str:
        return f"image/{self.kind}"

    @property
    def is_too_large(self) -> bool:
        return self.width * self.height > MOST_PIXELS


def _jpeg(content: bytes) -> PictureHeader | None:
    at = 2
    for _ in range(_MOST_JPEG_SEGMENTS):
        mark, marker, length = struct.unpack_from(">BBH", content, at)
        if mark != 0xFF:
            break
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", content, at + 5)
            return PictureHeader(PictureKind.JPEG, width, height)
        at += 1 if marker == 0xFF else 2 + length
    return None


def _webp(content: bytes) -> PictureHeader | None:
    match content[12:16]:
        case b"VP8 ":
            width, height = (side & 0x3FFF for side in struct.unpack_from("<HH", content, 26))
        case b"VP8L":
            [bits] = struct.unpack_from("<I", content, 21)
            width, height = (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"VP8X":
            width, height = (int.from_bytes(content[at : at + 3], "little") + 1 for at in (24, 27))
        case _:
            return None
    return PictureHeader(PictureKind.WEBP, width, height)


def header_of(content: bytes) -> PictureHeader | None:
    with suppress(struct.error):
        if content.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"):
            return PictureHeader(PictureKind.PNG, *struct.unpack_from(">II", content, 16))
        if content.startswith((b"GIF87a", b"GIF89a")):
            return PictureHeader(PictureKind.GIF, *struct.unpack_from("<HH", content, 6))
        if content.startswith(b"\xff\xd8\xff"):
            return _jpeg(content)
        if content.startswith(b"RIFF") and content[8:12] == b"WEBP":
            return _webp(content)
    return None
