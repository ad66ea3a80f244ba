"""What in the person's repository stands in a landing's way, or is passed over by it."""

from collections.abc import Iterator
from contextlib import suppress

from kanban_desktop.delivery import branching
from kanban_desktop.model.errors import UnreadableError
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import quoted, some
from kanban_desktop.model.vocabulary import StopKind
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.history.doctor import Finding, Severity
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import approvals, check_profile, commit_hooks, git_in_progress
from kanban_desktop.workspace.repository import Repository

ADD_THE_HOOK = Message("`kanban setup` can make the pre-commit hook a check.")


def _checks_the_hook(folder: BoardFolder) -> bool:
    with suppress(UnreadableError):
        checks = found.to_run() if (found := check_profile.read(folder)) else []
        return any(one.runs_the_hook and approvals.allows(folder, one) for one in checks)
    return False


def hooks_passed_over(folder: BoardFolder, repository: Repository) -> str:
    """Words for the person's commit hooks that a landing does not run."""
    names = commit_hooks.installed(repository, repository.top)
    if commit_hooks.PRE_COMMIT in names and _checks_the_hook(folder):
        names.remove(commit_hooks.PRE_COMMIT)
    if not names:
        return ""
    text = Message("A landing does not run these git hooks of yours: {names}.", names=some(names))
    return joined(" ", [text, ADD_THE_HOOK]) if commit_hooks.PRE_COMMIT in names else text


def examine(board: Board, repository: Repository) -> Iterator[Finding]:
    for found in git_in_progress.everywhere(repository):
        yield Finding(
            Severity.WARNING,
            "git_in_progress",
            Message("{text} No card can land on its branch until then.", text=found.text),
        )
    base, snapshot = branching.branch_of_person(board.folder, repository), board.snapshot()
    if not base and not git_in_progress.in_checkout(board.folder.opened_from or repository.top):
        yield Finding(
            Severity.WARNING, "detached_head", joined(" ", branching.why_no_branch(board.folder, repository))
        )
    for branch in sorted({base, *(card.lands_on for card in snapshot)} - {""}):
        if text := git_in_progress.held_lock(repository, branch):
            yield Finding(Severity.WARNING, "git_locked", text)
    if commit_hooks.PRE_COMMIT in commit_hooks.installed(repository, repository.top) and not _checks_the_hook(
        board.folder
    ):
        yield Finding(Severity.WARNING, "hook_not_checked", hooks_passed_over(board.folder, repository))
    for card in snapshot:
        if card.stop_kind is StopKind.NOT_LANDED:
            yield Finding(Severity.WARNING, "not_landed", f"{quoted(card.title)}. " + card.stopped, card.id)
