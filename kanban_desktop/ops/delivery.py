"""Operations that record what became of a card's work: its commits, its checks and its landing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from kanban_desktop.model import old_marks, pull_request, stacks, waivers, work_state
from kanban_desktop.model.card import AI, HUMAN, Card
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.lease import LEASE_MS, CheckLease, LandingPlace
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import block, first_line, quoted, shortened
from kanban_desktop.model.vocabulary import ActorKind, BlockKind, ProofKind, Role, Stage
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.model.work_state import NOT_LANDED, Block, Proof, Stop
from kanban_desktop.ops import placement
from kanban_desktop.ops.declarations import Help, Id, writes
from kanban_desktop.ops.loop_stages import (
    as_planned,
    back_to,
    own_lease,
    record_activity,
    release,
    was_reaped,
    with_ticks,
)

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction


def _idle(tx: "Transaction", name: str) -> Card:
    card = tx.card(name)
    if lease := tx.lease(card.id):
        raise ConflictError(
            Message("{title} is held by {holder}.", title=quoted(card.title), holder=lease.holder)
        )
    return card


@writes("work.branched")
def branched(tx: "Transaction", card: str, base: str, text: str, commit: str) -> Card:
    """Note that a card has a branch of its own."""
    return tx.record(
        EventType.BRANCHED,
        replace(tx.card(card), lands_on=base, changed="", machine=tx.machine),
        data={"text": block(text), "commit": commit},
    )


@writes("work.stacked")
def stacked(tx: "Transaction", card: str, layers: Sequence[str], text: str) -> Card:
    """Note which other cards' work lies under a card's own."""
    return tx.record(EventType.STACKED, tx.card(card), data={"layers": list(layers), "text": block(text)})


@writes("work.checkpoint")
def checkpoint(tx: "Transaction", card: str, changed: str, data: Mapping[str, Any]) -> Card:
    """Note a commit that the work can be rewound to."""
    if was_reaped(tx, card):
        return tx.card(card)
    found = replace(tx.card(card), changed=changed, machine=tx.machine)
    if data.get("commit") != tx.store.named(found.id).summary.commit:
        found = pull_request.outdate(found)
    return tx.record(EventType.CHECKPOINT, found, data=data)


@writes("checks.begin")
def begin_checks(tx: "Transaction", card: str, revision: int | None, log: str) -> Card:
    """Hold a card while its checks run."""
    found = _idle(tx, card) if revision is None else as_planned(tx, card, revision)
    column = tx.columns.showing(found.column).id
    tx.set_lease(
        found.id,
        CheckLease(found.id, tx.actor.session, Message("Checks"), column, tx.now, tx.now + LEASE_MS, log),
    )
    return found


@writes("work.let_go")
def let_go(tx: "Transaction", card: str) -> None:
    """End one's lease, with nothing to record."""
    if (lease := tx.lease(card)) and lease.session == tx.actor.session:
        tx.set_lease(card, None)


class NextStep(StrEnum):
    """What follows from the checks' result."""

    NOTHING = ""
    FIX = "fix"
    # The agent is asked for a test that shows the change.
    TEST = "test"
    # For its base to pass the checks.
    WAIT = "wait"
    BLOCK = "block"
    REVIEW = "review"
    ACCEPT = "accept"


_EVENT_OF_STEP = {NextStep.FIX: EventType.CHECK_FAILED, NextStep.TEST: EventType.TEST_WANTED}


class CheckReport(NamedTuple):
    mark: str
    account: str
    # For the journal: the receipt without its output.
    data: Mapping[str, Any]
    proven_criteria: Sequence[str]
    # What the card asked for when the result was last found valid.
    brief: tuple[str, str, tuple[str, ...]]
    then: NextStep = NextStep.NOTHING
    # For BLOCK, the reason. For ACCEPT, what was proven.
    because: str = ""
    # Of `mark`.
    kind: ProofKind | None = None


def _stands_on_landed_work(tx: "Transaction", card: Card) -> bool:
    """A prerequisite that was dropped or changed meanwhile is no longer waited for, but was in the proof."""
    if placement.unmet(tx, card):
        return False
    summary = tx.store.named(card.id).summary
    return not (summary.stacked_on and stacks.why_outdated(tx.store.snapshot(), summary))


