"""Operations that record what became of a card's work: its commits, its checks and its landing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from kanban_desktop.model import proof, waivers
from kanban_desktop.model.card import AI, HUMAN, Card
from kanban_desktop.model.errors import BoardError, ConflictError
from kanban_desktop.model.lease import CHECKS, LANDING, LEASE_MS, Lease
from kanban_desktop.model.message import Message
from kanban_desktop.model.status_line import NOT_LANDED
from kanban_desktop.model.text import block, quoted, shortened
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.ops import rules
from kanban_desktop.ops.cards import Id
from kanban_desktop.ops.table import Help, writes
from kanban_desktop.ops.work import (
    MARK_LENGTH,
    as_planned,
    back_to,
    own_lease,
    release,
    say,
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
        "branched",
        replace(tx.card(card), lands_on=base, changed="", machine=tx.machine),
        data={"text": block(text), "commit": commit},
    )


@writes("work.checkpoint")
def checkpoint(tx: "Transaction", card: str, changed: str, data: Mapping[str, Any]) -> Card:
    """Note a commit that the work can be rewound to."""
    if was_reaped(tx, card):
        return tx.card(card)
    return tx.record("checkpoint", replace(tx.card(card), changed=changed, machine=tx.machine), data=data)


@writes("checks.begin")
def begin_checks(tx: "Transaction", card: str, revision: int | None, log: str) -> Card:
    """Hold a card while its checks run."""
    found = _idle(tx, card) if revision is None else as_planned(tx, card, revision)
    column = tx.columns.showing(found.column).id
    tx.set_lease(
        found.id,
        Lease(found.id, tx.actor.session, Message("Checks"), CHECKS, column, tx.now, tx.now + LEASE_MS, log),
    )
    return found


@writes("work.let_go")
def let_go(tx: "Transaction", card: str) -> None:
    """End one's lease, with nothing to record."""
    if (lease := tx.lease(card)) and lease.session == tx.actor.session:
        tx.set_lease(card, None)


class CheckReport(NamedTuple):
    mark: str
    account: str
    # For the journal: the receipt without its output.
    data: Mapping[str, Any]
    proven_criteria: Sequence[str]
    # What the card asked for when the result was last found valid.
    brief: tuple[str, str, tuple[str, ...]]
    # fix, test, wait, block, review, accept, or nothing.
    then: str = ""
    # For `block`, the reason. For `accept`, what was proven.
    because: str = ""


@writes("checks.end")
def checked(tx: "Transaction", card: str, result: CheckReport) -> Card:
    """Record what the checks showed, and what follows from it."""
    found, mark, then = release(tx, card), result.mark, result.then
    if found.brief != result.brief:
        mark, then = proof.outdated(mark), "review" if then == "accept" else then
    found = replace(with_ticks(found, result.proven_criteria), proof=mark)
    here = tx.columns.showing(found.column)
    done = tx.columns.with_role("done", after=here)
    if then == "accept" and not (done and rules.has_room(tx, done) and not rules.unmet(tx, found)):
        then = "review"
    if then == "wait":
        out_of_verify = back_to(tx, found, "in-progress") if here.acts_as == "verify" else found
        found = replace(out_of_verify, finished=True, proof=mark)
    elif then:
        found = replace(found, finished=False, assignee=HUMAN if then == "review" else found.assignee)
    elif found.blocked.startswith(proof.FAILED) and proof.state_of(mark) != "failed":
        # A person has mended it, and run the checks again.
        found = replace(found, blocked="", finished=True)
    kind = {"fix": "check_failed", "test": "test_wanted"}.get(then, "checked")
    found = say(
        tx, kind, found, shortened(mark, 80), result.account, proof=proof.state_of(mark), **result.data
    )
    if then == "block":
        return tx.record("blocked", replace(found, blocked=shortened(result.because, MARK_LENGTH)))
    if then == "accept" and done and found.lands_on:
        return rules.queue_for_landing(tx, found, done, proven=result.because)
    if then == "accept" and done:
        return tx.record("moved", rules.at_end_of(tx, found, done))
    return found


@writes("checks.outdated")
def outdated(tx: "Transaction", card: str, revision: int, why: str) -> Card:
    """Have the checks run again before a finished card moves on."""
    return tx.record("outdated", replace(as_planned(tx, card, revision), proof=""), data={"text": why})


