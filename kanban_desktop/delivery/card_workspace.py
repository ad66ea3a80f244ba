"""Where a card's work lies: in a worktree of its own, or in the project's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kanban_desktop.delivery import crash_cleanup
from kanban_desktop.model.card import Card, Summary
from kanban_desktop.model.errors import BusyError
from kanban_desktop.model.message import Message
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.store import disk
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import branch_snapshots, shared_look, worktree_status
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.checkout_tree import Checkout
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.repository import Repository, lock_file, ref_name


def uses_worktrees(project: Path, settings: Settings) -> bool:
    repository = settings.get(declared.ISOLATION) == "worktree" and Repository.of(project)
    return bool(repository and repository.has_project())


def persons_checkout(folder: BoardFolder, repository: Repository) -> Checkout:
    return Checkout(repository, repository.top, repository.prefix, folder.local / "litter.json")


@contextmanager
def holding(folder: BoardFolder, card_id: str, wait_s: float = 60) -> Iterator[None]:
    """The card's lock, for its worktree and refs. Its holder may be another process."""
    lock = lock_file(folder.root, f"card-{ref_name(card_id)}")
    with disk.saving(Message("the card's lock")):
        try:
            lock.acquire(timeout=wait_s)
        except TimeoutError:
            raise BusyError(
                Message("The app is working on this card's files. Try again when that has ended.")
            ) from None
    # Whoever had the lock may have changed the files.
    shared_look.forget()
    try:
        with crash_cleanup.marked(folder, card_id):
            yield
    finally:
        lock.release()


class CardWorkspace:
    def __init__(self, folder: BoardFolder, card: Card | Summary) -> None:
        self._board, self._name = folder, ref_name(card.id)
        self.repository = repository = Repository.of(folder.project)
        self.branch = CardBranch(repository, card.id, card.lands_on) if repository and card.lands_on else None

    @property
    def folder(self) -> Path:
        return self.branch.folder if self.branch else self._board.project

    def checkout(self) -> Checkout | None:
        """Nothing without git."""
        if self.branch or not (repository := self.repository):
            return self.branch.checkout() if self.branch else None
        return persons_checkout(self._board, repository)

    def tree(self) -> str:
        """The code as it is now."""
        if self.branch:
            return branch_snapshots.span(self.branch).work
        return checkout.tree() if (checkout := self.checkout()) else ""

    def hand_look_on(self) -> None:
        if self.branch:
            worktree_status.hand_on(self.branch.path)

    def take_look_over(self) -> None:
        if self.branch:
            worktree_status.take_over(self.branch.path)

    def _in_place(self, edge: str) -> str:
        return f"refs/kanban/in-place/{self._name}/{edge}"

    def span(self) -> Span | None:
        """In place, that is the folder before the card's first dispatch and after its last."""
        if self.branch or not self.repository:
            return branch_snapshots.span(self.branch) if self.branch else None
        span = Span(*(self.repository.resolve(self._in_place(edge)) for edge in ("before", "after")))
        return span if all(span) else None

    def note_in_place(self, *, starting: bool) -> None:
        """Under refs of our own. The person's branch, index and files are not touched."""
        if not self.branch and (repository := self.repository):
            span = self.span()
            is_first = starting and not (span and len(set(map(repository.tree_of, span))) == 2)
            if is_first or not starting:
                commit = repository.commit(self.tree(), [], "The project's folder")
                for edge in ("before", "after") if is_first else ("after",):
                    repository.set_ref(self._in_place(edge), commit)
