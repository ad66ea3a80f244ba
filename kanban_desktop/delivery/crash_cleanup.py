"""Work in git leaves a mark while it lasts. The next such work finds the mark of one that was killed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kanban_desktop import held_files
from kanban_desktop.delivery import killed_git_cleanup
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import user_folders
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.store.scan import names_in
from kanban_desktop.workspace import base_merge, fast_forward, worktree_removal, worktrees
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.git_errors import GitError
from kanban_desktop.workspace.repository import Repository, key_of, lock_file, ref_name

_LANDING = "landing"


def _mend(folder: BoardFolder, mark: Path) -> None:
    since_ns, card_id = mark.stat().st_mtime_ns, mark.read_text(encoding="utf-8")
    if not (repository := Repository.of(folder.project)):
        return
    if mark.name == _LANDING:
        killed_git_cleanup.clear(repository, ["scratch.landing"], since_ns)
        fast_forward.take_back(repository)
    elif card_id:
        killed_git_cleanup.clear(repository, [name := ref_name(card_id), f"scratch.{name}"], since_ns)
        base_merge.take_back(branch := CardBranch(repository, card_id, ""))
        # A landed card's folder was being passed on to the next card.
        if worktrees.of_card(repository, card_id) and not branch.is_open() and not branch.path.exists():
            worktree_removal.remove(branch)


def _marks(folder: BoardFolder) -> Path:
    return user_folders.data_folder() / "at-work" / key_of(folder.root)


def _mend_all(folder: BoardFolder) -> None:
    """A lock that one card's git left stops the work on other cards too."""
    for name in sorted(names_in(_marks(folder))):
        # The system frees a mark's lock when its process dies.
        with (
            suppress(TimeoutError, FileNotFoundError),
            lock_file(folder.root, f"at-{name}").acquire(timeout=0),
        ):
            # What cannot be mended comes up again as the error of the work that it stops.
            with suppress(BoardError):
                _mend(folder, _marks(folder) / name)
            held_files.remove(_marks(folder) / name)


def clear_up(folder: BoardFolder) -> None:
    """For a start, which may have no work to do in git."""
    if names_in(_marks(folder)):
        with suppress(OSError), lock_file(folder.root, "mending"):
            _mend_all(folder)


@contextmanager
def marked(folder: BoardFolder, card_id: str = "") -> Iterator[None]:
    """For the holder of a card's lock, or with no card, of the turn to land."""
    own = _marks(folder) / (f"card-{ref_name(card_id)}" if card_id else _LANDING)
    with ExitStack() as stack:
        with disk.saving(Message("the mark of work in git")), lock_file(folder.root, "mending"):
            _mend_all(folder)
            stack.enter_context(lock_file(folder.root, f"at-{own.name}"))
            own.parent.mkdir(parents=True, exist_ok=True)
            own.write_text(card_id, encoding="utf-8")
        stays = False
        try:
            yield
        except GitError:
            # Git may have been killed by itself, for want of memory or of time.
            stays = True
            raise
        finally:
            if not stays:
                held_files.remove(own, missing_ok=True)
