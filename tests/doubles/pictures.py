"""PNG files, made without Qt."""

import random
import struct
import zlib


def _png(width, height, depth, colour_type, rows):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    packer = zlib.compressobj(1)
    pixels = b"".join(packer.compress(b"\0" + row) for row in rows) + packer.flush()
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def png(width=64, height=48, colour=(200, 30, 30)):
    return _png(width, height, 8, 2, [bytes(colour) * width] * height)


def noisy_png(width, height):
    """It takes three bytes for each pixel."""
    noise = random.Random(width)
    return _png(width, height, 8, 2, (noise.randbytes(3 * width) for _ in range(height)))


def bomb(side=12_000):
    """A small file that would take over half a gigabyte on show."""
    return _png(side, side, 1, 0, [bytes(side // 8)] * side)
