"""Carrying a card's branch between the machines of a server's board, through the project's git remote."""

from kanban_desktop.delivery.git_remote import remote_of, run_as_person
from kanban_desktop.model.card import Card
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import loop_stages, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import declared, files
from kanban_desktop.workspace import branch_commits
from kanban_desktop.workspace.card_branch import CardBranch


def _is_wanted(board: Board) -> bool:
    return bool(board.machine and files.load(board.folder.settings).get(declared.PUSH))


def _brought(branch: CardBranch) -> str:
    return branch.ref.replace("refs/heads/kanban/", "refs/kanban/brought/")


def send(board: Board, card: Card, branch: CardBranch) -> None:
    """A failure costs the work nothing. Another machine then refuses the card, since it lacks the commit."""
    if card.machine != board.machine or not _is_wanted(board):
        return
    repository = branch.repository
    repository.set_ref(_brought(branch), "")
    try:
        # Forced, since a rewind moves the branch back. No other name is ever pushed.
        target = f"+{branch.tip()}:{branch.ref}"
        run_as_person(repository, "git", "push", "--", remote_of(repository, branch.base), target)
    except BoardError as error:
        app = board.acting_as(Actor(ActorKind.LOOP, APP))
        app.call(loop_stages.remark, card.id, EventType.NOT_PUSHED, Message("Branch not pushed"), str(error))


def bring(board: Board, card: Card, branch: CardBranch | None) -> None:
    """Make the branch here what another machine last made it. The caller holds the card's lock."""
    if not (board.machine and branch and card.changed) or card.machine in ("", board.machine):
        return
    if not _is_wanted(board):
        raise BoardError(
            Message(
                "Its work is on {machine}. Go on there, or turn on `worktrees.push`.", machine=card.machine
            )
        )
    repository, events = branch.repository, board.call(queries.show, card.id).events
    wanted, fork = (
        next((str(one.data[key]) for one in reversed(events) if key in one.data), "")
        for key in ("commit", "fork")
    )
    if not repository.known_commit(wanted):
        run_as_person(repository, "git", "fetch", "--", remote_of(repository, branch.base), branch.ref)
    if not (commit := repository.known_commit(wanted)):
        raise BoardError(Message("Its latest work has not been pushed from {machine}.", machine=card.machine))
    # Otherwise landing it would bring along whatever else that machine had on its base branch.
    if (fork := repository.known_commit(fork)) and not repository.contains(
        repository.tip_of(branch.base), fork
    ):
        raise BoardError(
            Message(
                "Its work builds on {commit}, which {base} lacks here. Push that from {machine}, and pull.",
                commit=fork[:7],
                base=branch.base,
                machine=card.machine,
            )
        )
    if repository.resolve(_brought(branch)) != commit:
        branch.note_base()
        branch_commits.rewind(branch, commit)
        repository.set_ref(_brought(branch), commit)
