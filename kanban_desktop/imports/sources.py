"""Telling what kind a source is, and giving it to its reader."""

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from kanban_desktop.imports import backlog_reader, csv_reader, source_files
from kanban_desktop.imports.drafts import TABLE_KINDS, ImportBatch, ImportKind
from kanban_desktop.imports.source_files import SourceContent
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history import journal_export
from kanban_desktop.store import disk

_OF_SUFFIX = {
    ".jsonl": ImportKind.JOURNAL,
    **dict.fromkeys((".csv", ".tsv", ".zip", ".xlsx", ".xls", ".ods", ".numbers"), ImportKind.CSV),
    **dict.fromkeys((".md", ".markdown"), ImportKind.TEXT),
}
_GITHUB = re.compile(r"https?://|git@|github\.com/")
_TRELLO_KEY = re.compile(rb'"(?:idList|idBoard|labelNames)"\s*:')


@dataclass(frozen=True)
class ImportSource:
    # A path, or for GitHub a repository.
    where: str = ""
    # An `ImportKind`. Empty until it is detected.
    kind: str = ""
    # What was piped, pasted or read already.
    content: SourceContent | None = None
    corrections: Mapping[str, str] = field(default_factory=dict)
    # For Trello, its archived cards.
    closed_issues: bool = False
    agent: str = ""
    # Whether to split a text again that has a kept answer.
    again: bool = False
    # A `DateOrder`, for a table whose dates leave it open.
    date_order: str = ""

    @classmethod
    def pasted(cls, text: str) -> "ImportSource":
        return cls(
            "", ImportKind.TEXT, SourceContent(Message("pasted text"), text.encode("utf-8", "replace"))
        )

    @property
    def path(self) -> Path:
        return disk.typed_path(self.where)


def _of_folder(folder: Path, project: Path) -> ImportKind:
    # A board's own journal has nothing to add to it.
    if folder != project and journal_export.journals_in(folder):
        return ImportKind.JOURNAL
    if backlog_reader.home_of(folder):
        return ImportKind.BACKLOG
    return ImportKind.CSV if (folder / "issues.csv").is_file() else ImportKind.JOURNAL


def _content(source: ImportSource) -> SourceContent:
    if source.content:
        return source.content
    in_export = source.kind == ImportKind.CSV and source.path.is_dir()
    return source_files.from_path(source.path / "issues.csv" if in_export else source.path)


def _is_json(content: SourceContent) -> bool:
    return content.data[:100].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")


def _is_trello(content: SourceContent) -> bool:
    return _is_json(content) and bool(_TRELLO_KEY.search(content.data))


def with_kind_detected(source: ImportSource, project: Path) -> ImportSource:
    """With its kind. It blocks."""
    if source.kind:
        return source
    if not source.content:
        if _GITHUB.match(source.where):
            return replace(source, kind=ImportKind.GITHUB)
        try:
            if source.path.is_dir():
                return replace(source, kind=_of_folder(source.path, project))
            source.path.stat()
        except OSError as error:
            hint = "For a repository's issues, add --from github." if source.where.count("/") == 1 else ""
            raise UsageError(
                Message("{path} cannot be read: {error}.", path=source.where, error=error.strerror),
                hint=hint,
            ) from error
        if kind := _OF_SUFFIX.get(source.path.suffix.lower()):
            return replace(source, kind=kind)
    content = _content(source)
    if content.is_zip or source.corrections:
        kind = ImportKind.CSV
    elif source.agent:
        kind = ImportKind.TEXT
    elif _is_json(content):
        kind = ImportKind.TRELLO if _is_trello(content) else ImportKind.JOURNAL
    elif csv_reader.looks_like_one(content.text(joined(" ", [source_files.AS_TEXT, source_files.AS_CSV]))):
        kind = ImportKind.CSV
    else:
        # Only a guess, and a wrong one would spend the person's allowance.
        raise UsageError(
            Message("{name} is not a table with a column of titles.", name=content.name),
            hint="Add --from text to have an agent split it, or --map title=HEADING for a table.",
        )
    return replace(source, kind=kind, content=content)


async def read(source: ImportSource, board: Board, stop: asyncio.Event) -> ImportBatch:
    """Of any kind but a journal, which has events and no drafts."""
    if source.kind == ImportKind.BACKLOG:
        return await asyncio.to_thread(lambda: backlog_reader.read(source.path))
    if source.kind == ImportKind.GITHUB:
        from kanban_desktop.imports import github_reader

        return await github_reader.read(source.where, board.folder.project, stop, closed=source.closed_issues)
    content = await asyncio.to_thread(_content, source)
    is_table = source.kind in TABLE_KINDS
    if source.kind == ImportKind.TRELLO or (is_table and _is_trello(content)):
        from kanban_desktop.imports import trello_reader

        return await asyncio.to_thread(trello_reader.read, content, archived=source.closed_issues)
    if is_table:
        return await asyncio.to_thread(
            csv_reader.read, content, source.corrections, source.kind, source.date_order
        )
    from kanban_desktop.imports import text_splitting

    text = await asyncio.to_thread(content.text, source_files.AS_TEXT)
    return await text_splitting.read(board, content.name, text, source.agent, stop, again=source.again)
