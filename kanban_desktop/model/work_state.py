"""Where a card's work stands: its block, stop and proof, and whether it is finished.

Only the transitions here set those fields. Logic reads a mark's kind; its text is for showing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kanban_desktop.model.by_value import ByValue
from kanban_desktop.model.card import Card, ListedFields, Summary
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.text import counted, one_line, shortened
from kanban_desktop.model.vocabulary import BlockKind, ProofKind, Role, Stage, StopKind

# Marks live in the card's header, which is small. Activity has the whole text.
MARK_LENGTH = 1000

CHECK_FAILED, NOT_PROVEN = Message("Check failed"), Message("Not proven")
WAITS_FOR_BASE = Message("Waits for its base")
OUT_OF_USAGE = Message("Out of usage")
STOPPED_BY_PERSON = Message("Stopped on request.")
NO_VALID_REPORT = Message("It gave no valid report in three tries")
NOT_LANDED = Message("Not landed")
REVIEW_QUESTION = Message("Is this definition right? Answer, or edit the card, to let the loop go on.")

# Nothing went wrong with the attempt, so the card needs nobody: the next run picks it up.
HARMLESS_STOPS = (StopKind.REQUESTED, StopKind.SHUTDOWN, StopKind.LEASE_LOST, StopKind.WITHDRAWN)


def _under(heading: str, text: str, limit: int) -> str:
    return Message("{heading}: {text}", heading=heading, text=shortened(text, limit - len(f"{heading}: ")))


def _without(heading: str, text: str) -> str:
    if isinstance(text, Message) and text.values.get("heading") == heading:
        return text.values.get("text", text)
    plain = text.removeprefix(f"{heading}: ")
    return text if plain == text else plain


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Block(ByValue):
    """The card waits for a person, and the loop leaves it alone."""

    kind: BlockKind
    text: str
    # If it asks several things: all of them, beginning with `text`.
    questions: tuple[str, ...] = ()

    @classmethod
    def of(cls, card: Card) -> "Block | None":
        if not card.blocked:
            return None
        return cls(card.block_kind or BlockKind.QUESTION, card.blocked, card.questions)

    @classmethod
    def asking(cls, questions: Sequence[str]) -> "Block":
        asked = tuple(shortened(question, MARK_LENGTH) for question in questions)
        return cls(BlockKind.QUESTION, asked[0], asked if len(asked) > 1 else ())

    @property
    def asked(self) -> tuple[str, ...]:
        return self.questions or (self.text,)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Stop(ByValue):
    """The last attempt, or the landing, ended early. Unlike a block, it does not keep the next run away."""

    kind: StopKind
    text: str

    @classmethod
    def of(cls, card: ListedFields) -> "Stop | None":
        return cls(card.stop_kind or StopKind.FAILED, card.stopped) if card.stopped else None

    @classmethod
    def not_landed(cls, reason: str) -> "Stop":
        return cls(StopKind.NOT_LANDED, _under(NOT_LANDED, reason, MARK_LENGTH))

    @property
    def reason(self) -> str:
        """For a place that shows "Not landed" itself."""
        return _without(NOT_LANDED, self.text) if self.kind is StopKind.NOT_LANDED else self.text


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Proof(ByValue):
    """What the app's checks showed."""

    kind: ProofKind
    text: str

    @classmethod
    def of(cls, card: ListedFields) -> "Proof | None":
        return cls(card.proof_kind or ProofKind.UNPROVEN, card.proof) if card.proof else None

    @classmethod
    def passed(cls, count: int) -> "Proof":
        return cls(ProofKind.PASSED, Message("{checks} passed", checks=counted(count, "check", "checks")))

    @classmethod
    def failed(cls, checks: Sequence[str]) -> "Proof":
        return cls(ProofKind.FAILED, _under(CHECK_FAILED, ", ".join(checks), 200))

    @classmethod
    def unproven(cls, doubts: Sequence[str]) -> "Proof":
        return cls(ProofKind.UNPROVEN, _under(NOT_PROVEN, joined(" ", map(one_line, doubts)), 600))

    @classmethod
    def waiting(cls, checks: Sequence[str], base: str) -> "Proof":
        reason = Message(
            "{checks} fails on {base} too.", checks=", ".join(checks), base=base or Message("the base")
        )
        return cls(ProofKind.WAITS_FOR_BASE, _under(WAITS_FOR_BASE, reason, 300))

    @property
    def reason(self) -> str:
        """For a place that shows "Not proven" or "Waits for its base" itself."""
        return _without(WAITS_FOR_BASE if self.kind is ProofKind.WAITS_FOR_BASE else NOT_PROVEN, self.text)

    def outdated(self) -> "Proof":
        return STALE if self.kind is ProofKind.PASSED else self


STALE = Proof.unproven([Message("The card or its code has changed since the checks ran.")])
NOTHING_BROKE = Proof(ProofKind.NOTHING_BROKE, Message("Nothing broke; no test shows the change"))


