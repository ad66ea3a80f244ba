"""A process's output, line by line."""

MAX_LINE_BYTES = 16 * 1024 * 1024


class LineSplitter:
    """Splits bytes, not text, so a character that spans two reads stays whole."""

    def __init__(self) -> None:
        self._partial = bytearray()

    def feed(self, chunk: bytes) -> list[str]:
        first, newline, rest = (chunk or b"\n").partition(b"\n")
        self._partial += first[: MAX_LINE_BYTES - len(self._partial)]
        if not newline:
            return []
        whole, newline, partial = rest.rpartition(b"\n")
        text = (self._partial + newline + whole).decode("utf-8", "replace")
        self._partial = bytearray(partial)
        return text.split("\n")