@writes("checks.end")
def checked(tx: "Transaction", card: str, result: CheckReport) -> Card:
    """Record what the checks showed, and what follows from it."""
    found, then = with_ticks(release(tx, card), result.proven_criteria), result.then
    proof = Proof(result.kind or old_marks.proof_kind(result.mark), result.mark)
    here = tx.columns.showing(found.column)
    done = tx.columns.with_role(Role.DONE, after=here)
    is_current = found.brief == result.brief
    if not is_current:
        proof = proof.outdated()
    if then == NextStep.ACCEPT and not (
        is_current and done and placement.has_room(tx, done) and _stands_on_landed_work(tx, found)
    ):
        then = NextStep.REVIEW
    if then == NextStep.WAIT:
        out_of_verify = back_to(tx, found, Role.IN_PROGRESS) if here.acts_as == Role.VERIFY else found
        found = work_state.finish(work_state.with_proof(out_of_verify, proof))
    elif then:
        found = work_state.unfinish(work_state.with_proof(found, proof))
        found = replace(found, assignee=HUMAN) if then == NextStep.REVIEW else found
    else:
        found = work_state.check_again(found, proof)
    kind, heading = _EVENT_OF_STEP.get(then, EventType.CHECKED), shortened(proof.text, 80)
    found = record_activity(tx, kind, found, heading, result.account, proof=proof.kind.state, **result.data)
    if then == NextStep.BLOCK:
        return tx.record(
            EventType.BLOCKED, work_state.with_block(found, Block(BlockKind.CHECK_FAILED, result.because))
        )
    if then == NextStep.ACCEPT and done and found.lands_on:
        return placement.queue_for_landing(tx, found, done, proven=result.because)
    if then == NextStep.ACCEPT and done:
        return tx.record(EventType.MOVED, placement.at_end_of(tx, found, done))
    return found


@writes("checks.outdated")
def outdated(tx: "Transaction", card: str, revision: int, why: str) -> Card:
    """Have the checks run again before a finished card moves on."""
    return tx.record(
        EventType.OUTDATED, work_state.with_proof(as_planned(tx, card, revision), None), data={"text": why}
    )


@writes("checks.doubted")
def doubted(tx: "Transaction", card: str, revision: int, why: str) -> Card:
    """Say on a card in review that its checks' result no longer holds."""
    found = as_planned(tx, card, revision)
    return tx.record(EventType.OUTDATED, work_state.doubt_proof(found, why), data={"text": why})


@writes("task.waive", "task waive")
def waive(
    tx: "Transaction",
    card: Id,
    behaviour_stays: Annotated[
        bool, Help("behaviour is meant to stay, so no test need fail without it", ("--behaviour-stays",))
    ] = False,
    tests_may_change: Annotated[
        bool, Help("old tests may be deleted, or expect something else", ("--tests-may-change",))
    ] = False,
) -> Card:
    """Say what a card's proof need not show. With no flag, take that back."""
    if tx.actor.kind != ActorKind.PERSON:
        raise BoardError(Message("Only a person can say what a card's proof need not show."))
    found = tx.card(card)
    if isinstance(tx.lease(found.id), CheckLease | LandingPlace):
        raise ConflictError(
            Message(
                "{title} is being checked or landed. Try again when that has ended.",
                title=quoted(found.title),
            )
        )
    wanted = {Waiver.BEHAVIOUR_STAYS: behaviour_stays, Waiver.TESTS_MAY_CHANGE: tests_may_change}
    given, before = [waiver for waiver in Waiver if wanted[waiver]], waivers.given_in(tx.history(found.id))
    if before == set(given):
        return found
    if found.finished and tx.columns.showing(found.column).acts_as != Role.VERIFY:
        found = work_state.with_proof(found, None)
    elif before - set(given):
        found = work_state.outdate_proof(found)
    text = joined(" ", (waivers.WORDS[waiver] for waiver in given)) or Message("The whole proof is needed.")
    return record_activity(
        tx,
        EventType.WAIVED,
        found,
        Message("What the proof need not show"),
        text,
        waivers=[one.value for one in given],
    )


