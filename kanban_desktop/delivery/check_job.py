"""One run of a card's checks, from the lease to what follows on the card."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from kanban_desktop.agents.transcript import Transcript, log_name
from kanban_desktop.delivery import card_checks, card_worktree, receipts, stacking
from kanban_desktop.delivery.card_workspace import CardWorkspace, holding
from kanban_desktop.delivery.project_commands import JobContext
from kanban_desktop.delivery.receipts import CheckInputs, Receipt, ReceiptFile
from kanban_desktop.model import rework
from kanban_desktop.model.card import Card, Summary, new_id
from kanban_desktop.model.clock import now_ms
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import APP, Actor
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import counted, some
from kanban_desktop.model.vocabulary import ActorKind, ProofKind, Role
from kanban_desktop.ops import delivery, queries
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.delivery import NextStep
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.proof.command_results import MOST_NAMED, CommandResult
from kanban_desktop.proof.evidence import EvidenceKind
from kanban_desktop.settings import declared
from kanban_desktop.settings.files import Settings
from kanban_desktop.workspace import approvals, base_merge, shared_look
from kanban_desktop.workspace.stacked_base import StackConflictError


def job_context_for(
    board: Board, card_id: str, stage: str, settings: Settings, stop: threading.Event | None = None
) -> JobContext:
    transcript = Transcript(board.folder.runs / log_name(now_ms(), card_id, stage), board.folder.project)
    return JobContext(board.folder, settings, new_id("s"), transcript, stop or threading.Event())


def _wants_a_test(detail: CardDetail, receipt: Receipt) -> bool:
    """Not for docs or data, and not again if the agent has answered by changing nothing."""
    if not (receipt.is_unshown and receipt.findings and receipt.findings.changed_sources):
        return False
    asked_of = {
        event.data.get("tree")
        for event in rework.since_a_person(detail.events)
        if event.type == EventType.TEST_WANTED
    }
    return receipt.tree not in asked_of and any(one.tests for one in receipt.checks)


def _cause_in(result: CommandResult) -> str:
    if result.problem or not result.failures:
        return result.verdict
    count, first = len(result.failures), result.failures[0].line
    if count == 1:
        return first
    if count == MOST_NAMED:
        return Message("At least {count} tests fail, such as {first}", count=count, first=first)
    return Message("{count} tests fail, such as {first}", count=count, first=first)


def _what_follows(
    detail: CardDetail, receipt: Receipt, settings: Settings, *, by_chat: bool
) -> tuple[NextStep, str]:
    if receipt.waits_for and detail.columns.with_role(Role.IN_PROGRESS):
        return NextStep.WAIT, ""
    if detail.columns.showing(detail.card.column).acts_as == Role.VERIFY:
        is_proven = receipt.proof.kind is ProofKind.PASSED
        return (NextStep.ACCEPT, f"{receipt.tree} {receipt.inputs}") if is_proven else (NextStep.REVIEW, "")
    if by_chat:
        return NextStep.NOTHING, ""
    tries = rework.returns(detail.events, *rework.FIXES)
    has_attempts = tries < settings.get(declared.FIX_ATTEMPTS)
    if not receipt.failed:
        return NextStep.TEST if has_attempts and _wants_a_test(detail, receipt) else NextStep.NOTHING, ""
    # With no base to compare with, a command that cannot start is not known to be the agent's to mend.
    if has_attempts and (receipt.tree or all(one.started for one in receipt.failed)):
        return NextStep.FIX, ""
    cause = _cause_in(receipt.failed[0])
    advice = Message("Say how the agent should go on, or mend it yourself and run the checks again.")
    failure = receipt.mark
    if tries:
        attempts = counted(tries, "attempt", "attempts")
        failure = Message("{mark}, after {attempts} to fix it", mark=failure, attempts=attempts)
    sentences = [one if one.endswith(".") else Message("{cause}.", cause=one) for one in (failure, cause)]
    return NextStep.BLOCK, joined(" ", [*sentences, advice])


def _record(board: Board, card: Card, receipt: Receipt, then: tuple[NextStep, str]) -> None:
    """A green suite ticks nothing. The verifier's word does, once all else holds."""
    grounds = (
        {EvidenceKind.TESTS, EvidenceKind.CHECK} if not receipt.failed and not receipt.weakened else set()
    )
    if then[0] == NextStep.ACCEPT:
        grounds.add(EvidenceKind.VERIFIER)
    met = [one.criterion for one in receipt.criteria if one.ground in grounds]
    data = receipt.for_journal() | {"calm": receipt.is_calm}
    proof = receipt.proof
    result = delivery.CheckReport(proof.text, receipt.account(), data, met, card.brief, *then, proof.kind)
    board.call(delivery.checked, card.id, result)


def _inputs_given(board: Board, card: Card) -> CheckInputs:
    """What the agent was given, but for checks that the person has replaced and approved since."""
    now = receipts.freeze(board.folder, card)
    inputs = receipts.load(board.folder, card.id, ReceiptFile.INPUTS, CheckInputs) or now
    if now.profile and approvals.is_latest(board.folder, now.profile):
        return inputs.model_copy(update={"profile": now.profile, "fault": ""})
    return inputs


def _checked_as_it_was(cause: BoardError) -> str:
    return Message("{cause} It was checked on the work that it had.", cause=cause)


