"""Events in plain words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from kanban_desktop.model import criteria
from kanban_desktop.model.activity import unstamped
from kanban_desktop.model.card import FIELDS, short_id
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.event_types import EventType, Trait, traits_of
from kanban_desktop.model.events import APP, Actor, Event
from kanban_desktop.model.field_values import decode
from kanban_desktop.model.message import Message, joined
from kanban_desktop.model.questions import AnsweredQuestion
from kanban_desktop.model.reducer import with_kinds
from kanban_desktop.model.spending import Spending
from kanban_desktop.model.text import counted, quoted, some
from kanban_desktop.model.vocabulary import (
    ActorKind,
    AssigneeKind,
    BlockKind,
    ProofState,
    Stage,
    Tone,
    VerifierVerdict,
)

FIELD_WORDS: dict[str, str] = {
    **{name: spec.label for name, spec in FIELDS.items() if spec.label},
    "title": Message("title"),
    "description": Message("description"),
    "column": Message("column"),
    "position": Message("position"),
    "assignee": Message("assignee"),
    "priority": Message("priority"),
    "labels": Message("labels"),
    "parent": Message("parent"),
    "on_hold": Message("hold"),
    "ticket_waits_for": Message("blocking tickets"),
    "progress": Message("progress"),
    "attachments": Message("attachments"),
    "depends_on": Message("dependencies"),
    "estimate_ms": Message("estimate"),
    "models": Message("preferred model"),
    "thinking": Message("thinking level"),
    "criteria": Message("acceptance criteria"),
    "activity": Message("Activity"),
    "blocked": Message("block"),
    "stopped": Message("state"),
    "finished": Message("state"),
    "lands_on": Message("base branch"),
    "proof": Message("checks' result"),
}
STAGE_WORDS: dict[str, str] = {
    Stage.DEFINITION: Message("definition"),
    Stage.TRIAGE: Message("triage"),
    Stage.IMPLEMENTATION: Message("implementation"),
    Stage.VERIFICATION: Message("verification"),
    Stage.CHECKS: Message("checks"),
}
_VERDICT_WORDS: dict[str, str] = {
    VerifierVerdict.PASS: Message("pass"),
    VerifierVerdict.FAIL: Message("fail"),
    VerifierVerdict.HUMAN: Message("human"),
}
_TONE_OF_PROOF: dict[str, Tone] = {
    ProofState.PASSED: Tone.GOOD,
    ProofState.FAILED: Tone.BAD,
    ProofState.UNPROVEN: Tone.WARNING,
}
_NAMELESS: dict[str, str] = {
    ActorKind.OUTSIDE: Message("Someone outside the app"),
    ActorKind.LOOP: Message("Loop"),
}


class EventLine(NamedTuple):
    who: str
    what: str
    tone: Tone
    detail: str
    # The app wrote `detail` before it stored templates, so only matching its sentences can translate it.
    is_old_app_text: bool = False


def who(actor: Actor, reader: Actor | None = None) -> str:
    if actor.kind == ActorKind.PERSON and reader and actor.name == reader.name:
        return Message("You")
    if actor.kind == ActorKind.LOOP and actor.name == APP:
        return APP
    return actor.name or _NAMELESS.get(actor.kind, Message("Someone"))


def _criteria(old: str, new: str) -> Iterator[str]:
    before, after = dict(criteria.listed(old)), dict(criteria.listed(new))
    phrases: list[str] = [
        Message("ticked {text}", text=quoted(text)) if done else Message("unticked {text}", text=quoted(text))
        for text, done in after.items()
        if before.get(text, done) != done
    ]
    added, removed = after.keys() - before.keys(), before.keys() - after.keys()
    if added and not removed:
        phrases.append(Message("added {criteria}", criteria=counted(len(added), "criterion", "criteria")))
    elif removed and not added:
        phrases.append(Message("removed {criteria}", criteria=counted(len(removed), "criterion", "criteria")))
    elif added or not phrases:
        phrases.append(Message("changed the acceptance criteria"))
    yield from phrases


def _attachments(old: Any, new: Any) -> Iterator[str]:
    before, after = decode("attachments", old), decode("attachments", new)
    if added := [quoted(one.name) for one in after if one not in before]:
        yield Message("attached {names}", names=some(added))
    if removed := [quoted(one.name) for one in before if one not in after]:
        yield Message("removed the attachment {names}", names=some(removed))


def _phrases(name: str, old: Any, new: Any, columns: Columns) -> Iterator[str]:
    def title(column: str) -> str:
        found = columns.find(column)
        return found.title if found else Message("a column that is gone")

    match name:
        case "column":
            yield Message("moved it from {old} to {new}", old=title(old), new=title(new))
        case "title":
            yield Message("renamed it to {new}", new=quoted(new))
        case "assignee":
            assignee = decode(name, new)
            to = assignee and (
                assignee.name or ("AI" if assignee.kind == AssigneeKind.AI else Message("a person"))
            )
            yield Message("assigned it to {to}", to=to) if to else Message("unassigned it")
        case "priority":
            yield Message("set the priority to P{new}", new=new)
        case "progress" if new >= 0:
            yield Message("put its progress at {new}%", new=new)
        case "labels":
            yield (
                Message("set the labels to {new}", new=", ".join(new))
                if new
                else Message("removed the labels")
            )
        case "depends_on":
            yield (
                Message("made it wait for {new}", new=", ".join(map(short_id, new)))
                if new
                else Message("removed its dependencies")
            )
        case "description":
            yield Message("changed the description") if old else Message("wrote the description")
        case "criteria":
            yield from _criteria(old, new)
        case "attachments":
            # A journal's old value is not checked when it is read.
            with suppress(TypeError, ValueError):
                yield from _attachments(old, new)
        case "blocked":
            yield Message("marked it blocked") if new else Message("took the blocked mark off")
        case "cancelled":
            yield Message("marked it cancelled") if new else Message("took the cancelled mark off")
        case "on_hold":
            yield Message("put it on hold") if new else Message("took it off hold")
        case "parent" | "estimate_ms" | "models" | "thinking" | "activity":
            yield Message("changed the {field_words}", field_words=FIELD_WORDS.get(name, name))
        case _ if name in FIELDS and FIELDS[name].label:
            yield Message("changed the {field_words}", field_words=FIELD_WORDS[name])


def _sentence(phrases: Sequence[str]) -> str:
    return joined(Message(" and "), [joined(Message(", "), phrases[:-1]), *phrases[-1:]])


def _wording(event: Event) -> str:
    """Empty for a type that its changes alone describe."""
    stage, verdict, commit = (str(event.data.get(key, "")) for key in ("stage", "verdict", "commit"))
    values = {
        "stage": STAGE_WORDS.get(stage, stage),
        "verdict": _VERDICT_WORDS.get(verdict, verdict),
        "short": commit[:7],
        "spent": Spending.from_json(event.data).in_words() if event.type == EventType.SPENT else "",
    }
    wording = traits_of(event.type).wording
    return wording.format(**{name: value for name, value in values.items() if f"{{{name}}}" in wording})


def _has_app_text(event: Event) -> bool:
    if event.type == EventType.BLOCKED:
        values = with_kinds({name: new for name, (_, new) in event.changes.items()}, event)
        return values.get("block_kind") in (BlockKind.DEFINITION_REVIEW, BlockKind.NO_VALID_REPORT)
    return Trait.APP_TEXT in traits_of(event.type).flags


def describe_event(event: Event, columns: Columns, reader: Actor | None = None) -> EventLine:
    """The app's words in the line are Messages."""
    wording = _wording(event)
    phrases = [wording] if wording else []
    for name, (old, new) in event.changes.items():
        if not (name in ("blocked", "cancelled", "models", "pull_request") and wording):
            phrases += _phrases(name, old, new, columns)
    detail = str(event.data.get("text", ""))
    is_old_app_text = bool(detail) and event.predates_messages and _has_app_text(event)
    if event.type == EventType.QUESTIONED:
        detail = AnsweredQuestion.of(event).as_text()
    elif event.type == EventType.PROGRESS:
        phrases = phrases or [Message("reported progress")]
    # The loop's entries only repeat what its event says.
    elif not wording and event.appended and not (phrases and event.actor.kind == ActorKind.LOOP):
        phrases.append(Message("added to Activity"))
        detail = detail or unstamped(event.appended)
    if not wording and event.retracted:
        phrases.append(Message("took back an Activity entry"))
    if not phrases:
        phrases = [Message("reordered it") if "position" in event.changes else Message("updated the card")]
    what = _sentence(phrases)
    if "undoes" in event.data and event.data.get("redo"):
        what = Message("redid a change: {change}", change=what)
    elif "undoes" in event.data:
        what = Message("undid a change: {change}", change=what)
    if holder := event.data.get("overrode"):
        what = Message("{change}, overriding {holder}", change=what, holder=holder)
    tone = _TONE_OF_PROOF.get(str(event.data.get("proof")), traits_of(event.type).tone)
    tone = Tone.QUIET if event.data.get("calm") else tone
    return EventLine(who(event.actor, reader), what, tone, detail, is_old_app_text)
