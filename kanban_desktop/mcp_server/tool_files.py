"""The file that a tool's call names. This server may be able to read more than its agent can."""

import base64
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from kanban_desktop.api import relay_rules
from kanban_desktop.delivery import worktree_admin
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.ops import file_to_attach, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.file_to_attach import FileToAttach
from kanban_desktop.projects.ignored_inputs import ENV_FILE
from kanban_desktop.sandbox import relay_protocol
from kanban_desktop.store import disk


def _from_sandbox(path: str, sent: Any) -> FileToAttach:
    """The relay's client has read it, inside. Here the path gives only the name."""
    match sent:
        case {"error": str(error)}:
            raise UsageError(error)
        case {"content": str(content)}:
            try:
                return FileToAttach(path, base64.b64decode(content, validate=True))
            except ValueError:
                raise UsageError("The file did not arrive whole.") from None
    raise relay_rules.refusal("Having a file read outside it")


def _open_folders(board: Board, card: str) -> list[Path]:
    summary = board.call(queries.show, card).summary
    worktree = worktree_admin.folder_of(board, summary) if summary.lands_on else None
    temporary = [tempfile.gettempdir(), *(["/tmp"] if sys.platform == "darwin" else [])]
    folders = (board.folder.project, board.folder.entrance, worktree, *temporary)
    return [disk.typed_path(str(folder)) for folder in folders if folder]


def named_by_call(board: Board, card: str, path: str, sent: Any) -> FileToAttach:
    """`sent` is what came under `relay_protocol.FILE_ARGUMENT`."""
    if relay_protocol.CARD_VARIABLE in os.environ:
        return _from_sandbox(path, sent)
    if "\0" in path:
        raise UsageError("That is not a path.")
    if not any(map((real := disk.typed_path(path)).is_relative_to, _open_folders(board, card))):
        raise BoardError(
            f"{path} is outside the project, the card's worktree and the temporary folder.",
            reason="outside_project",
            hint="Save the file in the temporary folder, and attach it from there.",
        )
    if ".git" in real.parts or ENV_FILE.fullmatch(real.name):
        raise BoardError(
            f"{path} may hold passwords, and an attachment is committed with the board.",
            reason="may_hold_secrets",
            hint="Say in a note which setting you mean, without its value.",
        )
    return file_to_attach.read(real)._replace(name=path)
