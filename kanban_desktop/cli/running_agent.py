"""Answering and interrupting an agent of the loop that runs in another process."""

from argparse import Namespace

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.loop.live_conversation import LiveConversation, PermissionAnswer
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board
from kanban_desktop.runtime.run_channel import RunChannel, RunCommand, RunRequest
from kanban_desktop.runtime.run_follower import RunFollower
from kanban_desktop.workspace import standing_permissions


def _conversation(
    options: Namespace, board: Board, command: RunCommand
) -> tuple[RunRequest, LiveConversation]:
    if board.actor.kind != ActorKind.PERSON:
        raise BoardError("Only a person can answer or interrupt an agent.")
    card = board.call(queries.show, options.card).card
    status = RunFollower(RunChannel(board.folder), own_name="").news()
    for job in status.working if status else ():
        if status and job.card == card.id and job.live:
            return RunRequest(status.started_at, command, card.id), job.live
    raise BoardError(f"No agent on this machine is at work on {quoted(card.title)}.")


def _answer(options: Namespace, board: Board, answer: PermissionAnswer) -> None:
    request, live = _conversation(options, board, RunCommand.ANSWER)
    if not live.request:
        raise BoardError("Its agent asks for no permission now.")
    if options.request not in (None, live.request.id):
        raise BoardError(f"That request is over. Now it asks, as {live.request.id}: {live.request.text}")
    RunChannel(board.folder).send(request._replace(permission=live.request.id, answer=answer))
    heading = "Refused" if answer is PermissionAnswer.REFUSE else "Allowed"
    values = {"card": request.card, "request": live.request.text, "answer": answer}
    output.emit(options, values, f"{heading}: {live.request.text}")


@board_lookup.with_board
def allow(options: Namespace, board: Board) -> None:
    _answer(options, board, PermissionAnswer.ALWAYS if options.always else PermissionAnswer.ONCE)


@board_lookup.with_board
def refuse(options: Namespace, board: Board) -> None:
    _answer(options, board, PermissionAnswer.REFUSE)


@board_lookup.with_board
def interrupt(options: Namespace, board: Board) -> None:
    request, _ = _conversation(options, board, RunCommand.INTERRUPT)
    RunChannel(board.folder).send(request)
    output.emit(options, {"card": request.card}, "Its turn is ending. `kanban task note` has it go on.")


def allowed(options: Namespace) -> None:
    folder = board_lookup.board_folder(options)
    if options.forget:
        standing_permissions.forget_all(folder)
    listed = standing_permissions.listed(folder)
    output.emit(options, listed, "\n".join(listed) or "Agents are allowed only what their stages allow.")
