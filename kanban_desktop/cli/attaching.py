"""`kanban task attach` and `kanban task download`."""

import os
import sys
from argparse import Namespace

from kanban_desktop.api import calls
from kanban_desktop.cli import board_lookup, output
from kanban_desktop.model.attachments import MAX_PER_CARD
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.ops import attachments, file_to_attach
from kanban_desktop.ops.file_to_attach import FileToAttach
from kanban_desktop.store import disk


def files_named(options: Namespace) -> list[FileToAttach]:
    """All are read first, so that a wrong one among them attaches none."""
    if len(options.files) > MAX_PER_CARD:
        raise UsageError(f"A card has at most {MAX_PER_CARD} attachments.", reason="too_many_attachments")
    return list(map(file_to_attach.read, options.files))


def attach(options: Namespace) -> None:
    # From a sandbox they come read already.
    files = options.relayed_files if "relayed_files" in options else files_named(options)
    with board_lookup.board_and_caller(options) as (board, caller):
        # One call each, since two files together may be more than a server takes in a request.
        tasks = [
            calls.perform(board, caller, attachments.attach, {"card": options.card, **one._asdict()}).data
            for one in files
        ]
    attached = [record for task in tasks for record in task["attached"]]
    lines = (f"Attached {one['name']}. In a text it is {one['reference']}" for one in attached)
    output.emit(options, tasks[-1] | {"attached": attached}, "\n".join(lines))


def download(options: Namespace) -> None:
    with board_lookup.board_and_caller(options) as (board, caller):
        arguments = {"card": options.card, "name": options.name}
        record, content = calls.perform(board, caller, attachments.download, arguments)
    if options.out == "-":
        sys.stdout.buffer.write(content)
        return
    path = disk.typed_path(options.out or ".")
    if path.is_dir() or options.out.endswith(("/", os.sep)):
        # Whoever attached it chose this name, so it must not replace a file of the person's.
        path /= record["name"]
        if path.exists() or path.is_symlink():
            raise BoardError(f"{path} is there already. Name a file with --out.")
    elif path.exists() and not path.is_file():
        raise UsageError(f"{options.out} is not a plain file. For standard output, give `--out -`.")
    with disk.saving(str(path)):
        disk.replace_bytes(path, content)
    del record["content"]
    output.emit(options, record | {"path": str(path)}, f"Saved {path}")
