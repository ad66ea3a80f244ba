"""The loop's operations: taking a card for a stage, and writing down how that ended."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban_desktop.model import activity, criteria, old_marks, rework, work_state
from kanban_desktop.model.card import HUMAN, Assignee, Card
from kanban_desktop.model.errors import ConflictError, UsageError
from kanban_desktop.model.event_text import STAGE_WORDS
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.lease import LEASE_MS, AgentLease, Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.reducer import blocks_in
from kanban_desktop.model.sandboxing import SandboxKind
from kanban_desktop.model.split_proposal import TOO_BIG, ProposedCard
from kanban_desktop.model.text import block, quoted
from kanban_desktop.model.vocabulary import (
    ActorKind,
    AssigneeKind,
    BlockKind,
    Role,
    Stage,
    StopKind,
    VerifierVerdict,
)
from kanban_desktop.model.work_state import REVIEW_QUESTION, Block, Stop
from kanban_desktop.ops import placement, split_proposals
from kanban_desktop.ops.declarations import writes
from kanban_desktop.ops.notes import record_handoff
from kanban_desktop.store import leases

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

# An implementation's report as the agent gave it. A link sends it on to the ticket.
Report = Mapping[str, Any] | None
# For headings in Activity.
_STARTED, _TOOK_OVER = Message("{agent} started {stage}"), Message("{agent} took over {stage}")
_ENDINGS: dict[str, Message] = {
    EventType.FAILED: Message("{agent} did not finish {stage}"),
    EventType.STOPPED: Message("{agent} was stopped during {stage}"),
    EventType.INTERRUPTED: Message("{agent} ran out of usage during {stage}"),
}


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


def record_activity(
    tx: "Transaction", kind: str, card: Card, heading: str, text: str = "", **data: Any
) -> Card:
    data = {name: value for name, value in {"text": block(text), **data}.items() if value}
    return tx.record(kind, card, entry=activity.entry(tx.now, heading, text), data=data)


@writes("loop.advance")
def advance(
    tx: "Transaction",
    card: str,
    revision: int,
    column: str,
    to_person: bool = False,
    is_stacked: bool = False,
) -> Card:
    """Move a card on if the column has room, and perhaps hand it to a person."""
    found, target = as_planned(tx, card, revision), tx.columns.named(column)
    if tx.columns.find(found.column) != target:
        if not is_stacked or tx.columns.is_at_rest(target):
            placement.check_entry(tx, found, target)
        if not placement.has_room(tx, target):
            raise ConflictError(Message("{title} is full.", title=target.title))
        found = placement.at_end_of(tx, found, target)
    if not to_person:
        return tx.record(EventType.MOVED, found)
    found = replace(work_state.unfinish(found), assignee=HUMAN)
    return record_activity(
        tx,
        EventType.MOVED,
        found,
        Message("Ready for review"),
        Message("A person checks the work and moves it to Done."),
    )


def back_to(tx: "Transaction", card: Card, *roles: Role) -> Card:
    """Into the first of these that the board has, if the card is past it."""
    column, order = next(filter(None, map(tx.columns.with_role, roles)), None), tx.columns.all.index
    is_past = column and order(tx.columns.showing(card.column)) > order(column)
    return placement.at_end_of(tx, card, column) if column and is_past else card


class StageStart(NamedTuple):
    stage: str
    log: str
    # An event type that starts an attempt.
    kind: str = EventType.STARTED
    remark: str = ""
    by_chat: bool = False
    model: str = ""
    sandbox: SandboxKind = SandboxKind.NONE


@writes("loop.claim")
def claim(tx: "Transaction", card: str, revision: int, start: StageStart) -> Card:
    """Take the lease on a card for one stage."""
    found, actor = work_state.start_stage(as_planned(tx, card, revision), start.stage), tx.actor
    column, until = tx.columns.showing(found.column).id, tx.now + LEASE_MS
    lease = AgentLease(
        found.id, actor.session, actor.name, start.stage, column, tx.now, until, start.log, start.by_chat
    )
    tx.set_lease(found.id, lease)
    words = _TOOK_OVER if start.kind == EventType.TOOK_OVER else _STARTED
    heading = words.format(agent=actor.name, stage=STAGE_WORDS.get(start.stage, start.stage))
    data = {"stage": start.stage, "log": start.log, "model": start.model}
    if start.sandbox != SandboxKind.NONE:
        data["sandbox"] = str(start.sandbox)
    return record_activity(tx, start.kind, found, heading, start.remark, **data)


def own_lease(tx: "Transaction", card_id: str) -> Lease:
    lease = tx.lease(card_id)
    if not lease or lease.session != tx.actor.session:
        raise ConflictError(Message("Its lease was taken away."), reason="not_lease_holder")
    return lease


# On its own machine, a loop's lease never lapses.
@writes("loop.renew", may_be_skipped=True)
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
    for_ai = card.assignee is not None and card.assignee.kind == AssigneeKind.AI
    if reason := lease.void_because(tx.columns.showing(card.column), for_ai):
        raise ConflictError(reason)
    tx.set_lease(card.id, None)
    return card


@writes("loop.defined")
def defined(
    tx: "Transaction",
    card: str,
    description: str,
    checks: Sequence[str],
    to_ready: bool,
    for_review: bool,
    split: Sequence[ProposedCard] = (),
    split_reason: str = "",
) -> Card:
    """Fill in what a card lacks. What a person wrote, even meanwhile, stays.

    With a `split`, the card waits until a person has decided on that.
    """
    found = release(tx, card)
    found = replace(
        found,
        description=found.description or block(description),
        criteria=found.criteria
        if criteria.has_any(found.criteria)
        else criteria.added(found.criteria, checks),
    )
    here = tx.columns.showing(found.column)
    ready = tx.columns.with_role(Role.READY, after=here)
    if to_ready and here.role == Role.BACKLOG and ready and placement.has_room(tx, ready):
        found = placement.at_end_of(tx, found, ready)
    found = record_activity(
        tx, EventType.DEFINED, found, Message("{actor} defined the card", actor=tx.actor.name)
    )
    if split and not split_proposals.parts_of(tx.store.snapshot(), found.id):
        found = work_state.with_block(found, Block(BlockKind.TOO_BIG, TOO_BIG))
        return split_proposals.record_proposal(tx, found, split, split_reason)
    if for_review:
        found = record_activity(
            tx,
            EventType.BLOCKED,
            work_state.with_block(found, Block(BlockKind.DEFINITION_REVIEW, REVIEW_QUESTION)),
            Message("Held for review"),
            REVIEW_QUESTION,
        )
    return found


@writes("loop.triaged")
def triaged(tx: "Transaction", card: str, assignee: str, reason: str) -> Card:
    """Assign a card, unless someone has done so meanwhile."""
    found = release(tx, card)
    if not found.assignee and assignee not in tuple(AssigneeKind):
        raise UsageError(Message("The assignee is ai, human or none, not {text}.", text=quoted(assignee)))
    found = replace(found, assignee=found.assignee or Assignee(AssigneeKind(assignee)))
    return record_activity(
        tx, EventType.TRIAGED, found, Message("{actor} triaged the card", actor=tx.actor.name), reason
    )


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
    summary: str = "",
) -> Card:
    """Record finished work, and tick the criteria that the report names.

    `tests` is by criterion, and `summary` is what `account` begins with.
    """
    found = replace(work_state.finish(with_ticks(release(tx, card), met)), machine=tx.machine)
    heading = Message("{actor} finished the implementation", actor=tx.actor.name)
    data = {"report": report, "unmet": list(unmet), "tests": tests, "summary": block(summary)}
    return record_activity(tx, EventType.IMPLEMENTED, found, heading, account, **data)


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
    found = record_handoff(tx, with_ticks(release(tx, card), met), handoff)
    found = work_state.with_block(found, Block.asking(questions))
    listed = "\n".join(f"- {one}" for one in questions)
    return record_activity(
        tx,
        EventType.BLOCKED,
        found,
        Message("{actor} needs an answer", actor=tx.actor.name),
        listed,
        report=report,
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
    if (
        verdict == VerifierVerdict.FAIL
        and has_attempts
        and not by_chat
        and tx.columns.with_role(Role.IN_PROGRESS)
    ):
        found = record_activity(tx, EventType.VERIFIED, found, heading, reason, verdict=verdict)
        found = work_state.fail_verification(back_to(tx, found, Role.IN_PROGRESS))
        return tx.record(EventType.VERIFIER_FAILED, found, data={"text": block(reason)})
    if verdict == VerifierVerdict.PASS and not by_chat:
        found = work_state.finish(found)
    else:
        doubts: dict[str, str] = {
            VerifierVerdict.PASS: Message("The verdict came from a chat."),
            VerifierVerdict.FAIL: Message("The verifier failed it: {reason}", reason=reason),
        }
        doubt = doubts.get(verdict, Message("The verifier asks for a person: {reason}", reason=reason))
        found = replace(work_state.doubt_proof(found, doubt), assignee=HUMAN)
    return record_activity(tx, EventType.VERIFIED, found, heading, reason, verdict=verdict, judged=judged)


@writes("loop.remark")
def remark(tx: "Transaction", card: str, kind: str, heading: str, text: str) -> Card:
    """Add an entry that changes nothing else."""
    return record_activity(tx, kind, tx.card(card), heading, text)


@writes("loop.cut_off")
def cut_off(tx: "Transaction", card: str, last_seen: int) -> Card:
    """Note when a lost attempt was last at work, so that the hours since do not count as its time."""
    return tx.record(EventType.CUT_OFF, tx.card(card), data={"last_seen": last_seen})


def _moved_by_person(tx: "Transaction", card: Card) -> bool:
    """Here or on its ticket. An edit to the file may be the agent's, which must not vouch for itself."""
    moves = [event for event in tx.history(card.id) if "column" in event.changes][-1:]
    return any(
        (move.actor.kind == ActorKind.PERSON or move.type == EventType.PULLED)
        and move.changes["column"][1] == card.column
        for move in moves
    )