# One mark at a time. None takes it off.


def with_block(card: Card, block: Block | None) -> Card:
    if not block or not (text := shortened(block.text, MARK_LENGTH)):
        return replace(card, blocked="", block_kind=None, questions=())
    return replace(card, blocked=text, block_kind=block.kind, questions=block.questions)


def with_stop(card: Card, stop: Stop | None) -> Card:
    if not stop or not (text := shortened(stop.text, MARK_LENGTH)):
        return replace(card, stopped="", stop_kind=None)
    return replace(card, stopped=text, stop_kind=stop.kind)


def with_proof(card: Card, proof: Proof | None) -> Card:
    if not proof:
        return replace(card, proof="", proof_kind=None)
    return replace(card, proof=proof.text, proof_kind=proof.kind)


def finish(card: Card) -> Card:
    """The agent has done this column's stage. What is left is the app's: checks, and moving it on."""
    return replace(card, finished=True)


def unfinish(card: Card) -> Card:
    """The card needs an agent or a person again."""
    return replace(card, finished=False)


def outdate_proof(card: Card) -> Card:
    proof = Proof.of(card)
    return with_proof(card, proof.outdated()) if proof else card


def doubt_proof(card: Card, doubt: str) -> Card:
    """A failure says more than a doubt, and stays."""
    proof, doubts = Proof.of(card), [shortened(doubt, 300)]
    if proof and proof.kind is ProofKind.FAILED:
        return card
    if proof and proof.kind is ProofKind.UNPROVEN:
        doubts.append(proof.reason)
    return with_proof(card, Proof.unproven(doubts))


# What happens to a card.


def start_stage(card: Card, stage: str) -> Card:
    """Only a retry is dispatched on a blocked card, and it takes on the question."""
    card = with_stop(with_block(card, None), None)
    return with_proof(card, None) if stage == Stage.IMPLEMENTATION else card


def claim(card: Card) -> Card:
    return with_proof(_reset_attempt(card), None)


def check_again(card: Card, proof: Proof) -> Card:
    """A person who has mended a failed check needs no answer. Any other block stays."""
    card = with_proof(card, proof)
    if card.block_kind is BlockKind.CHECK_FAILED and proof.kind is not ProofKind.FAILED:
        return finish(with_block(card, None))
    return card


def fail_verification(card: Card) -> Card:
    return unfinish(with_proof(card, None))


def send_back(card: Card) -> Card:
    return with_block(_reset_attempt(card), None)


def drop_work(card: Card) -> Card:
    return with_proof(send_back(card), None)


def enter_column(card: Card, role: Role) -> Card:
    card = _reset_attempt(card)
    return with_block(card, None) if role == Role.DONE else card


def reassign(card: Card) -> Card:
    return _reset_attempt(card)


def _reset_attempt(card: Card) -> Card:
    """`stopped` and `finished` speak of one attempt, by one assignee, in one column."""
    return unfinish(with_stop(card, None))


def reword(card: Card, *, keep_block: bool = False) -> Card:
    """The card asks for something else now, which also counts as an answer."""
    card = outdate_proof(unfinish(card))
    return card if keep_block else with_block(card, None)


def edit(old: Card, new: Card) -> Card:
    """`new` without the marks that an edit through the app has made untrue."""
    if new.brief != old.brief:
        new = reword(new)
    if new.depends_on != old.depends_on:
        new = outdate_proof(new)
    return reassign(new) if new.assignee != old.assignee else new


def edit_outside(old: Card, new: Card) -> Card:
    """As `edit`, for a file that was changed by hand. A mark which that change set itself stays."""
    card = new
    if new.brief != old.brief:
        card = reword(card, keep_block=new.blocked != old.blocked)
    if new.depends_on != old.depends_on and new.proof == old.proof:
        card = outdate_proof(card)
    if new.column != old.column or new.assignee != old.assignee:
        card = _reset_attempt(card) if new.stopped == old.stopped else unfinish(card)
    return finish(card) if new.finished and not old.finished else card


def move_outside(old: Card, new: Card, role: Role) -> Card:
    """`new`, in a column of that role, without the marks that the same move through the app would end."""
    if role == Role.DONE:
        return with_block(new, None) if new.blocked == old.blocked else new
    cancelled = "" if new.cancelled == old.cancelled else new.cancelled
    return replace(new, cancelled=cancelled, forced="" if new.forced == old.forced else new.forced)


# For a preview of a run, which takes summaries through its steps and writes nothing.


def assume_review_asked(card: Summary) -> Summary:
    return card._replace(blocked=REVIEW_QUESTION, block_kind=BlockKind.DEFINITION_REVIEW)


def assume_finished(card: Summary, *, is_finished: bool) -> Summary:
    return card._replace(finished=is_finished)


def assume_checked(card: Summary) -> Summary:
    return card._replace(proof=NOT_PROVEN, proof_kind=ProofKind.UNPROVEN)
