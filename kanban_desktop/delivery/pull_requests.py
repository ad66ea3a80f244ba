"""Opening a pull request with GitHub's `gh`. Nothing else pushes, and only a person asks for this."""

from kanban_desktop.agents.discovery import search_folders
from kanban_desktop.delivery import reviewed_commit
from kanban_desktop.delivery.git_remote import remote_of, run_as_person
from kanban_desktop.delivery.rollback import idle_branch
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.message import Message
from kanban_desktop.ops import loop_stages
from kanban_desktop.ops.board import Board
from kanban_desktop.process import environment, program_lookup


def find_gh() -> str | None:
    return program_lookup.find("gh", environment.as_path(search_folders()))


def open_one(board: Board, name: str) -> str:
    """Pushes the card's branch, and returns the pull request's address."""
    if not (gh := find_gh()):
        raise BoardError(Message("GitHub's `gh` was not found."))
    with idle_branch(board, name) as (detail, branch):
        card, repository = detail.card, branch.repository
        if not card.lands_on:
            raise BoardError(Message("The card has no work of its own that waits to land."))
        if detail.summary.stacked_on:
            raise BoardError(
                Message(
                    "Its branch has other cards' work in it. Once they have landed, run its checks again."
                )
            )
        commit = reviewed_commit.to_land(board, card, branch, forced=False).recorded
        if not repository.contains(repository.tip_of(branch.base), branch.fork_at(commit)):
            raise BoardError(
                Message(
                    "Its branch has commits that you took off {base}. Run `kanban worktree repair "
                    "{card} --merge` first.",
                    base=branch.base,
                    card=card.id,
                )
            )
        run_as_person(
            repository,
            "git",
            "push",
            "--",
            remote_of(repository, branch.base),
            f"{commit}:{branch.ref}",
        )
        flags = (f"--head={branch.name}", f"--base={branch.base}", f"--title={card.title}", "--body-file=-")
        body = "\n\n".join(filter(None, (card.description, card.criteria, card.proof)))
        address = run_as_person(repository, gh, "pr", "create", *flags, stdin=body).rpartition("\n")[2]
        board.call(
            loop_stages.remark, card.id, EventType.PULL_REQUEST, Message("Pull request opened"), address
        )
        return address