@writes("landing.begin")
def begin_landing(tx: "Transaction", card: str, log: str) -> Card:
    """Take a card from the landing queue. Raises ConflictError if it has left its place since."""
    lease, found = own_lease(tx, card), release(tx, card)
    if not isinstance(lease, LandingPlace):
        raise ConflictError(Message("Its lease was taken away."), reason="not_lease_holder")
    tx.set_lease(card, replace(lease, stage=Stage.LANDING, log=log))
    return found


@writes("landing.done")
def landed(tx: "Transaction", card: str, goal: str, text: str, data: Mapping[str, Any]) -> Card:
    """The base branch has the work, so this holds even if the card was moved at the last moment."""
    return record_landing(tx, tx.card(card), goal, text, data)


def record_landing(tx: "Transaction", found: Card, goal: str, text: str, data: Mapping[str, Any]) -> Card:
    let_go.function(tx, found.id)
    column = tx.columns.find(goal) or tx.columns.with_role(Role.DONE) or tx.columns.showing(found.column)
    found = replace(placement.at_end_of(tx, found, column), lands_on="", machine="")
    return record_activity(tx, EventType.LANDED, found, Message("Landed"), text, **data, machine=tx.machine)


@writes("landing.refused")
def not_landed(tx: "Transaction", card: str, reason: str, kind: str, to_agent: bool, log: str) -> Card:
    """Hand a card that could not land to a person, or back to its agent. `kind` is a LandingOutcome."""
    found = replace(release(tx, card), forced="")
    if to_agent:
        found = replace(back_to(tx, found, Role.READY, Role.IN_PROGRESS), assignee=AI)
    # Behind a pull request it only has to wait, which its status line says.
    elif not any(map(pull_request.waits, placement.unmet(tx, found))):
        found = work_state.with_stop(found, Stop.not_landed(first_line(reason, "\n\n")))
        found = replace(found, assignee=HUMAN if found.assignee == AI else found.assignee)
    return record_activity(tx, kind, found, NOT_LANDED, reason, log=log)


@writes("landing.reverted")
def reverted(tx: "Transaction", card: str, base: str, text: str, data: Mapping[str, Any]) -> Card:
    """The work has been taken off the base branch, and is for a person to review again."""
    found = tx.card(card)
    if not tx.lease(found.id):
        found = replace(
            back_to(tx, found, Role.VERIFY, Role.IN_PROGRESS), assignee=HUMAN, lands_on=found.lands_on or base
        )
    return record_activity(tx, EventType.REVERTED, found, Message("Landing reverted"), text, **data)


@writes("landing.lost")
def unlanded(tx: "Transaction", card: str, base: str, text: str, data: Mapping[str, Any]) -> Card:
    """The base branch no longer has the work, so the card is for a person to review again."""
    found = _idle(tx, card)
    if found.lands_on:
        return found
    found = work_state.with_stop(back_to(tx, found, Role.VERIFY, Role.IN_PROGRESS), Stop.not_landed(text))
    found = replace(found, assignee=HUMAN, lands_on=base, machine=tx.machine)
    return record_activity(tx, EventType.UNLANDED, found, Message("No longer landed"), text, **data)


def _unbuilt(tx: "Transaction", name: str) -> Card:
    return replace(work_state.drop_work(pull_request.outdate(_idle(tx, name))), changed="")


@writes("work.rewound")
def rewound(tx: "Transaction", card: str, base: str, commit: str, changed: str, retry: bool) -> Card:
    """The card's branch is back at an earlier commit."""
    found = replace(_unbuilt(tx, card), lands_on=base, changed=changed, machine=tx.machine)
    if retry:
        found = replace(back_to(tx, found, Role.READY, Role.IN_PROGRESS), assignee=AI)
    return record_activity(
        tx, EventType.REWOUND, found, Message("Rewound to {commit}", commit=commit[:7]), commit=commit
    )


@writes("work.discarded")
def discarded(tx: "Transaction", card: str, text: str) -> Card:
    """The card no longer has work to land."""
    return record_activity(
        tx,
        EventType.DISCARDED,
        replace(_unbuilt(tx, card), lands_on="", machine="", pull_request="", pull_request_state=None),
        Message("Work discarded"),
        text,
    )
