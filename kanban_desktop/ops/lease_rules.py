"""Who may change the state of a card's work, and what the others are told."""

from typing import TYPE_CHECKING, Any

from kanban_desktop.model.card import Card, short_id, summarize
from kanban_desktop.model.clock import in_words
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.event_text import describe_event
from kanban_desktop.model.lease import AgentLease, Claim, Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import quoted, shortened
from kanban_desktop.model.vocabulary import ActorKind
from kanban_desktop.store import leases

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def conflict(tx: "Transaction", card: Card, lease: Lease) -> ConflictError:
    progress, left = summarize(card, "").progress, max(0, lease.expires_at - tx.now)
    message = Message(
        "{title} is held by {holder}, at {progress}%.",
        title=quoted(card.title),
        holder=lease.holder,
        progress=progress,
    )
    history, last_event = tx.history(card.id), None
    for event in ([one for one in history if one.actor.session == lease.session] or history)[-1:]:
        line = describe_event(event, tx.columns)
        values = {"time": in_words(tx.now - event.at), "who": line.who, "what": line.what}
        if line.detail:
            message += Message(
                " {time} ago, {who} {what}: {detail}", **values, detail=shortened(line.detail, 200)
            )
        else:
            message += Message(" {time} ago, {who} {what}.", **values)
        data = {"text": shortened(line.detail, 1000)} if line.detail else {}
        last_event = {"type": event.type, "ts": event.at, "data": data, "text": f"{line.who} {line.what}"}
    last_seen_at = last_event["ts"] if last_event else None
    if isinstance(lease, Claim) and lease.seen_at:
        last_seen_at = lease.seen_at
    holder = {
        "session_id": lease.session,
        "agent_name": lease.holder,
        "progress": progress,
        "last_seen_at": last_seen_at,
        "lease_expires_at": lease.expires_at,
        "lease_left_min": round(left / 60_000),
    }
    return ConflictError(
        message,
        reason="not_lease_holder",
        task_id=card.id,
        holder=holder,
        last_event=last_event,
        hint=Message("Take another card: `kanban task ready` lists them."),
    )


def override(tx: "Transaction", card: Card) -> dict[str, Any]:
    """Only a lease's holder changes the work's state. A person may, and this is the record of it."""
    lease = tx.lease(card.id)
    if not lease or lease.is_of(tx.actor):
        return {}
    if tx.actor.kind != ActorKind.PERSON:
        raise conflict(tx, card, lease)
    return {"overrode": lease.holder}


def require(tx: "Transaction", card: Card) -> None:
    if not tx.lease(card.id):
        hint = Message("Claim it first: `kanban task claim {card}`.", card=short_id(card.id))
        raise BoardError(
            Message("You do not hold {title}.", title=quoted(card.title)),
            reason="not_lease_holder",
            hint=hint,
        )


def end_claim(tx: "Transaction", card: Card) -> dict[str, Any]:
    """As `override`, for a card that leaves its holder. The loop ends its own leases, when it sees that."""
    record = override(tx, card)
    if isinstance(tx.lease(card.id), Claim):
        tx.set_lease(card.id, None)
    return record


def refuse_if_launched(tx: "Transaction") -> None:
    for lease in leases.read_all(tx.store.folder).values():
        if lease.session == tx.actor.session and isinstance(lease, AgentLease):
            raise BoardError(
                f"The loop started you for {short_id(lease.card)}, and moves that card by your report.",
                reason="launched_by_loop",
                hint="Record progress, notes, plans and handoffs as you go, and end with the report.",
            )
