"""A tried program has a mark while it runs, by which it is found and ended if the app was killed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import user_folders
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.scan import names_in
from kanban_desktop.workspace.repository import key_of, lock_file, ref_name


def _marks(folder: BoardFolder) -> Path:
    return user_folders.data_folder() / "trying" / key_of(folder.root)


@contextmanager
def marked(folder: BoardFolder, card_id: str, session: str) -> Iterator[None]:
    name = ref_name(card_id)
    with disk.saving(Message("the mark of a running program")):
        held = lock_file(folder.root, f"try-{name}").acquire(timeout=10)
    with held:
        disk.replace_text(mark := _marks(folder) / name, session)
        try:
            yield
        finally:
            mark.unlink(missing_ok=True)


def end_orphans(folder: BoardFolder) -> None:
    for name in names_in(_marks(folder)):
        # They bring pydantic and psutil, which a start with no orphans does without.
        from kanban_desktop.delivery import project_commands
        from kanban_desktop.process.process_tree import ProcessTree

        # The system frees a mark's lock when its process dies.
        with suppress(OSError, UnreadableError), lock_file(folder.root, f"try-{name}").acquire(timeout=0):
            session = disk.read_text(mark := _marks(folder) / name)
            ProcessTree(project_commands.marks(folder, session)).end()
            mark.unlink()
