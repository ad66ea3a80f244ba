"""Opening one card's pull request because a person asks for it, whatever Accept is set to do."""

import threading

from kanban_desktop.delivery import branch_sync, landing, pull_request_merge, pull_request_offer
from kanban_desktop.delivery.gh import Gh
from kanban_desktop.delivery.rollback import idle_branch
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.message import Message
from kanban_desktop.ops.board import Board


def open_one(board: Board, name: str) -> str:
    """Or adds to the one that it has. No check runs. Returns the pull request's address."""
    with landing.turn(board.folder, threading.Event()), idle_branch(board, name) as (detail, branch):
        if not (card := detail.card).lands_on:
            raise BoardError(Message("The card has no work of its own that waits to land."))
        branch_sync.bring(board, card, branch)
        if merged := pull_request_merge.finish_if_merged(board, card, branch, Gh(board.folder.project)):
            raise BoardError(merged)
        if not (url := pull_request_offer.offer(board, card, branch)):
            raise BoardError(Message("{base} has all of its work already.", base=branch.base))
        return url
