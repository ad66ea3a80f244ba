"""The one line in which a card says what is happening to it, or what it waits for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, assert_never

from kanban_desktop.model import pull_request, stacks
from kanban_desktop.model.card import ListedFields, Summary
from kanban_desktop.model.columns import Column
from kanban_desktop.model.lease import DOING, AgentLease
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.snapshot import ChildProgress, Snapshot, has_own_work
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.model.vocabulary import BlockKind, CardState, ProofKind, Role, StopKind, TicketLoss, Tone
from kanban_desktop.model.work_state import (
    HARMLESS_STOPS,
    NOT_LANDED,
    NOT_PROVEN,
    OUT_OF_USAGE,
    WAITS_FOR_BASE,
    Proof,
    Stop,
)


class CardStatusLine(NamedTuple):
    state: CardState
    text: str = ""
    tone: Tone = Tone.QUIET
    detail: str = ""


# The states in which only a person can move things on, most pressing first.
NEEDS_A_PERSON = (
    CardState.BROKEN,
    CardState.TWIN,
    CardState.LOST,
    CardState.ASKS,
    CardState.BLOCKED,
    CardState.FAILED,
    CardState.FORCED,
    CardState.UNLANDED,
    CardState.REVIEW,
    CardState.YOURS,
)
# What the loop would act on, and so what a hold replaces.
_FOR_THE_LOOP = (
    CardState.WAITING,
    CardState.PARENT,
    CardState.FINISHED,
    CardState.UNCHECKED,
    CardState.HANDED,
    CardState.QUEUED,
    CardState.UNDEFINED,
    CardState.STOPPED,
    CardState.UNTRIAGED,
)
# Most cards of a large board have one of these.
_DONE, _IDLE = CardStatusLine(CardState.DONE), CardStatusLine(CardState.IDLE)
_YOURS = CardStatusLine(CardState.YOURS, Message("For a person"))
_QUEUED = CardStatusLine(CardState.QUEUED, Message("Waits for the loop"))
_UNDEFINED = CardStatusLine(CardState.UNDEFINED, Message("Needs definition"))
_UNTRIAGED = CardStatusLine(CardState.UNTRIAGED, Message("Needs triage"))
_LOSSES = {
    TicketLoss.GONE: (Message("Its ticket is gone"), Message("Its ticket was deleted or archived.")),
    TicketLoss.REASSIGNED: (
        Message("Its ticket is reassigned"),
        Message("Its ticket is no longer assigned to you."),
    ),
}


def why_ticket_is_lost(card: ListedFields) -> str:
    return _LOSSES[card.ticket_loss][1] if card.ticket_loss else ""


def waits_for_tickets(card: ListedFields) -> str:
    if not card.ticket_waits_for:
        return ""
    return Message("Its ticket is blocked by {keys}.", keys=", ".join(card.ticket_waits_for))


def _of_lost_ticket(board: Snapshot, card: Summary, loss: TicketLoss) -> CardStatusLine:
    text, why = _LOSSES[loss]
    if stacks.is_with_reviewer(board, card):
        detail = Message("{why} Ask whether the work is still wanted before you accept it.", why=why)
        return CardStatusLine(CardState.REVIEW, text, Tone.WARNING, detail)
    detail = Message("{why} The loop leaves the card. Dismiss this to keep it as an ordinary one.", why=why)
    return CardStatusLine(CardState.TICKET_LOST, text, Tone.WARNING, detail)


def waits_for(unmet: list[Summary]) -> str:
    return Message("Waits for {titles}.", titles=", ".join(quoted(other.title) for other in unmet))


def children_done(progress: ChildProgress) -> str:
    return Message("{done} of {total} done", done=progress.done, total=progress.total)


def waits_for_children(progress: ChildProgress) -> str:
    return Message("Waits for its children: {progress}.", progress=children_done(progress))


def why_on_hold(board: Snapshot, card: Summary, *, is_asked_for: bool = False) -> str:
    """A column's hold gives way to a person who asks for one of its cards."""
    if held := board.hold_on(card):
        if held.id == card.id:
            return Message("The loop leaves it alone until it is taken off hold.")
        return Message("It is part of {title}, which is on hold.", title=quoted(held.title))
    if not is_asked_for and (column := board.column_of(card)).on_hold:
        return Message("{column} is on hold.", column=column.title)
    return ""


