"""Giving a card its branch, from a base that has what it depends on."""

from contextlib import suppress

from kanban_desktop.delivery import lost_landings, stacking
from kanban_desktop.delivery.card_workspace import uses_worktrees
from kanban_desktop.model import pull_request, rework
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings.files import Settings
from kanban_desktop.store.folder import BoardFolder
from kanban_desktop.workspace import branch_commits, git_in_progress
from kanban_desktop.workspace.card_branch import CardBranch
from kanban_desktop.workspace.repository import Repository


def branch_of_person(folder: BoardFolder, repository: Repository) -> str:
    """Where new cards start and land: the branch of the checkout that the board was opened from, if any."""
    return git_in_progress.checked_out_in(folder.opened_from or repository.top)


def why_no_branch(folder: BoardFolder, repository: Repository) -> tuple[str, str]:
    """The cause, and what to do."""
    checkout = folder.opened_from or repository.top
    if found := git_in_progress.in_checkout(checkout):
        return Message("No branch is checked out, so the work would have nowhere to land."), found.text
    return (
        Message(
            "No branch is checked out in {checkout} (its HEAD is detached), so the work would have "
            "nowhere to land.",
            checkout=checkout,
        ),
        Message("Check one out with `git switch BRANCH`, or make one with `git switch -c NAME`."),
    )


def base_of_run(folder: BoardFolder, settings: Settings) -> str:
    """Nothing if cards get no branches, or none is checked out."""
    with suppress(BoardError):
        if uses_worktrees(folder.project, settings) and (repository := Repository.of(folder.project)):
            return branch_of_person(folder, repository)
    return ""


def where_cards_land(folder: BoardFolder, settings: Settings) -> str:
    """In words, for the start of a run. Nothing if cards get no branches."""
    with suppress(BoardError):
        if uses_worktrees(folder.project, settings) and (repository := Repository.of(folder.project)):
            base = branch_of_person(folder, repository)
            return (
                Message("New cards start from {base}, and land there.", base=base)
                if base
                else joined(" ", why_no_branch(folder, repository))
            )
    return ""


def _refuse_without_prerequisites(board: Board, card: Card, repository: Repository, base: str) -> None:
    lost_landings.refuse_if_needed_by(board, repository, card)
    for needed in filter(None, map(board.snapshot().card, card.depends_on)):
        landed = rework.standing_landing(board.call(queries.show, needed.id).events)
        there, made = (str(landed.data.get(key, "")) if landed else "" for key in ("machine", "landed"))
        if landed and pull_request.was_merged(landed) and landed.data.get("base") == base:
            # Stacking fetches it, if need be.
            continue
        if there not in ("", board.machine) and made and not repository.known_commit(made):
            raise BoardError(
                Message(
                    "It needs {title}, which landed on {there}. Push it there, and pull.",
                    title=quoted(needed.title),
                    there=there,
                )
            )
        # A branch that is gone, or was rebased, may have passed the work on under another commit.
        if landed and (other := str(landed.data.get("base"))) != base:
            commit = repository.known_commit(str(landed.data["landed"]))
            if (
                commit
                and repository.contains(f"refs/heads/{other}", commit)
                and not repository.contains(repository.tip_of(base), commit)
            ):
                raise BoardError(
                    Message(
                        "It needs {title}, which landed on {other} and is not on {base}. Check out "
                        "{other}, merge it into {base}, or remove the dependency.",
                        title=quoted(needed.title),
                        other=other,
                        base=base,
                    )
                )


def branch_off(board: Board, card: Card, repository: Repository) -> Card:
    if not (base := card.lands_on or branch_of_person(board.folder, repository)):
        raise BoardError(joined(" ", why_no_branch(board.folder, repository)), reason="no_branch")
    branch = CardBranch(repository, card.id, base)
    if branch.is_open():
        text = Message("It goes on with {branch}.", branch=branch.name)
    else:
        if repository.resolve("refs/heads/kanban"):
            raise BoardError(
                Message(
                    "Git cannot make {branch} while a branch is named kanban. Rename that one: "
                    "`git branch -m kanban NEW-NAME`.",
                    branch=branch.name,
                )
            )
        _refuse_without_prerequisites(board, card, repository, base)
        stacking.restack(board, branch)
        branch.note_base()
        branch_commits.rewind(branch, branch.base_tip())
        start = repository.tip_of(base)
        text = Message("{branch}, from {base} at {commit}.", branch=branch.name, base=base, commit=start[:7])
        if card.lands_on:
            text += Message(" Its earlier work is not on this machine.")
    return (
        board.acting_as(Actor(ActorKind.LOOP, APP))
        .call(delivery.branched, card.id, base, text, branch.tip())
        .card
    )
