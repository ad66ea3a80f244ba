"""A source's bytes, within the limit, and their text."""

import io
import os
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.ops.history.journal_export import MAX_IMPORT_BYTES

AS_CSV = Message("In a spreadsheet, save it as “CSV UTF-8”.")
AS_TEXT = Message("Save it again as UTF-8.")
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml", "Index/Document.iwa"}


class SourceContent(NamedTuple):
    name: str
    data: bytes

    @property
    def is_zip(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    def text(self, advice: str) -> str:
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise UsageError(
                Message(
                    "{name} is not UTF-8 text (line {line}). {advice}",
                    name=self.name,
                    line=f"{line:,}",
                    advice=advice,
                )
            ) from None
        if "\0" in text:
            raise UsageError(
                Message(
                    "{name} is not UTF-8 text: it has zero bytes, as UTF-16 does. {advice}",
                    name=self.name,
                    advice=advice,
                )
            )
        return text


def check_size(size: int) -> None:
    if size > MAX_IMPORT_BYTES:
        raise UsageError(Message("The import is over the limit of 200 MB, unpacked."))


def from_stream(name: str, stream: IO[bytes]) -> SourceContent:
    data = bytearray()
    while chunk := stream.read(1024 * 1024):
        data += chunk
        check_size(len(data))
    return SourceContent(name, bytes(data))


def from_path(path: Path) -> SourceContent:
    try:
        with path.open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size)
            return from_stream(path.name, file)
    except OSError as error:
        raise UsageError(
            Message("{path} cannot be read: {error}.", path=path, error=error.strerror)
        ) from error


def _table_among(name: str, members: list[zipfile.ZipInfo]) -> zipfile.ZipInfo:
    tables = [member for member in members if member.filename.lower().endswith((".csv", ".tsv"))]
    issues = [table for table in tables if PurePosixPath(table.filename).name.lower() == "issues.csv"]
    if issues or len(tables) == 1:
        return min(issues or tables, key=lambda table: table.filename.count("/"))
    if tables:
        listed = some([table.filename for table in tables])
        raise UsageError(
            Message(
                "{name} has no issues.csv, but {files}. Unpack it and import one of those.",
                name=name,
                files=listed,
            )
        )
    if _WORKBOOK_PARTS & {member.filename for member in members}:
        raise UsageError(
            Message("{name} is a workbook or a document, not CSV. {advice}", name=name, advice=AS_CSV)
        )
    raise UsageError(Message("{name} has no CSV file in it.", name=name))


def table_in_zip(packed: SourceContent) -> tuple[SourceContent, list[str]]:
    """The table, read in memory, and the names of the other files."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed.data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            members = [
                member
                for member in archive.infolist()
                if not (member.is_dir() or member.filename.startswith("__MACOSX/"))
            ]
            table = _table_among(packed.name, members)
            # Only deflate is unpacked in bounded steps, so only there does a false size do no harm.
            if table.flag_bits & 1 or table.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise UsageError(
                    Message(
                        "{name} has a password or an unusual compression. Unpack it and import {filename}.",
                        name=packed.name,
                        filename=table.filename,
                    )
                )
            with archive.open(table) as file:
                data = file.read(table.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise UsageError(
            Message("{name} is a damaged zip file: {error}.", name=packed.name, error=error)
        ) from error
    return SourceContent(table.filename, data), [member.filename for member in members if member is not table]
