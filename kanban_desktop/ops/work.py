"""The loop's operations: taking a card for a stage, and writing down how that ended."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban_desktop.model import activity, criteria, proof, rework
from kanban_desktop.model.card import HUMAN, Assignee, Card
from kanban_desktop.model.errors import ConflictError
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.lease import LEASE_MS, Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import block, quoted, shortened
from kanban_desktop.ops import rules
from kanban_desktop.ops.notes import record_handoff
from kanban_desktop.ops.table import writes
from kanban_desktop.store import leases

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

# Marks live in the card's header, which is small. Activity has the whole text.
MARK_LENGTH = 1000
# An implementation's report as the agent gave it. A link sends it on to the ticket.
Report = Mapping[str, Any] | None
_ENDINGS = {
    "failed": Message("did not finish"),
    "stopped": "was stopped during",
    "interrupted": "ran out of usage during",
}
REVIEW_QUESTION = Message("Is this definition right? Answer, or edit the card, to let the loop go on.")


def as_planned(tx: "Transaction", card_id: str, revision: int) -> Card:
    """The planner worked from a snapshot. Its step stands only if the card is still as it was."""
    card = tx.card(card_id)
    if lease := tx.lease(card.id):
        raise ConflictError(
            Message("{title} is held by {holder}.", title=quoted(card.title), holder=lease.holder)
        )
    if tx.store.named(card.id).summary.revision != revision:
        raise ConflictError(Message("{title} keeps changing.", title=quoted(card.title)))
    return card


def say(tx: "Transaction", kind: str, card: Card, heading: str, text: str = "", **data: Any) -> Card:
    data = {name: value for name, value in {"text": block(text), **data}.items() if value}
    return tx.record(kind, card, entry=activity.entry(tx.now, heading, text), data=data)


@writes("loop.advance")
def advance(tx: "Transaction", card: str, revision: int, column: str, to_person: bool = False) -> Card:
    """Move a card on if the column has room, and perhaps hand it to a person."""
    found, target = as_planned(tx, card, revision), tx.columns.named(column)
    if tx.columns.find(found.column) != target:
        rules.check_entry(tx, found, target)
        if not rules.has_room(tx, target):
            raise ConflictError(Message("{title} is full.", title=target.title))
        found = rules.at_end_of(tx, found, target)
    if not to_person:
        return tx.record("moved", found)
    found = replace(found, assignee=HUMAN, finished=False)
    return say(
        tx,
        "moved",
        found,
        Message("Ready for review"),
        Message("A person checks the work and moves it to Done."),
    )


def back_to(tx: "Transaction", card: Card, *roles: str) -> Card:
    """Into the first of these that the board has, if the card is past it."""
    column, order = next(filter(None, map(tx.columns.with_role, roles)), None), tx.columns.all.index
    is_past = column and order(tx.columns.showing(card.column)) > order(column)
    return rules.at_end_of(tx, card, column) if column and is_past else card


class StageStart(NamedTuple):
    stage: str
    log: str
    # started, took_over or escalated.
    kind: str = "started"
    remark: str = ""
    by_chat: bool = False
    model: str = ""


@writes("loop.claim")
def claim(tx: "Transaction", card: str, revision: int, start: StageStart) -> Card:
    """Take the lease on a card for one stage."""
    found, actor = replace(as_planned(tx, card, revision), stopped=""), tx.actor
    # Only a retry is dispatched on a blocked card, and it takes on the question.
    found = replace(
        found, blocked="", questions=(), proof="" if start.stage == "implementation" else found.proof
    )
    column, until = tx.columns.showing(found.column).id, tx.now + LEASE_MS
    lease = Lease(
        found.id, actor.session, actor.name, start.stage, column, tx.now, until, start.log, start.by_chat
    )
    tx.set_lease(found.id, lease)
    heading = f"{actor.name} {'took over' if start.kind == 'took_over' else 'started'} {start.stage}"
    return say(
        tx, start.kind, found, heading, start.remark, stage=start.stage, log=start.log, model=start.model
    )


def own_lease(tx: "Transaction", card_id: str) -> Lease:
    lease = tx.lease(card_id)
    if not lease or lease.session != tx.actor.session:
        raise ConflictError(Message("Its lease was taken away."), reason="not_lease_holder")
    return lease


@writes("loop.renew")
def renew(tx: "Transaction", lease: Lease) -> None:
    """Extend one's lease, or write it again if `local/` was cleaned away."""
    held = own_lease(tx, lease.card) if tx.lease(lease.card) or tx.machine else lease
    tx.set_lease(lease.card, replace(held, expires_at=tx.now + LEASE_MS))


