"""Operations that record what becomes of a card's pull request."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from kanban_desktop.model import pull_request, work_state
from kanban_desktop.model.card import AI, HUMAN, Card
from kanban_desktop.model.errors import ConflictError
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.pull_request import OfferedWork
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import BlockKind, PullRequestState, Role, StopKind
from kanban_desktop.model.work_state import Block, Stop
from kanban_desktop.ops import delivery, placement
from kanban_desktop.ops.declarations import writes
from kanban_desktop.ops.loop_stages import back_to, record_activity

if TYPE_CHECKING:
    from kanban_desktop.store.transaction import Transaction

# Or a loop that accepts by itself would push and repair for ever.
_UNATTENDED_RETURNS = 3
# A script with a person's account may comment on every push.
_REVIEWED_RETURNS = 9


class RemarkUse(StrEnum):
    # It sends the card back.
    ORDER = "order"
    # The agent is given it, if the card goes back.
    NOTE = "note"
    # The card says only that it was made.
    WITHHELD = "withheld"


class PullRemark(NamedTuple):
    """A comment, a failed check or a conflict."""

    # The same whenever it is read again.
    key: str
    text: str
    use: RemarkUse = RemarkUse.ORDER
    from_person: bool = False


def _followed(tx: "Transaction", card: str, url: str) -> Card:
    found = tx.card(card)
    if (lease := tx.lease(found.id)) and lease.session != tx.actor.session:
        raise ConflictError(
            Message("{title} is held by {holder}.", title=quoted(found.title), holder=lease.holder)
        )
    if found.pull_request != url or not pull_request.is_followed(found):
        raise ConflictError(Message("{title} keeps changing.", title=quoted(found.title)))
    return found


@writes("pull_request.offered")
def offered(tx: "Transaction", card: str, offer: OfferedWork, text: str) -> Card:
    """The pull request has the card's work, and the card waits for it."""
    delivery.let_go.function(tx, card)
    found = tx.card(card)
    is_update = found.pull_request == offer.url
    if (verify := tx.columns.with_role(Role.VERIFY)) and tx.columns.showing(
        found.column
    ).acts_as != Role.VERIFY:
        found = placement.at_end_of(tx, found, verify)
    found = replace(
        work_state.with_block(work_state.reassign(found), None),
        assignee=found.assignee if found.assignee and found.assignee.kind == HUMAN.kind else HUMAN,
        pull_request=offer.url,
        pull_request_state=PullRequestState.OPEN,
    )
    if is_update:
        kind, heading = EventType.PULL_REQUEST_UPDATED, Message("Pull request updated")
    else:
        kind, heading = EventType.PULL_REQUEST, Message("Pull request opened")
    return record_activity(tx, kind, found, heading, text, **offer._asdict())


def _question_if_endless(history: Sequence[Event], *, from_person: bool) -> str:
    if not from_person and pull_request.unattended_returns(history) >= _UNATTENDED_RETURNS:
        return Message("Its pull request keeps failing. Answer, or edit the card, to let the loop go on.")
    if pull_request.unattended_returns(history, despite_reviewers=True) >= _REVIEWED_RETURNS:
        return Message("Its pull request keeps coming back. Answer, or edit the card, to let the loop go on.")
    return ""


