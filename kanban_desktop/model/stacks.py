"""Cards that start from their prerequisites' work while that waits for review. Pure."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from kanban_desktop.model.card import Card, Summary, spellings
from kanban_desktop.model.message import Message
from kanban_desktop.model.recorded_work import Layer, layers_of
from kanban_desktop.model.snapshot import Snapshot, has_own_work, is_met
from kanban_desktop.model.text import quoted
from kanban_desktop.model.vocabulary import ProofKind, Role

C = TypeVar("C", Summary, Card)


def in_order(cards: Iterable[C], needed_by: Callable[[C], Iterable[C]]) -> list[C]:
    """With all that they need, each after its prerequisites. A circle in hand-edited files is cut."""
    ordered: dict[str, C] = {}
    seen, ahead = set[str](), [(card, False) for card in reversed(list(cards))]
    while ahead:
        card, has_prerequisites_listed = ahead.pop()
        if has_prerequisites_listed:
            ordered[card.id] = card
        elif card.id not in seen:
            seen.add(card.id)
            ahead.append((card, True))
            ahead += [(one, False) for one in reversed(list(needed_by(card)))]
    return list(ordered.values())


def prerequisites_first(cards: Sequence[C]) -> list[C]:
    """Only these, and otherwise in the order given."""
    by_id = {card.id: card for card in cards}

    def among_them(card: C) -> list[C]:
        return [by_id[one] for name in card.depends_on for one in spellings(name) if one in by_id]

    return in_order(cards, among_them)


def _needed_work(board: Snapshot, card: Summary) -> list[Summary]:
    """The cards that it waits for. A parent has no work of its own, so its open children stand for it."""
    found, seen, ahead = list[Summary](), set[str](), board.unmet(card)[::-1]
    while ahead:
        if (one := ahead.pop()).id in seen:
            continue
        seen.add(one.id)
        if board.is_built_by_children(one) and not has_own_work(one):
            ahead += [child for child in reversed(board.children(one)) if not is_met(child, board.columns)]
        else:
            found.append(one)
    return found


def below(board: Snapshot, card: Summary) -> list[Summary]:
    """All that it waits for, through other cards too, in the order in which they land."""
    return in_order([card], partial(_needed_work, board))[:-1]


def is_with_reviewer(board: Snapshot, card: Summary) -> bool:
    if board.column_of(card).acts_as == Role.VERIFY:
        return not card.for_ai
    # A board may have no Verify column.
    return bool(card.proof and card.for_human and not board.columns.with_role(Role.VERIFY))


def has_work_in_review(board: Snapshot, card: Summary) -> bool:
    return bool(card.lands_on and not card.cancelled and not card.broken and is_with_reviewer(board, card))


def wanted_layers(board: Snapshot, card: Summary) -> list[Layer]:
    return [Layer(one.id, one.commit) for one in below(board, card)]


def why_outdated(board: Snapshot, card: Summary) -> str:
    """Empty while the work under it is that of its prerequisites, landed or not."""
    if not (layers := layers_of(card)):
        return ""
    wanted = {Layer(one.id, one.commit): one for one in below(board, card)}
    for layer in (layer for layer in layers if layer not in wanted):
        if not (other := board.card(layer.card)):
            return Message("It builds on a card that was deleted.")
        title = quoted(other.title)
        if other.cancelled or not other.commit:
            return Message("It builds on {title}, whose work was dropped.", title=title)
        if other.commit != layer.commit:
            return Message("It builds on {title}, which has changed since.", title=title)
        if not is_met(other, board.columns):
            return Message("It builds on {title}, which it no longer waits for.", title=title)
    added = (one for layer, one in wanted.items() if layer not in layers)
    return next((Message("It lacks the work of {title}.", title=quoted(one.title)) for one in added), "")


def _can_be_built_on(board: Snapshot, card: Summary) -> bool:
    has_failed = card.proof_kind in (ProofKind.FAILED, ProofKind.WAITS_FOR_BASE) or card.stopped
    is_here = card.machine in ("", board.machine) and card.commit
    is_settled = card.id not in board.leases and not card.blocked
    return bool(has_work_in_review(board, card) and is_here and is_settled and not has_failed)


def obstacles(board: Snapshot, card: Summary) -> list[Summary]:
    """The prerequisites that it cannot start from just now."""
    if nearest := [one for one in _needed_work(board, card) if not _can_be_built_on(board, one)]:
        return nearest
    return [one for one in below(board, card) if not _can_be_built_on(board, one) or why_outdated(board, one)]


def waited_for(board: Snapshot, card: Summary, *, may_stack: bool = False) -> list[Summary]:
    """What keeps an agent from working on it. A card that is stacked stays so, whatever the setting says."""
    if not card.depends_on:
        return []
    return obstacles(board, card) if may_stack or card.stacked_on else board.unmet(card)


def can_catch_up(board: Snapshot, card: Summary) -> bool:
    """Whether it waits in review on work that has changed, and that work is settled again."""
    is_waiting = card.stacked_on and has_work_in_review(board, card) and card.id not in board.leases
    if not is_waiting or board.hold_on(card) or board.column_of(card).on_hold:
        return False
    is_here = card.machine in ("", board.machine)
    return bool(is_here and why_outdated(board, card) and not obstacles(board, card))


def are_of_one_stack(one: Summary, other: Summary) -> bool:
    """Whether either has the other's work under its own."""
    return any(
        layer.card == lower.id for upper, lower in ((one, other), (other, one)) for layer in layers_of(upper)
    )


def assume_built(board: Snapshot, card: Summary) -> Summary:
    """For a preview of a run, which writes nothing."""
    layers = tuple(layer.as_text() for layer in wanted_layers(board, card))
    return card._replace(lands_on=card.lands_on or "base", commit=f"{card.commit}+", stacked_on=layers)
