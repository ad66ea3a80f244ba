"""The commands for a card's work: its checks, its landing and its worktree."""

import sys
import threading
from argparse import Namespace
from collections.abc import Callable
from textwrap import indent
from typing import Any

from kanban_desktop.api.call_steps import CallResult
from kanban_desktop.cli import board_lookup, output, printers
from kanban_desktop.cli.command_rows import Handler
from kanban_desktop.cli.signals import on_signals
from kanban_desktop.delivery import (
    board_commit,
    check_job,
    pull_requests,
    rehearsal,
    review,
    rollback,
    worktree_admin,
)
from kanban_desktop.delivery.project_commands import JobContext, StoppedError
from kanban_desktop.delivery.pull_request_following import PullChange, PullFollower
from kanban_desktop.delivery.rehearsal import Rehearsal
from kanban_desktop.model import work_state
from kanban_desktop.model.card import short_id
from kanban_desktop.model.errors import BoardError, UnreadableError
from kanban_desktop.model.text import counted, megabytes, printable
from kanban_desktop.model.vocabulary import ActorKind, ProofKind, Stage
from kanban_desktop.ops import queries, task_json
from kanban_desktop.ops.board import Board
from kanban_desktop.projects import check_proposal
from kanban_desktop.settings import files
from kanban_desktop.workspace import approvals, check_profile


def _handler(function: Callable[[Namespace, Board], int | None]) -> Handler:
    """Opens the board. Work that was stopped ends the command as Ctrl+C does."""

    def run(options: Namespace, board: Board) -> int | None:
        try:
            return function(options, board)
        except StoppedError:
            raise KeyboardInterrupt from None

    return board_lookup.with_board(run)


def _refuse_agents(board: Board) -> None:
    if board.actor.kind != ActorKind.PERSON:
        raise BoardError("Only a person can approve a board's commands.")


def settle_trust(options: Namespace, board: Board) -> None:
    """With `--trust`, approve what the board's files name. Without, say what will not run."""
    try:
        checks = check_profile.read(board.folder)
    except UnreadableError as error:
        output.warn(str(error))
        checks = None
    wanted = approvals.wanted(board.folder, checks, files.load(board.folder.settings))
    listed = "".join(f"\n  {one.id}: {one.text}" for one in wanted.commands)
    if getattr(options, "trust", False):
        _refuse_agents(board)
        approvals.grant(board.folder, wanted._replace(profile=checks))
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


def _stoppable_job(board: Board, card_id: str, stage: str) -> JobContext:
    job = check_job.job_context_for(board, card_id, stage, files.load(board.folder.settings))
    on_signals(job.stop.set)
    return job


def _receipt_of(board: Board, card: str) -> tuple[dict[str, Any], str]:
    """As JSON and as text."""
    reviewed = review.look(board, board.call(queries.show, card))
    if not (receipt := reviewed.receipt):
        raise BoardError("Its checks have not been run on this machine.")
    proof = receipt.proof
    values = {"proof": proof.kind.state, "stale": reviewed.stale or None}
    heading = work_state.NOT_PROVEN if proof.kind is ProofKind.UNPROVEN else proof.text
    parts = (heading, receipt.account(), f"Stale: {reviewed.stale}" if reviewed.stale else "")
    return values | receipt.model_dump(mode="json"), "\n\n".join(filter(None, parts))


@_handler
def show_checks(options: Namespace, board: Board) -> None:
    output.emit(options, *_receipt_of(board, options.card))


@_handler
def run_checks(options: Namespace, board: Board) -> int:
    settle_trust(options, board)
    ids = list(
        dict.fromkeys(board.call(queries.show, name).card.id for name in (options.card, *options.more))
    )
    receipts = [
        check_job.again(board, card_id, _stoppable_job(board, card_id, Stage.CHECKS)) for card_id in ids
    ]
    shown = [_receipt_of(board, card_id) for card_id in ids]
    if options.more:
        texts = (f"{short_id(card_id)}  {text}" for card_id, (_, text) in zip(ids, shown, strict=True))
        output.emit(options, [values for values, _ in shown], "\n\n".join(texts))
    else:
        output.emit(options, *shown[0])
    return BoardError.code if any(receipt.failed or receipt.waits_for for receipt in receipts) else 0