@writes("pull_request.heard")
def heard(tx: "Transaction", card: str, url: str, remarks: Sequence[PullRemark]) -> Card:
    """Send the card back with those remarks that are news to it."""
    found, history = _followed(tx, card, url), tx.history(card)
    known = pull_request.heard_in(history)
    if not (news := [remark for remark in remarks if remark.key not in known]):
        return found
    orders, offer = (
        [remark for remark in news if remark.use is RemarkUse.ORDER],
        pull_request.last_offer(history),
    )
    from_person = any(remark.from_person for remark in orders)
    data = {"keys": [remark.key for remark in news], "from_person": from_person}
    data |= {"offer": offer.head} if orders and offer else {}
    found = tx.record(EventType.PULL_REQUEST_HEARD, found, data=data)
    for use, kind, heading in (
        (RemarkUse.WITHHELD, EventType.NOTICED, Message("Not passed on")),
        (RemarkUse.NOTE, EventType.PULL_REQUEST_COMMENT, Message("Said on its pull request")),
    ):
        if texts := list(dict.fromkeys(remark.text for remark in news if remark.use is use)):
            found = record_activity(tx, kind, found, heading, joined("\n\n", texts))
    if not orders:
        return found
    # A question that it has asked meanwhile still needs its answer.
    block = Block.of(found)
    found = work_state.send_back(back_to(tx, found, Role.READY, Role.IN_PROGRESS))
    found = replace(work_state.with_block(pull_request.outdate(found), block), assignee=AI, progress=-1)
    heading = Message("Sent back by pull request {number}", number=pull_request.label_of(found))
    text = joined("\n\n", (remark.text for remark in orders))
    found = record_activity(tx, EventType.SENT_BACK, found, heading, text)
    if block or not (question := _question_if_endless(history, from_person=from_person)):
        return found
    return tx.record(EventType.BLOCKED, work_state.with_block(found, Block(BlockKind.QUESTION, question)))


@writes("pull_request.taken_in")
def taken_in(tx: "Transaction", card: str, head: str, text: str) -> Card:
    """What others pushed to the pull request is now in the card's work."""
    heading = Message("Commits from its pull request")
    return record_activity(tx, EventType.PULL_REQUEST_TAKEN_IN, tx.card(card), heading, text, head=head)


def _left_to_a_person(card: Card, state: PullRequestState, text: str) -> Card:
    return replace(
        work_state.with_stop(work_state.unfinish(card), Stop.not_landed(text)),
        assignee=card.assignee if card.assignee and card.assignee.kind == HUMAN.kind else HUMAN,
        pull_request_state=state,
    )


@writes("pull_request.merged_in_part")
def merged_in_part(tx: "Transaction", card: str, url: str, text: str) -> Card:
    """The pull request was merged without work that has been accepted, which needs a new one."""
    found = _left_to_a_person(_followed(tx, card, url), PullRequestState.MERGED, text)
    heading = Message("Pull request merged in part")
    return record_activity(tx, EventType.PULL_REQUEST_MERGED_IN_PART, found, heading, text)


@writes("pull_request.closed")
def closed(tx: "Transaction", card: str, url: str, text: str) -> Card:
    """The pull request has ended without putting the work on its base. What now is for a person to say."""
    if (found := _followed(tx, card, url)).pull_request_state is PullRequestState.CLOSED:
        return found
    found = _left_to_a_person(found, PullRequestState.CLOSED, text)
    return record_activity(tx, EventType.PULL_REQUEST_CLOSED, found, Message("Pull request closed"), text)


@writes("pull_request.reopened")
def reopened(tx: "Transaction", card: str, url: str) -> Card:
    """The card follows its pull request again."""
    if (found := _followed(tx, card, url)).pull_request_state is not PullRequestState.CLOSED:
        return found
    offer = pull_request.last_offer(tx.history(card))
    is_current = offer and offer.work == tx.store.named(card).summary.commit
    found = work_state.with_stop(found, None) if found.stop_kind is StopKind.NOT_LANDED else found
    found = replace(
        found, pull_request_state=PullRequestState.OPEN if is_current else PullRequestState.OUTDATED
    )
    return record_activity(tx, EventType.PULL_REQUEST_REOPENED, found, Message("Pull request reopened"), url)


@writes("pull_request.merged")
def merged(tx: "Transaction", card: str, url: str, text: str, data: Mapping[str, Any]) -> Card:
    """GitHub has put the work on its base, so the card is done."""
    found = replace(_followed(tx, card, url), pull_request_state=PullRequestState.MERGED)
    return delivery.record_landing(tx, found, "", text, {**data, "pull_request": url})