@writes("checks.doubted")
def doubted(tx: "Transaction", card: str, revision: int, why: str) -> Card:
    """Say on a card in review that its checks' result no longer holds."""
    found = as_planned(tx, card, revision)
    return tx.record("outdated", replace(found, proof=proof.with_doubt(found.proof, why)), data={"text": why})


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
    if tx.actor.kind != "person":
        raise BoardError(Message("Only a person can say what a card's proof need not show."))
    found = tx.card(card)
    if (lease := tx.lease(found.id)) and (lease.stage == CHECKS or lease.is_queued):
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
    if found.finished and tx.columns.showing(found.column).acts_as != "verify":
        found = replace(found, proof="")
    elif before - set(given):
        found = replace(found, proof=proof.outdated(found.proof))
    text = " ".join(waivers.WORDS[waiver] for waiver in given) or Message("The whole proof is needed.")
    return say(
        tx,
        "waived",
        found,
        Message("What the proof need not show"),
        text,
        waivers=[one.value for one in given],
    )


@writes("landing.begin")
def begin_landing(tx: "Transaction", card: str, log: str) -> Card:
    """Take a card from the landing queue. Raises ConflictError if it has left its place since."""
    lease, found = own_lease(tx, card), release(tx, card)
    tx.set_lease(card, replace(lease, stage=LANDING, log=log))
    return found


@writes("landing.done")
def landed(tx: "Transaction", card: str, goal: str, text: str, data: Mapping[str, Any]) -> Card:
    """The base branch has the work, so this holds even if the card was moved at the last moment."""
    let_go.function(tx, card)
    found = tx.card(card)
    column = tx.columns.find(goal) or tx.columns.with_role("done") or tx.columns.showing(found.column)
    found = replace(rules.at_end_of(tx, found, column), lands_on="", machine="")
    return say(tx, "landed", found, Message("Landed"), text, **data, machine=tx.machine)


@writes("landing.refused")
def not_landed(tx: "Transaction", card: str, reason: str, kind: str, to_agent: bool, log: str) -> Card:
    """Hand a card that could not land to a person, or back to its agent. `kind` is not_landed or conflict."""
    found = replace(release(tx, card), forced="")
    if to_agent:
        found = replace(back_to(tx, found, "ready", "in-progress"), assignee=AI)
    else:
        mark = shortened(f"{NOT_LANDED}: " + reason.partition("\n\n")[0], MARK_LENGTH)
        found = replace(found, stopped=mark, assignee=HUMAN if found.assignee == AI else found.assignee)
    return say(tx, kind, found, NOT_LANDED, reason, log=log)


@writes("landing.reverted")
def reverted(tx: "Transaction", card: str, base: str, text: str, data: Mapping[str, Any]) -> Card:
    """The work has been taken off the base branch, and is for a person to review again."""
    found = tx.card(card)
    if not tx.lease(found.id):
        found = replace(
            back_to(tx, found, "verify", "in-progress"), assignee=HUMAN, lands_on=found.lands_on or base
        )
    return say(tx, "reverted", found, Message("Landing reverted"), text, **data)


@writes("landing.lost")
def unlanded(tx: "Transaction", card: str, base: str, text: str, data: Mapping[str, Any]) -> Card:
    """The base branch no longer has the work, so the card is for a person to review again."""
    found = _idle(tx, card)
    if found.lands_on:
        return found
    mark = shortened(f"{NOT_LANDED}: {text}", MARK_LENGTH)
    found = back_to(tx, found, "verify", "in-progress")
    found = replace(found, assignee=HUMAN, lands_on=base, machine=tx.machine, stopped=mark)
    return say(tx, "unlanded", found, Message("No longer landed"), text, **data)


def _unbuilt(tx: "Transaction", name: str) -> Card:
    return replace(
        _idle(tx, name), finished=False, proof="", changed="", stopped="", blocked="", questions=()
    )


@writes("work.rewound")
def rewound(tx: "Transaction", card: str, base: str, commit: str, changed: str, retry: bool) -> Card:
    """The card's branch is back at an earlier commit."""
    found = replace(_unbuilt(tx, card), lands_on=base, changed=changed, machine=tx.machine)
    if retry:
        found = replace(back_to(tx, found, "ready", "in-progress"), assignee=AI)
    return say(tx, "rewound", found, Message("Rewound to {commit}", commit=commit[:7]), commit=commit)


@writes("work.discarded")
def discarded(tx: "Transaction", card: str, text: str) -> Card:
    """The card no longer has work to land."""
    return say(
        tx, "discarded", replace(_unbuilt(tx, card), lands_on="", machine=""), Message("Work discarded"), text
    )
