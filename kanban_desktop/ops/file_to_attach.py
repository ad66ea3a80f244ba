"""Reading a file that is to be attached. It happens in the caller's process, with the caller's rights."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.attachments import MAX_BYTES, refuse_size
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted
from kanban_desktop.store import disk


class FileToAttach(NamedTuple):
    name: str
    content: bytes


def read(path: Path | str) -> FileToAttach:
    """One that is too large is refused without being read."""
    name = Path(path).name or str(path)
    try:
        status = os.stat(real := disk.typed_path(str(path)))
        if stat.S_ISDIR(status.st_mode):
            raise UsageError(
                Message("{name} is a folder. Attach its files, or an archive of it.", name=quoted(name))
            )
        if not stat.S_ISREG(status.st_mode):
            raise UsageError(Message("{name} is not a plain file.", name=quoted(name)))
        refuse_size(name, status.st_size)
        # It may have grown since.
        refuse_size(name, len(content := disk.read_plain_file(real, MAX_BYTES + 1)))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(Message("{path} cannot be read: {error}.", path=path, error=cause)) from error
    return FileToAttach(name, content)