def awaits_own_review(board: Snapshot, card: Summary) -> bool:
    """Its children are closed, and all that is left is for a person to judge its own criteria."""
    progress = board.progress_of(card)
    if not progress or not progress.is_complete or has_own_work(card):
        return False
    return not card.cancelled and not board.columns.is_at_rest(board.column_of(card))


def _of_parent(board: Snapshot, card: Summary) -> CardStatusLine | None:
    if not (progress := board.progress_of(card)):
        return None
    if not progress.is_complete:
        return CardStatusLine(
            CardState.PARENT, Message("Waits for its children"), Tone.QUIET, waits_for_children(progress)
        )
    if has_own_work(card) or board.unmet(card):
        return None
    if progress.total:
        detail = Message("Check its own criteria, then accept it. Request changes adds another child.")
        return CardStatusLine(CardState.REVIEW, Message("Its children are done"), Tone.GOOD, detail)
    detail = Message("Cancel it too, or take its children out of it to have it built as one card.")
    return CardStatusLine(CardState.REVIEW, Message("Its children are cancelled"), Tone.WARNING, detail)


def _fault(board: Snapshot, card: Summary) -> CardStatusLine | None:
    if card.broken:
        return CardStatusLine(
            CardState.BROKEN,
            Message("Cannot be read"),
            Tone.BAD,
            Message("{heading}: {text}", heading=card.file, text=card.broken),
        )
    if len(board.carriers.get(card.id, ())) > 1:
        files = ", ".join(twin.file for twin in board.twins(card))
        return CardStatusLine(
            CardState.TWIN,
            Message("Duplicate id"),
            Tone.BAD,
            Message("{file} has the same id as {files}.", file=card.file, files=files),
        )
    if card.column and not board.columns.find(card.column):
        detail = Message(
            "Its column {column} does not exist. Move it to one that does.", column=quoted(card.column)
        )
        return CardStatusLine(CardState.LOST, Message("Unknown column"), Tone.WARNING, detail)
    return None


def _in_review(proof: Proof | None) -> CardStatusLine:
    if not proof:
        return CardStatusLine(CardState.REVIEW, Message("Ready for review"), Tone.GOOD)
    match proof.kind:
        case ProofKind.PASSED:
            return CardStatusLine(CardState.REVIEW, joined(" ", ("✓", proof.text)), Tone.GOOD)
        case ProofKind.FAILED:
            return CardStatusLine(CardState.REVIEW, joined(" ", ("✕", proof.text)), Tone.BAD, proof.text)
        case ProofKind.NOTHING_BROKE:
            return CardStatusLine(CardState.REVIEW, proof.text, Tone.QUIET)
        case ProofKind.UNPROVEN:
            return CardStatusLine(CardState.REVIEW, NOT_PROVEN, Tone.WARNING, proof.reason)
        case ProofKind.WAITS_FOR_BASE:
            return CardStatusLine(CardState.REVIEW, NOT_PROVEN, Tone.WARNING, proof.text)
        case _:
            assert_never(proof.kind)


def _waiting_for(unmet: list[Summary]) -> CardStatusLine:
    more = f" +{len(unmet) - 1}" if len(unmet) > 1 else ""
    return CardStatusLine(
        CardState.WAITING,
        Message("Waits for {unmet}{more}", unmet=quoted(shortened(unmet[0].title, 40)), more=more),
        Tone.WARNING,
        waits_for(unmet),
    )


