"""The contents of attachments, each in a file named after its SHA-256.

With no name and no suffix of its own, no test runner, editor or double click takes one for a program.
"""

import os
import stat
from pathlib import Path

from kanban_desktop.model.attachments import MAX_BYTES, Attachment, sha256_of
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.store import disk

# Or git would change a text's line endings on Windows, and with them its SHA-256. The pattern is no
# wider, since an export may go to a folder that has files of the person's.
_GITATTRIBUTES = f"{'?' * 64} binary -ident\n"


def is_there(home: Path, attachment: Attachment) -> bool:
    """Without reading it. A link counts as missing, since one from a clone may lead anywhere."""
    try:
        status = os.lstat(home / attachment.sha256)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and status.st_size == attachment.size and not home.is_symlink()


def content_of(home: Path, attachment: Attachment) -> bytes | None:
    """None unless it is there, and is what was attached."""
    if attachment.size > MAX_BYTES or not is_there(home, attachment):
        return None
    try:
        content = disk.read_plain_file(home / attachment.sha256, MAX_BYTES)
    except OSError:
        return None
    return content if sha256_of(content) == attachment.sha256 else None


def missing(attachment: Attachment, board: str) -> BoardError:
    message = Message(
        "The content of {name} is missing from the board, or has been changed. Pull or restore "
        "{board}/attachments, or attach the file again.",
        board=board,
        name=quoted(attachment.name),
    )
    return BoardError(message, reason="attachment_missing")


def save(home: Path, content: bytes) -> Path | None:
    """Gives the file, if there was none."""
    if home.is_symlink():
        raise BoardError(Message("{path} is a link. A board's folders must be real folders.", path=home))
    path = home / (sha256 := sha256_of(content))
    is_new = not os.path.lexists(path)
    if not os.path.lexists(home / ".gitattributes"):
        disk.replace_text(home / ".gitattributes", _GITATTRIBUTES)
    if content_of(home, Attachment("", len(content), sha256)) is None:
        with disk.saving(Message("the attachment")):
            disk.replace_bytes(path, content)
    return path if is_new else None
