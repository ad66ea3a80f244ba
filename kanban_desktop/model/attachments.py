"""A card's attachments: their names and limits, and how a text refers to one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple, Self
from urllib.parse import unquote

from kanban_desktop.model import windows_names
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import megabytes, quoted

# In base64 it still fits one request to a server.
MAX_BYTES = 10_000_000
MAX_PER_CARD = 50
SCHEME = "attachment"
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_NAME_BYTES = 120
_ID_LENGTH = 8
_SHA256 = re.compile(r"[0-9a-f]{64}")
_REFERENCE = rf"\]\(({SCHEME}:[^)\s]+)\)"
_NOT_ON_WINDOWS = r'[<>:"|?*]'
# These would end a link's text early, or begin code in it.
_IN_LINK_TEXT = str.maketrans("[]`", "()'")


def _split(name: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+?)((?:\.tar)?\.[A-Za-z0-9]{1,10})", name)
    return (found[1], found[2]) if found else (name, "")


def _fitted(name: str, mark: str = "") -> str:
    """With `mark` before its suffix, and cut to the length of a name."""
    stem, suffix = _split(name)
    room = _NAME_BYTES - len(f"{mark}{suffix}".encode())
    return f"{stem.encode()[:room].decode(errors='ignore')}{mark}{suffix}".rstrip(". ")


def safe_name(typed: str) -> str:
    """A name that is no path, option or device on any system, and that hides none of its characters."""
    name = re.sub(r"\s", " ", re.split(r"[/\\]", typed)[-1])
    # A direction mark can make `gnp.exe` read as `exe.png`.
    name = "".join(one for one in name if unicodedata.category(one) not in ("Cc", "Cf", "Cs"))
    name = _fitted(re.sub(_NOT_ON_WINDOWS, "_", unicodedata.normalize("NFC", name)).strip()) or "file"
    return _fitted(f"_{name}") if name.startswith("-") or windows_names.is_device(name) else name


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (_fitted(name, f"-{number}") for number in count(2))


def sha256_of(content: bytes) -> str:
    # Imported here, as in `events.id_from`.
    import hashlib

    return hashlib.sha256(content).hexdigest()


class Attachment(NamedTuple):
    name: str
    size: int
    # The board keeps the content under this, so no name ever becomes a path on the board.
    sha256: str

    @classmethod
    def checked(cls, name: object, size: object, sha256: object) -> Self:
        """From a card or a journal, which anybody may have written. Raises ValueError."""
        is_sound = isinstance(name, str) and isinstance(sha256, str) and _SHA256.fullmatch(sha256)
        if not is_sound or type(size) is not int or size < 0:
            raise ValueError(Message("each should be a SHA-256, a size and a name"))
        return cls(safe_name(str(name)), size, str(sha256))

    @property
    def id(self) -> str:
        return self.sha256[:_ID_LENGTH]

    @property
    def suffix(self) -> str:
        return _split(self.name)[1].lower()

    @property
    def is_named_as_picture(self) -> bool:
        return self.suffix in _PICTURE_SUFFIXES

    @property
    def address(self) -> str:
        """By its content, which stays the same when a merge gives it another name."""
        return f"{SCHEME}:{self.id}"

    @property
    def reference(self) -> str:
        """Markdown, for a description or a note."""
        link = f"[{self.name.translate(_IN_LINK_TEXT)}]({self.address})"
        return f"!{link}" if self.is_named_as_picture else link


def size_in_words(size: int) -> str:
    return megabytes(size) if size >= 1000 else f"{size} B"


def refuse_size(name: str, size: int) -> None:
    if not size:
        raise UsageError(Message("{name} is empty.", name=quoted(name)), reason="attachment_empty")
    if size > MAX_BYTES:
        raise UsageError(
            Message("{name} is over the limit of 10 MB for an attachment.", name=quoted(name)),
            reason="attachment_too_large",
        )


def distinct(stored: Iterable[Attachment]) -> list[Attachment]:
    """In the same order, each with a name of its own. Two clones may each have attached a `shot.png`."""
    listed: dict[str, Attachment] = {}
    for one in stored:
        # Folded, since Windows and macOS take two such names for one.
        name = next(name for name in _numbered(one.name) if name.casefold() not in listed)
        listed[name.casefold()] = one._replace(name=name)
    return list(listed.values())


def placed(stored: Sequence[Attachment], name: str, content: bytes) -> Attachment:
    """What this file is among them: the one that is there already, or a new one with a free name."""
    listed, sha256, name = distinct(stored), sha256_of(content), safe_name(name)
    taken = {one.name.casefold(): one for one in listed}
    candidates = list(islice(_numbered(name), MAX_PER_CARD + len(listed)))
    for candidate in candidates:
        if (same := taken.get(candidate.casefold())) and same.sha256 == sha256:
            return same
    free = next(candidate for candidate in candidates if candidate.casefold() not in taken)
    return Attachment(free, len(content), sha256)


def find(stored: Iterable[Attachment], target: str) -> Attachment | None:
    """By its name, its address or its SHA-256."""
    is_address = target.startswith(f"{SCHEME}:") or _SHA256.fullmatch(target)
    listed, target = distinct(stored), target.removeprefix(f"{SCHEME}:")
    names = {unicodedata.normalize("NFC", one).casefold() for one in (target, unquote(target))}
    by_name = (one for one in listed if one.name.casefold() in names)
    by_content = (one for one in listed if target in (one.id, one.sha256))
    # A file may be named like another's address, and must not take its place in a text.
    return next(chain(by_content, by_name) if is_address else chain(by_name, by_content), None)


def referred_to(stored: Sequence[Attachment], text: str) -> list[Attachment]:
    found = (find(stored, target) for target in dict.fromkeys(re.findall(_REFERENCE, text)))
    return list(dict.fromkeys(filter(None, found)))