def _of_stack(board: Snapshot, card: Summary) -> CardStatusLine | None:
    """For a card in review, if the work under it is not what will land."""
    why, below = stacks.why_outdated(board, card), stacks.below(board, card)
    if away := [one for one in below if pull_request.waits(one) or not stacks.has_work_in_review(board, one)]:
        return _waiting_for(away)._replace(detail=joined(" ", [why, waits_for(away)]))
    if not why:
        return None
    unsettled = stacks.obstacles(board, card)
    detail = joined(" ", [why, waits_for(unsettled) if unsettled else ""])
    return CardStatusLine(CardState.REVIEW, Message("Out of date"), Tone.WARNING, detail)


def _waiting(board: Snapshot, card: Summary, role: Role) -> CardStatusLine:
    proof = Proof.of(card)
    is_built = card.finished or (card.changed and proof and not card.for_ai)
    if not is_built and (as_parent := _of_parent(board, card)):
        return as_parent
    if stacks.is_with_reviewer(board, card):
        return (_of_stack(board, card) if card.stacked_on else None) or _in_review(proof)
    if unmet := stacks.waited_for(board, card):
        return _waiting_for(unmet)
    if card.ticket_waits_for and not card.finished:
        first, *others = card.ticket_waits_for
        text = Message("Waits for {unmet}{more}", unmet=first, more=f" +{len(others)}" if others else "")
        return CardStatusLine(CardState.WAITING, text, Tone.WARNING, waits_for_tickets(card))
    if card.finished and proof and proof.kind is ProofKind.WAITS_FOR_BASE:
        detail = Message("{proof} It is checked again when that branch changes.", proof=proof.reason)
        return CardStatusLine(CardState.FINISHED, WAITS_FOR_BASE, Tone.WARNING, detail)
    if card.finished and (role == Role.VERIFY or not card.proof):
        return CardStatusLine(CardState.UNCHECKED, Message("Waits for its checks"))
    if card.finished:
        verify = board.columns.with_role(Role.VERIFY)
        if verify and not verify.has_room(len(board.lane(verify))):
            return CardStatusLine(CardState.FINISHED, Message("Waits for room in Verify"), Tone.WARNING)
        return CardStatusLine(CardState.FINISHED, Message("Waits for the loop"))
    if holder := card.held_elsewhere:
        return CardStatusLine(
            CardState.ELSEWHERE,
            Message("With {holder}", holder=shortened(holder, 40)),
            Tone.ACCENT,
            Message(
                "Its ticket is in progress with {holder}. If that is you, run the card to take it up.",
                holder=holder,
            ),
        )
    if card.has_unread_handoff and role == Role.READY and not card.stopped:
        return CardStatusLine(
            CardState.HANDED,
            Message("Has a handoff"),
            Tone.ACCENT,
            Message("Whoever takes it next goes on from there."),
        )
    if card.for_human:
        return _IDLE if role == Role.BACKLOG else _YOURS
    if role == Role.VERIFY:
        return _QUEUED
    if not card.defined:
        return _UNDEFINED
    if card.stopped:
        return CardStatusLine(
            CardState.STOPPED,
            Message("Stopped"),
            Tone.QUIET,
            Message("{stopped} The next run picks it up.", stopped=card.stopped),
        )
    return _QUEUED if card.for_ai else _UNTRIAGED


