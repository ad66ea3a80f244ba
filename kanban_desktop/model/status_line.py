"""The one line in which a card says what is happening to it, or what it waits for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kanban_desktop.model import proof
from kanban_desktop.model.card import Summary, short_id
from kanban_desktop.model.columns import Column
from kanban_desktop.model.lease import DOING
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.text import quoted, shortened

# How a card's `stopped` mark begins when its attempt was not at fault.
OUT_OF_USAGE = Message("Out of usage")
STOPPED_BY_PERSON = Message("Stopped on request.")
NO_VALID_REPORT = Message("It gave no valid report in three tries")
NOT_LANDED = Message("Not landed")


class CardStatusLine(NamedTuple):
    state: str
    text: str = ""
    # quiet, accent, good, warning or bad.
    tone: str = "quiet"
    detail: str = ""


# The states in which only a person can move things on, most pressing first.
NEEDS_A_PERSON = ("broken", "twin", "lost", "blocked", "failed", "forced", "unlanded", "review", "yours")
_DONE = CardStatusLine("done")


def waits_for(unmet: list[Summary]) -> str:
    return "Waits for " + ", ".join(quoted(other.title) for other in unmet) + "."


def _fault(board: Snapshot, card: Summary) -> CardStatusLine | None:
    if card.broken:
        return CardStatusLine("broken", Message("Cannot be read"), "bad", f"{card.file}: {card.broken}")
    if len(board.carriers.get(card.id, ())) > 1:
        files = ", ".join(twin.file for twin in board.twins(card))
        return CardStatusLine(
            "twin",
            Message("Duplicate id"),
            "bad",
            Message("{file} has the same id as {files}.", file=card.file, files=files),
        )
    if card.column and not board.columns.find(card.column):
        detail = Message(
            "Its column {column} does not exist. Move it to one that does.", column=quoted(card.column)
        )
        return CardStatusLine("lost", Message("Unknown column"), "warning", detail)
    return None


def _in_review(card: Summary) -> CardStatusLine:
    if card.proof == proof.NOTHING_BROKE:
        return CardStatusLine("review", card.proof, "quiet")
    match proof.state_of(card.proof):
        case "passed":
            return CardStatusLine("review", f"✓ {card.proof}", "good")
        case "failed":
            return CardStatusLine("review", f"✕ {card.proof}", "bad", card.proof)
        case "unproven":
            return CardStatusLine(
                "review", proof.UNPROVEN, "warning", card.proof.removeprefix(f"{proof.UNPROVEN}: ")
            )
    return CardStatusLine("review", Message("Ready for review"), "good")


def _waiting(board: Snapshot, card: Summary, role: str) -> CardStatusLine:
    # A board may have no Verify column.
    if (role == "verify" and not card.for_ai) or (
        card.proof and card.for_human and not board.columns.with_role("verify")
    ):
        return _in_review(card)
    if card.depends_on and (unmet := board.unmet(card)):
        more = f" +{len(unmet) - 1}" if len(unmet) > 1 else ""
        return CardStatusLine(
            "waiting",
            Message("Waits for {unmet}{more}", unmet=short_id(unmet[0].id), more=more),
            "warning",
            waits_for(unmet),
        )
    if card.finished and proof.is_waiting(card.proof):
        detail = Message(
            "{proof} It is checked again when that branch changes.",
            proof=card.proof.removeprefix(f"{proof.WAITS}: "),
        )
        return CardStatusLine("finished", proof.WAITS, "warning", detail)
    if card.finished and (role == "verify" or not card.proof):
        return CardStatusLine("unchecked", Message("Waits for its checks"))
    if card.finished:
        verify = board.columns.with_role("verify")
        if verify and not verify.has_room(len(board.lane(verify))):
            return CardStatusLine("finished", Message("Waits for room in Verify"), "warning")
        return CardStatusLine("finished", Message("Waits for the loop"))
    if holder := card.held_elsewhere:
        return CardStatusLine(
            "elsewhere",
            Message("With {holder}", holder=shortened(holder, 40)),
            "accent",
            Message("{holder} holds it at its source.", holder=holder),
        )
    if card.has_unread_handoff and role == "ready" and not card.stopped:
        return CardStatusLine(
            "handed", Message("Has a handoff"), "accent", Message("Whoever takes it next goes on from there.")
        )
    if card.for_human:
        return (
            CardStatusLine("idle") if role == "backlog" else CardStatusLine("yours", Message("For a person"))
        )
    if role == "verify":
        return CardStatusLine("queued", Message("Waits for the loop"))
    if not card.defined:
        return CardStatusLine("undefined", Message("Needs definition"))
    if card.stopped:
        return CardStatusLine(
            "stopped",
            Message("Stopped"),
            "quiet",
            Message("{stopped} The next run picks it up.", stopped=card.stopped),
        )
    return (
        CardStatusLine("queued", Message("Waits for the loop"))
        if card.for_ai
        else CardStatusLine("untriaged", Message("Needs triage"))
    )


def standing(board: Snapshot, card: Summary) -> CardStatusLine:
    if fault := _fault(board, card):
        return fault
    if lease := board.leases.get(card.id):
        return CardStatusLine(
            "running",
            DOING.get(lease.stage, shortened(lease.holder, 40)),
            "accent",
            Message("Held by {holder} on {machine}", holder=lease.holder, machine=lease.machine)
            if lease.machine
            else Message("Held by {holder}", holder=lease.holder),
        )
    if card.cancelled:
        return CardStatusLine("cancelled", Message("Cancelled"), "quiet", card.cancelled)
    role = (column := board.columns.showing(card.column)).acts_as
    if role == "custom" and board.columns.is_at_rest(column):
        return CardStatusLine("idle")
    if card.stopped.startswith(NOT_LANDED):
        return CardStatusLine("unlanded", NOT_LANDED, "bad", card.stopped.removeprefix(f"{NOT_LANDED}: "))
    if role == "done" and card.lands_on and not card.stopped:
        detail = Message(
            "Its work is not on {lands_on}, so the cards that wait for it still wait.", lands_on=card.lands_on
        )
        return CardStatusLine("unlanded", NOT_LANDED, "warning", detail)
    if role == "done" and card.forced:
        detail = Message(
            "{forced} put it in Done without the app's checks or a person's review.", forced=card.forced
        )
        return CardStatusLine("forced", Message("Forced to Done"), "warning", detail)
    if role == "done":
        return (
            CardStatusLine("failed", Message("Not confirmed"), "bad", card.stopped) if card.stopped else _DONE
        )
    if card.blocked.startswith(proof.FAILED) and card.proof:
        return CardStatusLine("blocked", f"✕ {card.proof}", "bad", card.blocked)
    if card.blocked:
        return CardStatusLine("blocked", Message("Needs your answer"), "warning", card.blocked)
    if card.stopped.startswith(OUT_OF_USAGE):
        return CardStatusLine("allowance", OUT_OF_USAGE, "warning", card.stopped)
    if card.stopped and card.stopped != STOPPED_BY_PERSON:
        return CardStatusLine("failed", Message("Attempt failed"), "bad", card.stopped)
    return _waiting(board, card, role)


def may_need_you(board: Snapshot, column: Column, lane: Sequence[Summary]) -> Sequence[Summary]:
    """A quick sieve: most of a large board rests, and this runs at every change."""
    name = column.id
    if column.acts_as == "verify":
        return lane
    twinned = board.twinned
    is_busy = column.acts_as not in ("backlog", "done")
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
        or (twinned and card.file in twinned)
    ]


def most_pressing(found: Iterable[tuple[Summary, CardStatusLine]]) -> list[tuple[Summary, CardStatusLine]]:
    """Of these, the ones that need a person."""
    waiting = [pair for pair in found if pair[1].state in NEEDS_A_PERSON]
    return sorted(waiting, key=lambda pair: NEEDS_A_PERSON.index(pair[1].state))


def needs_you(board: Snapshot) -> list[tuple[Summary, CardStatusLine]]:
    cards = (card for column in board.columns for card in may_need_you(board, column, board.lane(column)))
    return most_pressing((card, standing(board, card)) for card in cards)
