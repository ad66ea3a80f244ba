"""The verbs that end a claim, or change the status of a card that nobody holds."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from kanban_desktop.model import work_state
from kanban_desktop.model.card import HUMAN, Card, summarize
from kanban_desktop.model.errors import BoardError
from kanban_desktop.model.event_text import who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.lease import Claim
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import status_of
from kanban_desktop.model.text import block, quoted, shortened
from kanban_desktop.model.vocabulary import ActorKind, Role, Status
from kanban_desktop.model.work_state import MARK_LENGTH, Block, Proof
from kanban_desktop.ops import lease_rules, placement
from kanban_desktop.ops.cards import send_back
from kanban_desktop.ops.declarations import Help, Id, writes
from kanban_desktop.ops.loop_stages import record_activity
from kanban_desktop.settings import declared, files
from kanban_desktop.store import leases

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

Reason = Annotated[str, Help("why", ("--reason",))]
Note = Annotated[str, Help("what was done, and how it was checked", ("--note",))]
_OPEN = (Status.BACKLOG, Status.TODO, Status.DOING, Status.BLOCKED, Status.REVIEW)
# verb -> (the statuses that it starts from, the one that it leads to).
_VERBS: dict[str, tuple[tuple[Status, ...], Status]] = {
    "claim": ((Status.TODO, Status.DOING), Status.DOING),
    "block": ((Status.TODO, Status.DOING), Status.BLOCKED),
    "unblock": ((Status.BLOCKED, Status.BACKLOG), Status.TODO),
    "release": ((Status.DOING,), Status.TODO),
    "review": ((Status.DOING,), Status.REVIEW),
    "done": ((Status.TODO, Status.DOING, Status.REVIEW), Status.DONE),
    "cancel": (_OPEN, Status.CANCELLED),
    "reopen": ((Status.DONE, Status.CANCELLED, Status.REVIEW, Status.BACKLOG), Status.TODO),
}


def _status(tx: "Transaction", card: Card) -> Status:
    return status_of(summarize(card, ""), tx.columns)


def require_status(tx: "Transaction", card: Card, verb: str) -> None:
    if (status := _status(tx, card)) not in _VERBS[verb][0]:
        allowed = {other: to for other, (starts, to) in _VERBS.items() if status in starts}
        raise BoardError(
            Message(
                "`{verb}` does not apply to {title}, whose status is {status}.",
                verb=verb,
                title=quoted(card.title),
                status=status,
            ),
            reason="illegal_transition",
            status=status,
            legal_transitions=sorted(set(allowed.values())),
            hint=Message("What applies: {allowed}.", allowed=", ".join(allowed)),
        )


def _begin(tx: "Transaction", name: str, verb: str, *, held: bool = False) -> tuple[Card, dict[str, Any]]:
    """The card, free of its claim, and the record of whose that was. With `held`, an agent must hold it."""
    card = tx.card(name)
    lease_rules.refuse_if_launched(tx)
    require_status(tx, card, verb)
    if held and tx.actor.kind != ActorKind.PERSON:
        lease_rules.require(tx, card)
    return card, lease_rules.end_claim(tx, card)


def _mark(reason: str) -> str:
    if not block(reason):
        raise BoardError(Message("Say why, with --reason."), reason="reason_required")
    return shortened(block(reason), MARK_LENGTH)


@writes("task.block", "task block")
def block_card(tx: "Transaction", card: Id, reason: Reason = "") -> Card:
    """Say what a card waits for, and let go of it. It stays blocked until it is answered or unblocked."""
    found, override = _begin(tx, card, "block")
    found = work_state.with_block(placement.in_ready(tx, found), Block.asking([_mark(reason)]))
    return record_activity(
        tx, EventType.BLOCKED, found, Message("{who} blocked the card", who=who(tx.actor)), reason, **override
    )


@writes("task.unblock", "task unblock")
def unblock(tx: "Transaction", card: Id) -> Card:
    """Lift a card's block, or take it out of Backlog, and put it in Ready."""
    found, override = _begin(tx, card, "unblock")
    kind, found = EventType.UNBLOCKED if found.blocked else EventType.MOVED, placement.in_ready(tx, found)
    return record_activity(
        tx,
        kind,
        work_state.with_block(found, None),
        Message("{who} made it ready", who=who(tx.actor)),
        **override,
    )


@writes("task.release", "task release")
def release(tx: "Transaction", card: Id, reason: Reason = "") -> Card:
    """Give a card back to Ready, with its progress."""
    found, override = _begin(tx, card, "release", held=True)
    return record_activity(
        tx,
        EventType.RELEASED,
        placement.in_ready(tx, found),
        Message("{who} released the card", who=who(tx.actor)),
        reason,
        **override,
    )