def status_line_of(board: Snapshot, card: Summary) -> CardStatusLine:
    if fault := _fault(board, card):
        return fault
    if lease := board.leases.get(card.id):
        if isinstance(lease, AgentLease) and lease.asks:
            return CardStatusLine(CardState.ASKS, Message("Asks for permission"), Tone.WARNING, lease.asks)
        return CardStatusLine(
            CardState.RUNNING,
            DOING.get(lease.stage, shortened(lease.holder, 40)),
            Tone.ACCENT,
            Message("Held by {holder} on {machine}", holder=lease.holder, machine=lease.machine)
            if lease.machine
            else Message("Held by {holder}", holder=lease.holder),
        )
    if card.cancelled:
        return CardStatusLine(CardState.CANCELLED, Message("Cancelled"), Tone.QUIET, card.cancelled)
    role = (column := board.columns.showing(card.column)).acts_as
    if role == Role.CUSTOM and board.columns.is_at_rest(column):
        return _IDLE
    stop = Stop.of(card)
    if stop and stop.kind is StopKind.NOT_LANDED:
        return CardStatusLine(CardState.UNLANDED, NOT_LANDED, Tone.BAD, stop.reason)
    if role == Role.DONE and card.lands_on and not card.stopped:
        detail = Message(
            "Its work is not on {lands_on}, so the cards that wait for it still wait.", lands_on=card.lands_on
        )
        return CardStatusLine(CardState.UNLANDED, NOT_LANDED, Tone.WARNING, detail)
    if role == Role.DONE and card.forced:
        detail = Message(
            "{forced} put it in Done without the app's checks or a person's review.", forced=card.forced
        )
        return CardStatusLine(CardState.FORCED, Message("Forced to Done"), Tone.WARNING, detail)
    if role == Role.DONE:
        return (
            CardStatusLine(CardState.FAILED, Message("Not confirmed"), Tone.BAD, card.stopped)
            if card.stopped
            else _DONE
        )
    if card.ticket_loss and not pull_request.waits(card):
        return _of_lost_ticket(board, card, card.ticket_loss)
    if card.block_kind is BlockKind.CHECK_FAILED and card.proof:
        return CardStatusLine(CardState.BLOCKED, joined(" ", ("✕", card.proof)), Tone.BAD, card.blocked)
    if card.blocked and card.block_kind is BlockKind.TOO_BIG:
        return CardStatusLine(CardState.BLOCKED, Message("Split proposed"), Tone.WARNING, card.blocked)
    if card.blocked:
        return CardStatusLine(CardState.BLOCKED, Message("Needs your answer"), Tone.WARNING, card.blocked)
    if stop and stop.kind is StopKind.OUT_OF_USAGE:
        return CardStatusLine(CardState.ALLOWANCE, OUT_OF_USAGE, Tone.WARNING, card.stopped)
    if stop and stop.kind not in HARMLESS_STOPS:
        return CardStatusLine(CardState.FAILED, Message("Attempt failed"), Tone.BAD, card.stopped)
    if pull_request.waits(card):
        text = Message("Pull request {number}", number=pull_request.label_of(card))
        detail = Message("It is done when {url} is merged.", url=card.pull_request)
        return CardStatusLine(CardState.PULL_REQUEST, text, Tone.ACCENT, detail)
    now = _waiting(board, card, role)
    if now.state in _FOR_THE_LOOP or card.on_hold:
        reason = why_on_hold(board, card)
        if reason and now.state not in NEEDS_A_PERSON:
            return CardStatusLine(CardState.ON_HOLD, Message("On hold"), Tone.QUIET, reason)
    return now


def may_need_you(board: Snapshot, column: Column, lane: Sequence[Summary]) -> Sequence[Summary]:
    """A quick sieve: most of a large board rests, and this runs at every change."""
    name = column.id
    if column.acts_as == Role.VERIFY:
        return lane
    twinned, leases = board.twinned, board.leases
    has_parents = bool(board.families) and column.acts_as != Role.DONE
    is_busy = column.acts_as not in (Role.BACKLOG, Role.DONE)
    return [
        card
        for card in lane
        if card.column != name
        or card.broken
        or card.blocked
        or card.stopped
        or card.lands_on
        or card.forced
        or (is_busy and card.for_human)
        or (has_parents and board.children(card) and not board.has_open_children(card))
        or (leases and card.id in leases)
        or (twinned and card.file in twinned)
    ]


def most_pressing(found: Iterable[tuple[Summary, CardStatusLine]]) -> list[tuple[Summary, CardStatusLine]]:
    """Of these, the ones that need a person."""
    waiting = [pair for pair in found if pair[1].state in NEEDS_A_PERSON]
    return sorted(waiting, key=lambda pair: NEEDS_A_PERSON.index(pair[1].state))


def needs_you(board: Snapshot) -> list[tuple[Summary, CardStatusLine]]:
    cards = (card for column in board.columns for card in may_need_you(board, column, board.lane(column)))
    return most_pressing((card, status_line_of(board, card)) for card in cards)