def _block_again(tx: "Transaction", card: Card, asked: Sequence[str]) -> Card:
    """With the kind that the block had before the attempt took it on."""
    again = Block.asking(asked)
    earlier = [one for one in blocks_in(tx.history(card.id)) if one.text == again.text]
    if earlier:
        again = Block(earlier[-1].kind, earlier[-1].text, again.questions)
    return work_state.with_block(card, again)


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
    stop_kind: StopKind | None = None,
) -> None:
    """End an attempt that left no result.

    `kind` is the event's type: failed, stopped or interrupted. `mark` is what the card shows, and `stop_kind`
    what that means. `asked` is the block that a retry took on, which stands again.
    """
    lease = tx.lease(card)
    if lease and lease.session == tx.actor.session:
        tx.set_lease(card, None)
    # This raises for a card that cannot be read, so its lease stays until the handoff can be written.
    if not tx.store.with_id(card) or was_reaped(tx, card):
        return
    found = tx.card(card)
    column = tx.columns.showing(found.column)
    if lease is None or column.id == lease.column:
        found = work_state.with_stop(found, Stop(stop_kind or old_marks.stop_kind(mark), mark))
        if asked:
            found = _block_again(tx, found, asked)
    elif column.acts_as in (Role.VERIFY, Role.DONE) and not _moved_by_person(tx, found):
        doubt = Message(
            "Its file was edited to put it in {title} while {actor} was still working.",
            title=column.title,
            actor=tx.actor.name,
        )
        text = Message("{doubt} Check the work before you rely on it.", doubt=doubt)
        found = work_state.with_stop(found, Stop(StopKind.UNCONFIRMED, text))
    if kind == EventType.FAILED and stage == Stage.VERIFICATION and not retries:
        found = replace(found, assignee=HUMAN)
    heading = _ENDINGS[kind].format(agent=tx.actor.name, stage=STAGE_WORDS.get(stage, stage))
    found = record_activity(tx, kind, found, heading, reason, stage=stage, log=lease.log if lease else "")
    if handoff:
        record_handoff(tx, found, handoff)