@writes("task.review", "task review")
def review(tx: "Transaction", card: Id, note: Note = "") -> Card:
    """Say that the work is finished, and move the card to Verify."""
    found, override = _begin(tx, card, "review", held=True)
    if column := tx.columns.with_role(Role.VERIFY):
        placement.check_prerequisites(tx, found, column)
        found = placement.at_end_of(tx, found, column)
    loop_verifies = column and files.load(tx.store.folder.settings).get(declared.VERIFY_CARDS)
    if not column or (summarize(found, "").for_ai and not loop_verifies):
        found = replace(found, assignee=HUMAN)
    found = work_state.with_proof(
        found, Proof.unproven([Message("The app has not run its checks on this work.")])
    )
    return record_activity(
        tx, EventType.REVIEW, found, Message("{who} asks for a review", who=who(tx.actor)), note, **override
    )


@writes("task.done", "task done", "task complete")
def done(
    tx: "Transaction",
    card: Id,
    note: Note = "",
    force: Annotated[
        bool, Help("skip the review; an agent's use is shown on the card", ("--force",))
    ] = False,
) -> Card:
    """Move a reviewed card to Done. An agent needs --force for that, and should ask for a review instead."""
    found, override = _begin(tx, card, "done")
    if any(
        one.session == tx.actor.session and not isinstance(one, Claim)
        for one in leases.read_all(tx.store.folder).values()
    ):
        raise BoardError(
            Message("What the app has started cannot move a card to Done."), reason="launched_by_loop"
        )
    by_person, name = tx.actor.kind == ActorKind.PERSON, who(tx.actor)
    if not force and not (by_person and _status(tx, found) == Status.REVIEW):
        why = (
            Message("It has not been in review.")
            if by_person
            else Message("Done is for a person, or for the app's checks.")
        )
        hint = Message("Ask for a review with `kanban task review`, or use --force, which is recorded.")
        raise BoardError(
            Message("{title} was not moved. {why}", title=quoted(found.title), why=why),
            reason="force_required",
            hint=hint,
        )
    column = tx.columns.named("done")
    placement.check_prerequisites(tx, found, column)
    found, lands = replace(found, forced="" if by_person else name), placement.needs_landing(found, column)
    if by_person:
        kind, heading = EventType.DONE, Message("{who} finished the card", who=name)
    else:
        kind, heading = EventType.FORCED, Message("{who} forced the card to Done", who=name)
    found = found if lands else placement.at_end_of(tx, found, column)
    found = record_activity(tx, kind, found, heading, note, force=force, **override)
    return placement.queue_for_landing(tx, found, column) if lands else found


@writes("task.cancel", "task cancel")
def cancel(tx: "Transaction", card: Id, reason: Reason = "") -> Card:
    """Give a card up. It rests in Done, and no other waits for it."""
    found, override = _begin(tx, card, "cancel")
    column = tx.columns.with_role(Role.DONE) or tx.columns.showing(found.column)
    found = replace(placement.at_end_of(tx, found, column), cancelled=_mark(reason))
    return record_activity(
        tx,
        EventType.CANCELLED,
        found,
        Message("{who} cancelled the card", who=who(tx.actor)),
        reason,
        **override,
    )


@writes("task.reopen", "task reopen")
def reopen(tx: "Transaction", card: Id, reason: Reason = "") -> Card:
    """Bring a closed or reviewed card back to Ready."""
    found, override = _begin(tx, card, "reopen")
    _mark(reason)
    found = work_state.with_proof(placement.in_ready(tx, found), None)
    return record_activity(
        tx,
        EventType.REOPENED,
        found,
        Message("{who} reopened the card", who=who(tx.actor)),
        reason,
        **override,
    )


@writes("task.request_changes", "task request-changes")
def request_changes(
    tx: "Transaction", card: Id, reason: Annotated[str, Help("what should change", ("--reason",))]
) -> Card:
    """Give a card in review back to AI, which the next run tells what should change."""
    found = tx.card(card)
    lease_rules.refuse_if_launched(tx)
    if (status := _status(tx, found)) is not Status.REVIEW:
        raise BoardError(
            Message(
                "{title} is not in review: its status is {status}.", title=quoted(found.title), status=status
            )
        )
    send_back.function(tx, [found.id], reason)
    return tx.card(found.id)


@writes("task.remove", "task rm", "task remove")
def remove(
    tx: "Transaction",
    card: Id,
    force: Annotated[bool, Help("even if it is not cancelled", ("--force",))] = False,
) -> Card:
    """Delete a cancelled card. Its journal stays, so it can be restored."""
    found = tx.card(card)
    lease_rules.refuse_if_launched(tx)
    if not (found.cancelled or force):
        hint = Message("Cancel it first, or use --force.")
        raise BoardError(
            Message("{title} is not cancelled.", title=quoted(found.title)),
            reason="task_not_cancelled",
            hint=hint,
        )
    tx.delete(found, lease_rules.end_claim(tx, found))
    return found