@writes("lease.keep")
def keep_leases(tx: "Transaction", sessions: Sequence[str]) -> None:
    """On a server: extend this machine's leases of these sessions, and its places in the landing queue."""
    for lease in leases.read_all(tx.store.folder).values():
        if (
            lease.can_expire
            and lease.machine == tx.machine
            and (lease.session in sessions or lease.is_queued)
        ):
            tx.set_lease(lease.card, lease)


def was_reaped(tx: "Transaction", card_id: str) -> bool:
    """The card may be another machine's by now, so what the caller has to say of it comes too late."""
    history = tx.history(card_id) if tx.machine and tx.actor.session else ()
    return any(event.data.get("reaped") == tx.actor.session for event in history)


def release(tx: "Transaction", card_id: str) -> Card:
    """The card, for writing a result on. A result that comes too late is refused."""
    lease, card = own_lease(tx, card_id), tx.card(card_id)
    assignee = card.assignee and card.assignee.kind
    if reason := lease.void_because(tx.columns.showing(card.column), assignee == "ai"):
        raise ConflictError(reason)
    tx.set_lease(card.id, None)
    return card


@writes("loop.defined")
def defined(
    tx: "Transaction", card: str, description: str, checks: Sequence[str], to_ready: bool, for_review: bool
) -> Card:
    """Fill in what a card lacks. What a person wrote, even meanwhile, stays."""
    found = release(tx, card)
    found = replace(
        found,
        description=found.description or block(description),
        criteria=found.criteria
        if criteria.has_any(found.criteria)
        else criteria.added(found.criteria, checks),
    )
    here = tx.columns.showing(found.column)
    ready = tx.columns.with_role("ready", after=here)
    if to_ready and here.role == "backlog" and ready and rules.has_room(tx, ready):
        found = rules.at_end_of(tx, found, ready)
    found = say(tx, "defined", found, Message("{actor} defined the card", actor=tx.actor.name))
    if for_review:
        found = say(
            tx,
            "blocked",
            replace(found, blocked=REVIEW_QUESTION),
            Message("Held for review"),
            REVIEW_QUESTION,
        )
    return found


@writes("loop.triaged")
def triaged(tx: "Transaction", card: str, assignee: str, reason: str) -> Card:
    """Assign a card, unless someone has done so meanwhile."""
    found = release(tx, card)
    found = replace(found, assignee=found.assignee or Assignee(assignee))
    return say(tx, "triaged", found, Message("{actor} triaged the card", actor=tx.actor.name), reason)


def with_ticks(card: Card, met: Sequence[str]) -> Card:
    """By text, since the list may have been edited while the agent worked."""
    numbers = [number for number, item in enumerate(criteria.listed(card.criteria), 1) if item.text in met]
    return replace(card, criteria=criteria.ticked(card.criteria, numbers))


@writes("loop.implemented")
def implemented(
    tx: "Transaction",
    card: str,
    account: str,
    met: Sequence[str],
    report: Report = None,
    unmet: Sequence[str] = (),
    tests: Mapping[str, Sequence[str]] | None = None,
) -> Card:
    """Record finished work, and tick the criteria that the report names. `tests` is by criterion."""
    found = replace(with_ticks(release(tx, card), met), finished=True, machine=tx.machine)
    heading = Message("{actor} finished the implementation", actor=tx.actor.name)
    return say(tx, "implemented", found, heading, account, report=report, unmet=list(unmet), tests=tests)


@writes("loop.blocked")
def blocked(
    tx: "Transaction",
    card: str,
    questions: Sequence[str],
    met: Sequence[str],
    handoff: Handoff,
    report: Report = None,
) -> Card:
    """Mark a card as waiting for a person's answer."""
    asked = tuple(shortened(question, MARK_LENGTH) for question in questions)
    found = record_handoff(tx, with_ticks(release(tx, card), met), handoff)
    found = replace(found, blocked=asked[0], questions=asked if len(asked) > 1 else ())
    listed = "\n".join(f"- {one}" for one in questions)
    return say(
        tx, "blocked", found, Message("{actor} needs an answer", actor=tx.actor.name), listed, report=report
    )


