"""Reads and writes that cannot leave half a file, and that follow no link out of the board."""

import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kanban_desktop import held_files
from kanban_desktop.model import windows_names
from kanban_desktop.model.errors import BoardError, BusyError, UnreadableError
from kanban_desktop.model.message import Message

MAX_FILE_BYTES = 2 * 1024 * 1024


def read_text(path: Path | str, most_bytes: int = MAX_FILE_BYTES) -> str:
    """Raises FileNotFoundError, or UnreadableError with the cause."""
    return read_stamped(path, most_bytes)[0]


def read_stamped(path: Path | str, most_bytes: int = MAX_FILE_BYTES) -> tuple[str, str]:
    """As `read_text`, with the stamp from before the read: a change in between then shows as a stale one."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(Message("it is a link or a folder, not a plain file"))
        if status.st_size > most_bytes:
            raise UnreadableError(Message("it is over the limit of {count} MB", count=most_bytes // 1024**2))
        return held_files.read_bytes(path).decode("utf-8"), _stamp(status)
    except UnicodeDecodeError as error:
        raise UnreadableError(Message("it is not UTF-8 text; save it again as UTF-8")) from error
    except FileNotFoundError:
        raise
    except held_files.FileHeldError as error:
        raise UnreadableError(str(error)) from error
    except OSError as error:
        raise UnreadableError(str(error.strerror).lower()) from error


def read_beginning(path: Path) -> bytes:
    """All of a file that is within the limit. Raises OSError."""
    return held_files.read_bytes(path, most=MAX_FILE_BYTES + 1)


def read_plain_file(path: Path, most_bytes: int) -> bytes:
    """Raises OSError. A link or a pipe that has just taken the file's place is not followed or waited for."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)

    def read() -> bytes:
        with open(path, "rb", opener=lambda name, usual: os.open(name, usual | flags)) as file:
            return file.read(most_bytes) or b""

    return held_files.patiently(read, path, held_files.READ_WAIT_S)


@contextmanager
def saving(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise (BusyError if isinstance(error, held_files.FileHeldError) else BoardError)(
            Message("Could not save {what}: {strerror}.", what=what, strerror=error.strerror or error)
        ) from error


def refuse_device(path: Path) -> None:
    """Projects, links and templates are named by people, and kept under those names. Raises OSError."""
    for part in (path, path.parent) if os.name == "nt" else ():
        if windows_names.is_device(name := part.name) and not (part.is_file() or part.is_dir()):
            raise OSError(Message("Windows keeps the name {name} for a device. Choose another", name=name))


@contextmanager
def _staging(path: Path, content: bytes) -> Iterator[Path]:
    """The name must not end in .md, or it would count as a card."""
    refuse_device(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with staged.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield staged
    except BaseException:
        discard(staged)
        raise


def discard(path: Path) -> None:
    """Clearing up must not hide the error that made it necessary."""
    with suppress(OSError):
        held_files.remove(path, missing_ok=True)


def stage(path: Path, text: str) -> Path:
    """Write what will become `path`."""
    with _staging(path, text.encode("utf-8")) as staged, suppress(FileNotFoundError):
        shutil.copymode(path, staged)
    return staged


def replace_bytes(path: Path, content: bytes) -> None:
    """Raises OSError. It does not take the mode of the file that it replaces, so it is never executable."""
    with _staging(path, content) as staged:
        held_files.replace(staged, path)


def replace_text(path: Path, text: str) -> None:
    with saving(path.name):
        staged = stage(path, text)
        try:
            held_files.replace(staged, path)
        except BaseException:
            discard(staged)
            raise


def restorer(path: Path) -> Callable[[], None]:
    """What puts the file back as it is now."""
    if not path.is_file():
        return lambda: discard(path)
    content, mode = held_files.read_bytes(path), path.stat().st_mode

    def restore() -> None:
        replace_bytes(path, content)
        path.chmod(mode)

    return restore


def size_of(path: Path | str) -> int:
    try:
        return os.lstat(path).st_size
    except FileNotFoundError:
        return 0


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"


def stamp_of(path: Path | str) -> str:
    """Changes when the file does."""
    try:
        return _stamp(os.lstat(path))
    except FileNotFoundError:
        return ""


def stamps_in(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """As `stamp_of`, without those that have gone. The way to the folder is walked once, where it can be."""
    opened, found = None, {}
    # Git may have just removed it.
    with suppress(OSError):
        opened = os.open(folder, os.O_RDONLY) if os.name == "posix" else None
    if opened is None:
        return {name: stamp for name in names if (stamp := stamp_of(f"{folder}{os.sep}{name}"))}
    try:
        for name in names:
            try:
                found[name] = _stamp(os.lstat(name, dir_fd=opened))
            except FileNotFoundError:
                continue
    finally:
        os.close(opened)
    return found


def append_text(path: Path, text: str) -> None:
    """Append, starting on a new line even if a crash tore the last one."""
    if path.is_symlink():
        raise BoardError(Message("{path} is a link. The board's files must be plain files.", path=path.name))
    path.parent.mkdir(exist_ok=True)
    with held_files.patiently(lambda: path.open("a+b"), path) as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            text = text if file.read(1) == b"\n" else "\n" + text
        file.write(text.encode("utf-8"))
        file.flush()
        os.fsync(file.fileno())


def truncate(path: Path, size: int) -> None:
    """Take back an append."""
    with suppress(OSError):
        if path.is_symlink():
            return
        if size:
            held_files.patiently(lambda: os.truncate(path, size), path)
        else:
            held_files.remove(path)


def typed_path(text: str, start: Path | str = "") -> Path:
    """Unlike pathlib's, these two take an unknown user and a loop of links without raising."""
    return Path(os.path.realpath(os.path.join(start, os.path.expanduser(text))))
