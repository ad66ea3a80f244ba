"""The snapshots that keep all that a card's worktree has held, and what was set aside when it strayed.

Whoever makes one holds the card's lock.
"""

from pathlib import Path
from typing import NamedTuple

from kanban_desktop.model.message import Message
from kanban_desktop.workspace import (
    content_filters,
    diffs,
    git_files,
    left_out_files,
    off_branch,
    shared_look,
    submodule_work,
    worktrees,
)
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.diffs import Span
from kanban_desktop.workspace.excluded_files import FileClassifier
from kanban_desktop.workspace.git import entries, git
from kanban_desktop.workspace.left_out_files import Leftovers
from kanban_desktop.workspace.off_branch import OffBranch, OffBranchKind
from kanban_desktop.workspace.repository import ref_name


class SetAside(NamedTuple):
    stray: OffBranch
    # Has the files that the worktree held.
    commit: str
    # Those that differed from what was checked out, or were committed on no branch.
    files: list[str]


def _commits_with_excluded_files(branch: CardBranch, tip: str, start: str) -> list[str]:
    """The commits since `start` that add something which is no work, the newest first."""
    repository = branch.repository
    if tip == start or not (commits := git(repository.top, "rev-list", "--topo-order", tip, f"^{start}")):
        return []
    supplied = branch.checkout_since(start).supplied() if branch.has_worktree() else []
    classifier = FileClassifier(repository.top, branch.path, start, supplied, branch.counted())
    flags = ("--stdin", "-r", "-z", "-c", "--root", "--name-status", "--diff-filter=A")
    parts = iter(entries(git(repository.top, "diff-tree", *flags, stdin=f"{commits}\n".encode())))
    found, commit = list[str](), ""
    for part in parts:
        if git_files.OBJECT_ID.fullmatch(part):
            commit = part
            continue
        path = next(parts)
        if found[-1:] != [commit] and classifier.of_file(path) and not repository.resolve(f"{start}:{path}"):
            found.append(commit)
    return found


def safe_parent(branch: CardBranch, tip: str) -> str:
    """A snapshot lasts, so it must not lead to a secret that an agent has committed."""
    if tip == branch.repository.parent_of(branch.snapshots):
        return tip
    start = branch.start_of(tip)
    offenders = _commits_with_excluded_files(branch, tip, start)
    return (branch.repository.parent_of(offenders[-1]) or start) if offenders else tip


def last_saved_tree(branch: CardBranch) -> str:
    tip, repository = branch.tip(), branch.repository
    is_current = repository.parent_of(branch.snapshots) == safe_parent(branch, tip)
    return repository.tree_of(branch.snapshots if is_current else tip)


def span(branch: CardBranch) -> Span:
    """With what is uncommitted in the worktree, or was at the last snapshot."""
    tip, stray = branch.position()
    fork = branch.fork_of(tip)
    if stray:
        return Span(fork, branch.repository.tree_of(tip))
    if not branch.has_worktree():
        return Span(fork, last_saved_tree(branch))
    return Span(fork, branch.checkout_since(fork).tree(fork))


def save(branch: CardBranch, tree: str, parent: str = "") -> str:
    repository, last = branch.repository, branch.repository.resolve(branch.snapshots)
    parent = parent or safe_parent(branch, branch.tip())
    if not last or (repository.parent_of(last), repository.tree_of(last)) != (parent, tree):
        repository.set_ref(branch.snapshots, last := repository.commit(tree, [parent, last], "Snapshot"))
    return last


def _set_aside(branch: CardBranch, tip: str, stray: OffBranch) -> SetAside:
    repository, head = branch.repository, stray.head or tip
    checkout, last = branch.checkout_since(branch.start_of(head)), repository.resolve(branch.aside)
    tree = checkout.tree(head, with_litter=True)
    parent = safe_parent(branch, head)
    if not last or (repository.parent_of(last), repository.tree_of(last)) != (parent, tree):
        last = repository.commit(tree, [parent, last], f"Set aside: the worktree was {stray.text}")
        repository.set_ref(branch.aside, last)
    since = branch.start_of(head) if stray.kind is not OffBranchKind.BRANCH else head
    return SetAside(stray, last, diffs.paths_changed(repository, Span(since, tree)))


def return_to_branch(branch: CardBranch) -> SetAside | None:
    """If the worktree has strayed, keep what it holds, and give it the card's files again."""
    tip, stray = branch.position()
    if not stray:
        if tip and branch.has_worktree() and off_branch.away_from(branch.path, branch.ref):
            branch.refuse_if_checked_out_elsewhere()
            branch.repository.set_ref(branch.ref, tip)
            git(branch.path, "symbolic-ref", "HEAD", branch.ref)
        return None
    branch.refuse_if_checked_out_elsewhere()
    aside = _set_aside(branch, tip, stray)
    # The files come before HEAD: after a kill, the worktree must still count as strayed.
    git(branch.path, "read-tree", "--reset", aside.commit)
    content_filters.run(branch.path, "read-tree", "--reset", "-u", tip)
    off_branch.end_what_is_under_way(branch.path)
    branch.point_at(tip)
    # Not the tip's own tree, in which an agent may have committed a secret.
    save(branch, branch.checkout().tree(tip))
    return aside


def rescue_folder(branch: CardBranch) -> Path:
    return worktrees.home_of(branch.repository) / ".kept" / ref_name(branch.card_id)


@shared_look.block()
def keep_leftovers(branch: CardBranch, left: Leftovers) -> list[tuple[str, list[str]]]:
    """In a snapshot, below one of the work alone. Returns each place, in words, with what it has."""
    tip = branch.position()[0]
    checkout, parent = branch.checkout_since(branch.start_of(tip)), safe_parent(branch, tip)
    whole = save(branch, checkout.with_files(checkout.tree(tip, with_litter=True), left.for_snapshot), parent)
    save(branch, checkout.tree(tip), parent)
    places: list[tuple[str, list[str]]] = []
    if left.for_snapshot:
        places.append((Message("the snapshot {commit}", commit=whole[:7]), left.for_snapshot))
    for submodule in left.submodules:
        name, top = ref_name(branch.card_id), branch.repository.top
        place = submodule_work.keep_commits(top, branch.path, submodule, name, rescue_folder(branch))
        commits: list[str] = [
            Message("commit {commit} of {path}", commit=commit[:7], path=submodule.path)
            for commit in submodule.commits
        ]
        places.append((place, commits))
    return places


def take(branch: CardBranch, *, litter_too: bool = False) -> None:
    """Litter is kept before it is removed, since a file saved while the checks ran looks like it."""
    tip, stray = branch.position()
    if not (tip and branch.has_worktree()):
        return
    if stray:
        _set_aside(branch, tip, stray)
    elif litter_too:
        keep_leftovers(branch, left_out_files.in_worktree(branch.checkout_since(branch.start_of(tip))))
    else:
        tree = branch.checkout_since(branch.start_of(tip)).tree(tip)
        # Someone may have switched branches while the files were read.
        if branch.position() == (tip, None):
            save(branch, tree, safe_parent(branch, tip))
