"""`kanban merge-card`, which git runs as the merge driver of card files."""

from argparse import Namespace
from pathlib import Path

from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.store import conflicts, disk, journal
from kanban_desktop.store.folder import BoardFolder


def run(options: Namespace) -> None:
    """After a refusal, our file is as it was."""
    try:
        versions = conflicts.Versions(*map(disk.read_text, (options.base, options.ours, options.theirs)))
    except FileNotFoundError as error:
        raise UsageError(f"There is no file {error.filename}.") from error
    path = Path(options.path)
    events = journal.read(BoardFolder.at(path.parent.parent).journal(path.stem)).events
    merged = conflicts.merge(versions, path.name, events, {}, like=versions.ours)
    if merged.clashes:
        fields = ", ".join(one.field for one in merged.clashes)
        raise BoardError(f"Both sides changed {fields} in {path.name}. `kanban doctor` shows how to choose.")
    disk.replace_text(Path(options.ours), merged.text)
