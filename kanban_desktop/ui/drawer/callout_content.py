"""What the drawer's callout says of a card, and the ways on that it offers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from kanban_desktop.delivery.review import Review
from kanban_desktop.model import split_proposal
from kanban_desktop.model.card import Summary
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import Event
from kanban_desktop.model.status_line import CardStatusLine, awaits_own_review, waits_for_tickets
from kanban_desktop.model.text import shortened
from kanban_desktop.model.vocabulary import BlockKind, CardState, ProofKind, Tone
from kanban_desktop.ops import split_proposals
from kanban_desktop.ops.queries import CardDetail
from kanban_desktop.ui.board import git_commands
from kanban_desktop.ui.drawer.context import DrawerContext
from kanban_desktop.ui.drawer.tab_names import DrawerTab
from kanban_desktop.ui.language import tr, translate
from kanban_desktop.ui.loop.conversation_panel import ANSWERS
from kanban_desktop.ui.parts.notices import Offer
from kanban_desktop.ui.review.checks_headline import calm_advice
from kanban_desktop.ui.wording import file_names


class CalloutContent(NamedTuple):
    heading: str
    text: str
    tone: str
    offers: Sequence[Offer] = ()


class CalloutSubject(NamedTuple):
    """The card in the drawer, and the ways to act on it."""

    context: DrawerContext
    dialog_parent: QWidget
    file: str
    # Empty once the file is gone.
    cards: list[Summary]
    # As it was last readable.
    detail: CardDetail | None
    run: Callable[[str], None]
    send_answer: Callable[[], None]


def _actions(subject: CalloutSubject, *names: str) -> list[Offer]:
    actions = subject.context.actions
    return [
        Offer(actions.title(name), partial(subject.run, name))
        for name in names
        if actions.is_enabled(name, subject.cards)
    ]


def _of_the_file(subject: CalloutSubject, now: CardStatusLine) -> CalloutContent | None:
    context, spawn = subject.context, subject.context.session.spawn
    if any(card.is_conflicted for card in subject.cards):
        merge = Offer(
            tr("Merge by field"),
            lambda: spawn(git_commands.merge_card(subject.dialog_parent, context.session, subject.file)),
        )
        text = tr(
            "Both sides of a merge changed this card. You are asked only where they changed the same field."
        )
        return CalloutContent(tr("Merge conflict"), text, Tone.BAD, [merge])
    away = context.session.snapshot.put_back
    if card_id := next((card_id for card_id, card in away.cards.items() if card.file == subject.file), None):
        return CalloutContent(
            tr("Git has put this card back"), translate(away.for_card(card_id)), Tone.WARNING
        )
    if now.state == CardState.GONE:
        card = subject.detail and subject.detail.card
        restore = [Offer(tr("Restore it"), lambda: spawn(context.cards.restore(card.id)))] if card else []
        return CalloutContent(
            tr("This card is gone"),
            tr("Its file was deleted, or another branch was checked out."),
            Tone.BAD,
            restore,
        )
    if now.state == CardState.TWIN:
        repair = Offer(tr("Give the copy a new id"), lambda: spawn(context.cards.separate(subject.file)))
        return CalloutContent(now.text, now.detail, Tone.BAD, [repair])
    if now.state == CardState.BROKEN:
        return CalloutContent(
            now.text,
            tr("{detail} It is left as it is; open the file to mend it.", detail=now.detail),
            Tone.BAD,
        )
    return CalloutContent(now.text, now.detail, now.tone) if now.state == CardState.LOST else None


def _explains_the_stop(event: Event) -> bool:
    """A landing that is refused again in the same words changes nothing on the card."""
    return "stopped" in event.changes or event.type in (EventType.NOT_LANDED, EventType.CONFLICT)


def _ways_to_resolve(subject: CalloutSubject) -> list[Offer]:
    work, spawn, [card] = subject.context.work, subject.context.session.spawn, subject.cards
    return [
        Offer(tr("Have the agent resolve it"), lambda: spawn(work.resolve_by_agent(card))),
        Offer(tr("Resolve it myself"), lambda: spawn(work.repair(card, to_resolve=True))),
    ]


def _not_landed(
    subject: CalloutSubject, now: CardStatusLine, detail: CardDetail, review: Review | None
) -> list[Offer]:
    last = next((event for event in reversed(detail.events) if _explains_the_stop(event)), None)
    if last and last.type == EventType.PULL_REQUEST_CLOSED:
        return _actions(subject, "card.view_pull_request", "card.discard")
    if last and last.type == EventType.CONFLICT:
        return _ways_to_resolve(subject)
    # An earlier landing's receipt says nothing of why this one was refused.
    landing = review.landing if review else None
    if landing and landing.failed and last and last.data.get("log") == landing.log:
        return [
            Offer(tr("Show the checks"), partial(subject.run, DrawerTab.CHECKS.action)),
            *_actions(subject, "card.force"),
        ]
    if review and review.drift and review.drift.paths and not review.drift.has_strayed:
        return _actions(subject, "card.checks", "card.dismiss")
    return _actions(subject, "card.dismiss", "card.discard")


def _of_the_work(
    subject: CalloutSubject, now: CardStatusLine, review: Review | None
) -> CalloutContent | None:
    checks = [Offer(tr("Show the checks"), partial(subject.run, DrawerTab.CHECKS.action))]
    if now.state == CardState.WAITING and subject.cards[0].stacked_on:
        return CalloutContent(now.text, now.detail, now.tone)
    if now.state == CardState.REVIEW and review and review.stale:
        return CalloutContent(
            tr("The checks' result is stale"),
            translate(review.stale),
            Tone.WARNING,
            _ways_to_resolve(subject) if review.conflicts_with_base else _actions(subject, "card.checks"),
        )
    if now.state == CardState.FINISHED and now.detail:
        return CalloutContent(now.text, now.detail, now.tone, [*checks, *_actions(subject, "card.checks")])
    if now.state == CardState.REVIEW and now.detail:
        checks = checks if not review or review.receipt else _actions(subject, "card.checks")
        return CalloutContent(now.text, "" if now.tone == Tone.BAD else now.detail, now.tone, checks)
    if review and review.overlaps:
        lines = (f"“{title}”: {file_names(files, 3)}" for title, files in review.overlaps)
        return CalloutContent(tr("Other open cards change the same files"), "\n".join(lines), Tone.WARNING)
    if now.state == CardState.REVIEW and subject.cards[0].proof_kind is ProofKind.NOTHING_BROKE:
        return CalloutContent(now.text, calm_advice(), now.tone, checks)
    return None


def _permission(subject: CalloutSubject, now: CardStatusLine, card_id: str) -> CalloutContent:
    """The words and the id come from the run, so that what is allowed is what was shown."""
    loop = subject.context.loop
    job = loop.job_of(card_id)
    if not (request := job and job.live and job.live.request):
        text = tr("{request}\nIt can be answered on the machine that runs the agent.", request=now.detail)
        return CalloutContent(now.text, text, now.tone)
    offers = [Offer(words, partial(loop.answer, card_id, request.id, one)) for one, words in ANSWERS.items()]
    return CalloutContent(now.text, translate(request.text), now.tone, offers)


def _too_big(subject: CalloutSubject, now: CardStatusLine, detail: CardDetail) -> CalloutContent:
    proposal, lines = split_proposal.pending(detail.card, detail.events), [now.detail]
    if proposal:
        titles = (f"{number}. {shortened(one.title, 100)}" for number, one in enumerate(proposal.cards, 1))
        lines = [proposal.reason or now.detail, *titles]
    keep = partial(
        subject.context.session.do, tr("keeping the card whole"), split_proposals.decline, detail.card.id
    )
    offers = [
        Offer(tr("Review the split…"), partial(subject.run, "card.split")),
        Offer(tr("Keep as one card"), keep),
    ]
    return CalloutContent(now.text, "\n".join(lines), now.tone, offers)


def takes_answer(subject: CalloutSubject, now: CardStatusLine) -> bool:
    """Whether the callout has a field to type in. A proposed split is decided with its buttons."""
    is_split = any(card.block_kind is BlockKind.TOO_BIG for card in subject.cards)
    return now.state == CardState.BLOCKED and not is_split


def for_card(subject: CalloutSubject, now: CardStatusLine, review: Review | None) -> CalloutContent | None:
    if (fault := _of_the_file(subject, now)) or not (detail := subject.detail):
        return fault
    if now.state == CardState.ASKS:
        return _permission(subject, now, detail.card.id)
    if now.state == CardState.BLOCKED and detail.card.block_kind is BlockKind.TOO_BIG:
        return _too_big(subject, now, detail)
    if now.state == CardState.BLOCKED:
        questions = "\n".join(
            f"{number}. {translate(text)}" for number, text in enumerate(detail.card.questions, 1)
        )
        offers = [Offer(tr("Answer"), subject.send_answer)]
        offers += _actions(subject, "card.checks") if now.tone == Tone.BAD else []
        if detail.card.block_kind is BlockKind.EARLY_QUESTION:
            offers.append(Offer(tr("All questions…"), partial(subject.context.actions.run, "loop.questions")))
        return CalloutContent(now.text, questions or now.detail, now.tone, offers)
    if review and review.is_missing and not detail.lease:
        repair = Offer(
            tr("Repair it"),
            lambda: subject.context.session.spawn(subject.context.work.repair(detail.summary)),
        )
        text = tr(
            "Its folder is no longer there. The card's branch and its last snapshot still have the work."
        )
        return CalloutContent(tr("Its worktree is gone"), text, Tone.WARNING, [repair])
    is_ticket_lost = detail.card.ticket_loss and now.state in (CardState.TICKET_LOST, CardState.REVIEW)
    if is_ticket_lost or now.state in (CardState.FORCED, CardState.CANCELLED):
        return CalloutContent(now.text, now.detail, now.tone, _actions(subject, "card.dismiss"))
    if now.state == CardState.UNLANDED:
        return CalloutContent(now.text, now.detail, now.tone, _not_landed(subject, now, detail, review))
    if now.state in (CardState.FAILED, CardState.ALLOWANCE):
        return CalloutContent(
            now.text,
            now.detail,
            now.tone,
            _actions(subject, "card.dismiss", "card.continue", "loop.agent")[:2],
        )
    if now.state == CardState.ELSEWHERE:
        take = Offer(tr("Take it up"), partial(subject.run, "card.to_ai"))
        return CalloutContent(now.text, now.detail, now.tone, [take])
    if now.state == CardState.WAITING and detail.card.ticket_waits_for:
        go_on = Offer(tr("Do not wait"), partial(subject.run, "card.dismiss"))
        return CalloutContent(now.text, waits_for_tickets(detail.card), now.tone, [go_on])
    if now.state == CardState.PULL_REQUEST:
        return CalloutContent(now.text, now.detail, now.tone, _actions(subject, "card.view_pull_request"))
    if now.state == CardState.ON_HOLD:
        return CalloutContent(now.text, now.detail, now.tone, _actions(subject, "card.unhold"))
    if now.state == CardState.REVIEW and awaits_own_review(subject.context.session.snapshot, detail.summary):
        return CalloutContent(now.text, now.detail, now.tone)
    return _of_the_work(subject, now, review)
