"""The commands for a card's work: its checks, its landing and its worktree."""

import sys
from argparse import Namespace
from collections.abc import Callable

from kanban_desktop.cli import output
from kanban_desktop.cli.signals import on_signals
from kanban_desktop.delivery import check_run, going_back, review, upkeep
from kanban_desktop.delivery.commands import Shift, StoppedError
from kanban_desktop.model import proof
from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.lease import CHECKS
from kanban_desktop.model.text import counted, megabytes
from kanban_desktop.ops import queries, task_json
from kanban_desktop.ops.board import Board
from kanban_desktop.settings import files
from kanban_desktop.workspace import approvals, profile, proposal


def _refuse_agents(board: Board) -> None:
    if board.actor.kind != "person":
        raise BoardError("Only a person can approve a board's commands.")


def settle_trust(options: Namespace, board: Board) -> None:
    """With `--trust`, approve what the board's files name. Without, say what will not run."""
    try:
        checks = profile.read(board.folder)
    except UnreadableError as error:
        output.warn(str(error))
        checks = None
    wanted = approvals.wanted(board.folder, checks, files.load(board.folder.settings))
    listed = "".join(f"\n  {one.id}: {one.text}" for one in wanted.commands)
    if getattr(options, "trust", False):
        _refuse_agents(board)
        approvals.grant(board.folder, wanted)
        if listed and not options.json:
            output.warn(f"Approved:{listed}")
    elif options.json:
        return
    elif listed:
        output.warn(
            f"The board names commands that will not run until you approve them with --trust:{listed}"
        )
    elif wanted:
        output.warn("The check profile has changed, and proves nothing until you approve it with --trust.")


def _shift(board: Board, card_id: str, stage: str) -> Shift:
    shift = check_run.shift_for(board, card_id, stage, files.load(board.folder.settings))
    on_signals(shift.stop.set)
    return shift


def _show_checks(options: Namespace, board: Board) -> None:
    seen = review.look(board, board.call(queries.show, options.card))
    if not (receipt := seen.receipt):
        raise BoardError("Its checks have not been run on this machine.")
    values = {"proof": proof.state_of(receipt.mark), "stale": seen.stale or None, **receipt.model_dump()}
    heading = receipt.mark.partition(": ")[0] if receipt.doubts and not receipt.failed else receipt.mark
    output.emit(
        options,
        values,
        "\n\n".join(filter(None, (heading, receipt.account(), seen.stale and f"Stale: {seen.stale}"))),
    )


def _run_checks(options: Namespace, board: Board) -> int:
    settle_trust(options, board)
    card_id = board.call(queries.show, options.card).card.id
    receipt = check_run.again(board, card_id, _shift(board, card_id, CHECKS))
    _show_checks(options, board)
    return BoardError.code if receipt.failed else 0


def _propose(options: Namespace, board: Board) -> None:
    if board.folder.profile.exists():
        raise BoardError(f"The board has a check profile already: {board.folder.profile}")
    if not (found := proposal.propose(board.folder.project)):
        raise BoardError(
            "No tests for pytest, npm, cargo, go or make were found, so there is nothing to propose."
        )
    if options.trust:
        _refuse_agents(board)
        profile.write(board.folder, found)
        approvals.grant(board.folder, approvals.Wanted(found.to_run(), found))
    sys.stdout.write(found.as_text())
    if not options.json:
        output.warn(
            "Saved and approved." if options.trust else "Not saved. With --trust it is saved and approved."
        )


def _changed(options: Namespace, board: Board) -> None:
    found = board.call(queries.show, options.card)
    output.changed(options, found, task_json.detail(found, task_json.project_name(board.folder)))


def _revert(options: Namespace, board: Board) -> None:
    going_back.revert(board, options.card)
    _changed(options, board)


def _rewind(options: Namespace, board: Board) -> None:
    going_back.rewind(board, options.card, options.commit, retry=options.retry)
    _changed(options, board)


def _discard(options: Namespace, board: Board) -> None:
    going_back.discard(board, options.card)
    _changed(options, board)


def _print_worktrees(options: Namespace, found: list[upkeep.Listed], heading: str) -> None:
    lines = [
        f"{short_id(one.card)}\t{one.state}\t{megabytes(one.size)}\t{one.path}\t{one.title}" for one in found
    ]
    values = [one._asdict() | {"path": str(one.path)} for one in found]
    output.emit(options, values, "\n".join([*lines, heading.format(counted(len(found), "worktree"))]))


def _repair(options: Namespace, board: Board) -> None:
    card_id = board.call(queries.show, options.card).card.id
    folder, warning = upkeep.repair(board, card_id, _shift(board, card_id, "repair"), catch_up=options.merge)
    output.emit(options, {"card": card_id, "path": str(folder), "warning": warning}, str(folder))
    if warning:
        output.warn(warning)


_VERBS: dict[str, Callable[[Namespace, Board], int | None]] = {
    "checks show": _show_checks,
    "checks run": _run_checks,
    "checks propose": _propose,
    "task revert": _revert,
    "task rewind": _rewind,
    "task discard": _discard,
    "worktree list": lambda options, board: _print_worktrees(options, upkeep.listed(board), "{}"),
    "worktree clean": lambda options, board: _print_worktrees(
        options, upkeep.remove_landed(board), "Removed {}"
    ),
    "worktree repair": _repair,
}


def run(options: Namespace, board: Board) -> int | None:
    try:
        return _VERBS[options.verb](options, board)
    except StoppedError:
        raise KeyboardInterrupt from None