def rehearse(options: Namespace, board: Board, *, again: bool = False, in_place: bool = False) -> Rehearsal:
    """With its progress on the terminal. Ctrl+C stops it."""
    on_signals((stop := threading.Event()).set)

    def show_progress(words: str) -> None:
        if not options.json:
            print(printable(f"Rehearsal: {words}"), file=sys.stderr, flush=True)

    try:
        settings = files.load(board.folder.settings)
        return rehearsal.rehearse(board, settings, stop, show_progress, again=again, in_place=in_place)
    except StoppedError:
        raise KeyboardInterrupt from None


@_handler
def rehearse_checks(options: Namespace, board: Board) -> int:
    settle_trust(options, board)
    found = rehearse(options, board, again=options.again)
    output.emit(options, found.as_json(), found.account())
    return 0 if found.ready else BoardError.code


@_handler
def propose_checks(options: Namespace, board: Board) -> None:
    if board.folder.profile.exists():
        raise BoardError(f"The board has a check profile already: {board.folder.profile}")
    proposed = check_proposal.propose(board.folder.project)
    if not (found := proposed.profile):
        raise BoardError(" ".join(proposed.problems))
    if options.trust:
        _refuse_agents(board)
        check_profile.write(board.folder, found)
        approvals.grant(board.folder, approvals.ApprovalRequest(found.to_run(), found))
    sys.stdout.write(found.as_text())
    if not options.json:
        for problem in proposed.problems:
            output.warn(problem)
        output.warn(
            "Saved and approved." if options.trust else "Not saved. With --trust it is saved and approved."
        )


def _print_card(options: Namespace, board: Board) -> None:
    found = board.call(queries.show, options.card)
    task = task_json.detail(found, task_json.project_name(board.folder))
    printers.print_changed(options, CallResult(task, found))


@_handler
def revert(options: Namespace, board: Board) -> None:
    rollback.revert(board, options.card)
    _print_card(options, board)


@_handler
def rewind(options: Namespace, board: Board) -> None:
    rollback.rewind(board, options.card, options.commit, retry=options.retry)
    _print_card(options, board)


@_handler
def include(options: Namespace, board: Board) -> None:
    worktree_admin.include(board, options.card, options.paths)
    _print_card(options, board)


@_handler
def discard(options: Namespace, board: Board) -> None:
    rollback.discard(board, options.card)
    _print_card(options, board)


@_handler
def open_pull_request(options: Namespace, board: Board) -> None:
    pull_requests.open_one(board, options.card)
    _print_card(options, board)


@_handler
def sync_pull_requests(options: Namespace, board: Board) -> int:
    on_signals((stop := threading.Event()).set)
    values, lines = [], []
    news = PullFollower(board, stop).look()
    for card, change, text in news:
        now = board.call(queries.show, card.id).card
        state, url = now.pull_request_state, now.pull_request
        values.append({"card": card.id, "url": url, "state": state, "change": change, "text": text or None})
        lines += [
            f"{short_id(card.id)}  {state}  {url}  {card.title}",
            *([indent(text, "  ")] if text else []),
        ]
    output.emit(options, values, "\n".join(lines) or "No card has a pull request to follow.")
    return BoardError.code if any(one.change is PullChange.ERROR for one in news) else 0


def _print_worktrees(options: Namespace, found: list[worktree_admin.WorktreeInfo], heading: str) -> None:
    lines = [
        f"{short_id(one.card)}\t{one.state}\t{megabytes(one.size)}\t{one.path}\t{one.title}" for one in found
    ]
    values = [one._asdict() | {"path": str(one.path)} for one in found]
    output.emit(
        options, values, "\n".join([*lines, heading.format(counted(len(found), "worktree", "worktrees"))])
    )


@_handler
def list_worktrees(options: Namespace, board: Board) -> None:
    _print_worktrees(options, worktree_admin.listed(board), "{}")


@_handler
def clean_worktrees(options: Namespace, board: Board) -> None:
    _print_worktrees(options, worktree_admin.remove_landed(board), "Removed {}")


@_handler
def repair_worktree(options: Namespace, board: Board) -> None:
    card_id = board.call(queries.show, options.card).card.id
    folder, warning = worktree_admin.repair(
        board, card_id, _stoppable_job(board, card_id, "repair"), catch_up=options.merge
    )
    output.emit(options, {"card": card_id, "path": str(folder), "warning": warning}, str(folder))
    if warning:
        output.warn(warning)


@_handler
def commit_board(options: Namespace, board: Board) -> None:
    on_signals((stop := threading.Event()).set)
    done = board_commit.commit(board, stop, options.message)
    output.emit(options, done._asdict() | {"commit": done.commit or None}, done.words)
