"""The kinds of marks that were stored without one: by an earlier release, or by hand.

This is the only code that reads a sentence to learn what it means.
"""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any

from kanban_desktop.model.card import KIND_OF_MARK, Card
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.vocabulary import ActorKind, BlockKind, ProofKind, StopKind

# These are spelled out, since old files keep their wording when the app's changes.
_STOP_OPENINGS = {
    "Not landed": StopKind.NOT_LANDED,
    "Out of usage": StopKind.OUT_OF_USAGE,
    "It gave no valid report in three tries": StopKind.NO_VALID_REPORT,
    "Reached the budget of ": StopKind.BUDGET,
    "Its file was edited to put it in ": StopKind.UNCONFIRMED,
    "The app ended while the agent was working": StopKind.CUT_OFF,
}
_CHECK_ADVICE = "Say how the agent should go on, or mend it yourself and run the checks again."


def block_kind(text: str, blocked_by: str = "") -> BlockKind:
    """`blocked_by` is the kind of actor that wrote it, where the journal tells."""
    if text == "Is this definition right? Answer, or edit the card, to let the loop go on.":
        return BlockKind.DEFINITION_REVIEW
    if text.startswith("It gave no valid report in three tries"):
        return BlockKind.NO_VALID_REPORT
    # An agent's question may begin with the same words. In doubt it is a question, which no check can lift.
    is_apps = blocked_by == ActorKind.LOOP if blocked_by else text.endswith(_CHECK_ADVICE)
    return BlockKind.CHECK_FAILED if is_apps and text.startswith("Check failed") else BlockKind.QUESTION


def stop_kind(text: str, event_type: str = "") -> StopKind:
    """`event_type` is of the event that set it, where the journal tells."""
    kind = _stop_kind_by_opening(text)
    # A failure's text is the agent's own error, which may begin with any words.
    if event_type == EventType.FAILED and kind in (StopKind.NOT_LANDED, StopKind.OUT_OF_USAGE):
        return StopKind.FAILED
    return kind


def _stop_kind_by_opening(text: str) -> StopKind:
    if text == "Stopped on request.":
        return StopKind.REQUESTED
    return next((kind for start, kind in _STOP_OPENINGS.items() if text.startswith(start)), StopKind.FAILED)


def proof_kind(text: str) -> ProofKind:
    if text.startswith("Check failed"):
        return ProofKind.FAILED
    if text.startswith("Waits for its base"):
        return ProofKind.WAITS_FOR_BASE
    if text == "Nothing broke; no test shows the change":
        return ProofKind.NOTHING_BROKE
    return ProofKind.PASSED if text[:1].isdigit() and text.endswith(" passed") else ProofKind.UNPROVEN


def _kind_in(mark: str, text: str, event_type: str, actor_kind: str) -> StrEnum | None:
    if not text:
        return None
    if mark == "blocked":
        return block_kind(text, actor_kind if event_type == EventType.BLOCKED else "")
    return stop_kind(text, event_type) if mark == "stopped" else proof_kind(text)


def with_kinds(values: Mapping[str, Any], event_type: str = "", actor_kind: str = "") -> dict[str, Any]:
    """Some fields of a card, with a kind beside each mark among them."""
    completed = dict(values)
    for mark, kind in KIND_OF_MARK.items():
        if mark in values and not (values[mark] and values.get(kind)):
            completed[kind] = _kind_in(mark, values[mark], event_type, actor_kind)
    return completed


def as_meant(written: Card, known: Card | None) -> Card:
    """A card from its file, with a kind for each mark. `known` is the card as its journal has it."""
    values: dict[str, Any] = {}
    for mark, kind in KIND_OF_MARK.items():
        text, written_kind = getattr(written, mark), getattr(written, kind)
        if not text and not written_kind:
            continue
        if known and text == getattr(known, mark):
            # The journal's text is a Message where the app wrote it.
            values |= {mark: getattr(known, mark), kind: getattr(known, kind)}
        elif known and written_kind == getattr(known, kind):
            # The text was edited, and the kind was left over from the earlier one.
            values[mark] = text
        else:
            values |= {mark: text, kind: written_kind}
    return replace(written, **with_kinds(values)) if values else written