@writes("loop.verified")
def verified(
    tx: "Transaction",
    card: str,
    verdict: str,
    reason: str,
    judged: Mapping[str, str] | None = None,
    fix_attempts: int = 0,
) -> Card:
    """Record a verdict. After a pass the app runs the checks. A fail goes back, and the rest to a person."""
    by_chat, found = own_lease(tx, card).by_chat, release(tx, card)
    heading = Message("{actor} gave the verdict {verdict}", actor=tx.actor.name, verdict=verdict)
    has_attempts = rework.returns(tx.history(found.id), *rework.FIXES) < fix_attempts
    if verdict == "fail" and has_attempts and not by_chat and tx.columns.with_role("in-progress"):
        found = say(tx, "verified", found, heading, reason, verdict=verdict)
        found = replace(back_to(tx, found, "in-progress"), proof="", finished=False)
        return tx.record("verifier_failed", found, data={"text": block(reason)})
    if verdict == "pass" and not by_chat:
        found = replace(found, finished=True)
    else:
        said = {
            "pass": Message("The verdict came from a chat."),
            "fail": Message("The verifier failed it: {reason}", reason=reason),
        }
        doubt = said.get(verdict, Message("The verifier asks for a person: {reason}", reason=reason))
        found = replace(found, assignee=HUMAN, proof=proof.with_doubt(found.proof, doubt))
    return say(tx, "verified", found, heading, reason, verdict=verdict, judged=judged)


@writes("loop.remark")
def remark(tx: "Transaction", card: str, kind: str, heading: str, text: str) -> Card:
    """Add an entry that changes nothing else."""
    return say(tx, kind, tx.card(card), heading, text)


@writes("loop.cut_off")
def cut_off(tx: "Transaction", card: str, last_seen: int) -> Card:
    """Note when a lost attempt was last at work, so that the hours since do not count as its time."""
    return tx.record("cut_off", tx.card(card), data={"last_seen": last_seen})


def _moved_by_person(tx: "Transaction", card: Card) -> bool:
    """An edit to the file may as well be the agent's, which must not vouch for itself."""
    moves = [event for event in tx.history(card.id) if "column" in event.changes][-1:]
    return any(move.actor.kind == "person" and move.changes["column"][1] == card.column for move in moves)


@writes("loop.gave_up")
def gave_up(
    tx: "Transaction",
    card: str,
    stage: str,
    kind: str,
    reason: str,
    mark: str,
    handoff: Handoff | None = None,
    retries: bool = False,
    asked: Sequence[str] = (),
) -> None:
    """End an attempt that left no result. `kind` is a key of _ENDINGS, and `mark` what the card shows."""
    lease = tx.lease(card)
    if lease and lease.session == tx.actor.session:
        tx.set_lease(card, None)
    # This raises for a card that cannot be read, so its lease stays until the handoff can be written.
    if not tx.store.with_id(card) or was_reaped(tx, card):
        return
    found = tx.card(card)
    column = tx.columns.showing(found.column)
    if lease is None or column.id == lease.column:
        found = replace(found, stopped=shortened(mark, MARK_LENGTH))
        if asked:
            found = replace(found, blocked=asked[0], questions=tuple(asked) if len(asked) > 1 else ())
    elif column.acts_as in ("verify", "done") and not _moved_by_person(tx, found):
        doubt = Message(
            "Its file was edited to put it in {title} while {actor} was still working.",
            title=column.title,
            actor=tx.actor.name,
        )
        found = replace(found, stopped=Message("{doubt} Check the work before you rely on it.", doubt=doubt))
    if kind == "failed" and stage == "verification" and not retries:
        found = replace(found, assignee=HUMAN)
    heading = f"{tx.actor.name} {_ENDINGS[kind]} {stage}"
    found = say(tx, kind, found, heading, reason, stage=stage, log=lease and lease.log)
    if handoff:
        record_handoff(tx, found, handoff)