def _bring_base_in(board: Board, card: Card, under: Sequence[Summary]) -> list[str]:
    """Unless that would conflict. Returns the doubt that it then leaves."""
    if not (branch := CardWorkspace(board.folder, card).branch):
        return []
    card_worktree.restore_worktree(board, branch)
    card_worktree.commit_work(board, card, CardWorkspace(board.folder, card), "As it was checked")
    try:
        stacking.put_under(board, branch, under)
    except StackConflictError as error:
        return [_checked_as_it_was(error)]
    if conflicts := base_merge.conflicts_with_base(branch):
        return [
            Message(
                "It conflicts with {base} in {conflicts}, so it was checked without that branch.",
                base=branch.base,
                conflicts=some(conflicts),
            )
        ]
    card_worktree.catch_up(board, branch)
    return []


def _held(
    board: Board,
    card_id: str,
    revision: int | None,
    context: JobContext,
    work: Callable[[Board, Card], Receipt],
) -> Receipt:
    board = board.acting_as(board.actor._replace(session=context.session))
    # The lock comes first: it is how a later start tells that the lease's holder is alive.
    with holding(board.folder, card_id, wait_s=5):
        card = board.call(delivery.begin_checks, card_id, revision, context.transcript.path.name).card
        try:
            return work(board, card)
        finally:
            with suppress(BoardError):
                board.call(delivery.let_go, card_id)


def after_stage(board: Board, card_id: str, revision: int, context: JobContext, *, by_chat: bool) -> Receipt:
    """For the loop: on the inputs that were frozen when the agent was given the card."""

    def work(board: Board, card: Card) -> Receipt:
        detail = board.call(queries.show, card.id)
        doubts = rework.meddling(detail.events)
        is_verified = detail.columns.showing(card.column).acts_as == Role.VERIFY
        if is_verified and not rework.has_verdict_pass(detail.events):
            doubts.append(Message("No verifier has passed it."))
        inputs, last = (
            _inputs_given(board, card),
            receipts.load(board.folder, card.id, ReceiptFile.CHECKS, Receipt),
        )
        if not is_verified:
            inputs = inputs.model_copy(update={"tree": ""})
        if (
            last
            and last.waits_for
            and not is_verified
            and (branch := CardWorkspace(board.folder, card).branch)
        ):
            card_worktree.restore_worktree(board, branch)
            card_worktree.catch_up(board, branch)
        receipt = card_checks.check(board, card, inputs, context, doubts)
        _record(board, card, receipt, _what_follows(detail, receipt, context.settings, by_chat=by_chat))
        return receipt

    return _held(board.acting_as(Actor(ActorKind.LOOP, APP)), card_id, revision, context, work)


def again(board: Board, card_id: str, context: JobContext) -> Receipt:
    """For a person: on the card, the profile and the base as they are now. The card stays where it is."""

    def work(board: Board, card: Card) -> Receipt:
        under: list[Summary] | None = None
        try:
            under = stacking.wanted_under(board, card.id) if card.lands_on else []
            doubts = _bring_base_in(board, card, under)
        except stacking.NotReadyError as error:
            doubts = [_checked_as_it_was(error)]
        receipt = card_checks.check(
            board, card, receipts.freeze(board.folder, card), context, doubts, again=True
        )
        _record(board, card, receipt, (NextStep.NOTHING, ""))
        # Last, so that checks which are cut off are run again. After a conflict too, which would only repeat.
        if under is not None:
            stacking.record(board, card.id, under)
        return receipt

    return _held(board, card_id, None, context, work)


def after_restack(board: Board, card_id: str, context: JobContext) -> Receipt:
    """For a card in review whose prerequisites have changed."""
    return again(board.acting_as(Actor(ActorKind.LOOP, APP)), card_id, context)


def has_waited_enough(board: Board, card: Card, settings: Settings) -> bool:
    """For a card that waits because a check fails on its base: whether that may have changed."""
    folder = board.folder
    receipt, profile = (
        receipts.load(folder, card.id, ReceiptFile.CHECKS, Receipt),
        receipts.freeze(folder, card).profile,
    )
    # A profile that is not approved yet would run nothing.
    if profile and card_checks.unapproved(folder, profile):
        return False
    with suppress(BoardError):
        workspace = CardWorkspace(folder, card)
        base = workspace.branch.base_tip() if workspace.branch else workspace.tree()
        return not receipt or receipt.basis != card_checks.basis_of(
            workspace, base, folder, settings, profile
        )
    return False


def has_receipt(board: Board, card: Card) -> bool:
    return receipts.load(board.folder, card.id, ReceiptFile.CHECKS, Receipt) is not None


@shared_look.block()
def is_outdated(board: Board, card: Card, *, is_next_step: bool = False) -> str:
    """Why a result that passed no longer holds. `is_next_step` is for the run that has just checked it."""
    if card.proof_kind is not ProofKind.PASSED:
        return ""
    if not (receipt := receipts.load(board.folder, card.id, ReceiptFile.CHECKS, Receipt)):
        return Message("Its receipt is not on this machine.")
    try:
        workspace = CardWorkspace(board.folder, card)
        if is_next_step:
            workspace.take_look_over()
        why = card_checks.why_stale(board.folder, card, receipt, workspace.tree())
        if is_next_step and not why:
            workspace.hand_look_on()
        return why
    except BoardError as error:
        return str(error)
