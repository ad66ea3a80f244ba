"""agent-kanban's journal as events of ours. The same lines always give the same cards and event ids."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from kanban_desktop.model import activity, work_state
from kanban_desktop.model.card import DEFAULT_PRIORITY, PRIORITIES, Card, is_id
from kanban_desktop.model.columns import Columns
from kanban_desktop.model.event_text import who
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.events import BOARD, OUTSIDE, Actor, Event, id_from
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.reducer import apply, changes_between, whole
from kanban_desktop.model.text import block, one_line, shortened
from kanban_desktop.model.vocabulary import ActorKind, Status
from kanban_desktop.model.work_state import MARK_LENGTH, Block

Json = Mapping[str, Any]
# their type -> (ours, the status that it leads to, the heading in Activity).
_MOVES: dict[str, tuple[EventType, str, str]] = {
    "task_claimed": (EventType.CLAIMED, Status.DOING, "Claimed"),
    "task_ready": (EventType.MOVED, Status.TODO, "Made ready"),
    "task_review": (EventType.REVIEW, Status.REVIEW, "Review asked for"),
    "task_blocked": (EventType.BLOCKED, Status.TODO, "Blocked"),
    "task_unblocked": (EventType.UNBLOCKED, Status.TODO, "Unblocked"),
    "task_released": (EventType.RELEASED, Status.TODO, "Released"),
    "task_reclaimed": (EventType.RECLAIMED, Status.TODO, "Taken back"),
    "task_done": (EventType.DONE, Status.DONE, "Finished"),
    "task_cancelled": (EventType.CANCELLED, Status.DONE, "Cancelled"),
    "task_reopened": (EventType.REOPENED, Status.TODO, "Reopened"),
}
# They change no card.
_AUDIT = ("session_", "token_", "project_", "board_", "snapshot_", "protocol_", "plan_superseded")


def is_line(values: Any) -> bool:
    numbers = isinstance(values, dict) and type(values.get("seq")) is type(values.get("ts")) is int
    return numbers and isinstance(values.get("type"), str) and 0 <= values["ts"] < 10**13


def _text(value: Any) -> str:
    return block(value) if isinstance(value, str) else ""


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(filter(None, (one_line(_text(one)) for one in values))) if isinstance(values, list) else ()


def _checklist(items: list[Any]) -> str:
    pairs = (
        (one_line(_text(one["text"])), one.get("done")) if isinstance(one, dict) else (one_line(one), False)
        for one in items
    )
    return "\n".join(f"- [{'x' if done else ' '}] {text}" for text, done in pairs if text)


class Translation:
    def __init__(self, columns: Columns, *, keep_project: bool) -> None:
        self._columns, self._keep_project = columns, keep_project
        self.events: list[Event] = []
        self.unknown_types: set[str] = set()
        # Lines of a shape that cannot be read, or about a task whose creation is not there.
        self.skipped = 0
        self._names: dict[str, str] = {}
        self._ids: dict[tuple[str, str], str] = {}
        self._cards: dict[str, Card] = {}
        self._last_at: dict[str, int] = {}
        # Their handoffs' and plans' ids -> (card, event) of ours.
        self._made: dict[tuple[str, str], tuple[str, str]] = {}
        self._attached: set[tuple[str, str]] = set()
        self._line: Json = {}

    def take(self, lines: Iterable[Json]) -> None:
        distinct = {(line["seq"], line["ts"], line["type"]): line for line in lines}
        for _, self._line in sorted(distinct.items()):
            try:
                self._translate(self._line["type"], self._line.get("data") or {})
            except (KeyError, TypeError, ValueError, AttributeError):
                self.skipped += 1

    def _key(self, name: Any) -> tuple[str, str]:
        return str(self._line.get("project_key")), str(name)

    @property
    def _actor(self) -> Actor:
        session = one_line(_text(self._line.get("session_id")))
        return (
            OUTSIDE
            if session in ("", "system")
            else Actor(ActorKind.AGENT, self._names.get(session, session), session)
        )

    def _emit(self, card_id: str, kind: str, **content: Any) -> Event:
        line = self._line
        at = self._last_at[card_id] = max(line["ts"], self._last_at.get(card_id, 0))
        event_id = id_from(card_id, line["seq"], line["ts"], line["type"], kind)
        self.events.append(event := Event(card_id, kind, at, self._actor, id=event_id, **content))
        if card := apply(self._cards.pop(card_id, None), event):
            self._cards[card_id] = card
        return event

    def _record(self, kind: str, new: Card, heading: str = "", words: str = "", /, **data: Any) -> Event:
        old = self._cards[new.id]
        entry = (
            activity.entry(self._line["ts"], f"{heading} by {who(self._actor)}", words).markdown
            if heading
            else ""
        )
        appended = f"\n\n{entry}" if entry and old.activity else entry
        data = data | ({"text": words} if words and "handoff" not in data else {})
        return self._emit(new.id, kind, changes=changes_between(old, new), appended=appended, data=data)

    def _column(self, status: str) -> str:
        return (self._columns.find(status) or self._columns.all[0]).id

    def _with(self, card: Card, fields: Json) -> Card:
        project = (one_line(_text(self._line.get("project_key"))),) if self._keep_project else ()
        shapes: dict[str, tuple[str, Any]] = {
            "title": ("title", lambda text: one_line(_text(text)) or "Untitled"),
            "body": ("description", _text),
            "priority": ("priority", lambda n: int(n) if n in range(len(PRIORITIES)) else DEFAULT_PRIORITY),
            "labels": ("labels", lambda labels: tuple(dict.fromkeys(filter(None, _texts(labels) + project)))),
            "checklist": ("criteria", lambda items: card.criteria if items is None else _checklist(items)),
            "parent_id": ("parent", lambda name: self._ids.get(self._key(name), "")),
            "estimate_ms": ("estimate_ms", lambda ms: min(max(int(ms or 0), 0), 10**14)),
        }
        return replace(
            card, **{name: shape(fields[key]) for key, (name, shape) in shapes.items() if key in fields}
        )

    def _create(self, data: Json) -> None:
        task, at = self._line["task_id"], self._line["ts"]
        # Every board of theirs has a T-0001.
        if not is_id(card_id := f"card-{id_from(self._line.get('project_key'), task, at)[:4]}-{task}"):
            raise ValueError(task)
        column = self._column("backlog" if data.get("status") == "backlog" else "todo")
        card = Card(card_id, "Untitled", column, 1000.0 * self._line["seq"], created_at=at, updated_at=at)
        card = self._with(card, {"labels": [], **data})
        self._ids[self._key(task)] = card_id
        self._emit(card_id, EventType.CREATED, data={"card": whole(card)})

    def _move(self, card: Card, kind: str, data: Json) -> None:
        ours, status, heading = _MOVES[kind]
        # A forced claim follows the first; the second only says that a dependency was met.
        if (ours == EventType.RECLAIMED and data.get("forced")) or data.get("status_changed") is False:
            return
        if ours == EventType.REOPENED:
            status = data.get("to") or ("doing" if card.column == self._column("review") else "todo")
        words = "\n\n".join(filter(None, (_text(data.get(key)) for key in ("reason", "note"))))
        mark = shortened(words, MARK_LENGTH) or "No reason was given."
        card = work_state.with_block(card, Block.asking([mark]) if ours == EventType.BLOCKED else None)
        card = replace(card, cancelled=mark if ours == EventType.CANCELLED else "")
        self._record(ours, replace(card, column=self._column(status)), heading, words)

    def _plan(self, data: Json) -> None:
        key, title = self._key(data["id"]), shortened(_text(data["title"]), 200)
        saved: dict[str, Any] = {"title": title, "body": _text(data["body"])}
        if not data.get("task_id"):
            self._emit(BOARD, EventType.PLAN, data=saved | {"text": title})
            return
        saved |= {} if key in self._attached else {"unattached": True}
        event = self._record(
            EventType.PLAN, self._cards[self._ids[self._key(data["task_id"])]], "Plan", title, **saved
        )
        self._made[key] = event.card, event.id

    def _handoff(self, values: Json) -> None:
        kind = _text(values.get("kind")) or "voluntary"
        lists = _texts(values.get("blockers")), _texts(values.get("open_questions"))
        handoff = Handoff(
            _text(values["summary"]), _text(values.get("next_step")), *lists, (), kind != "voluntary"
        )
        card = self._cards[self._ids[self._key(values.get("task_id") or self._line["task_id"])]]
        data = {"handoff": handoff._asdict(), "holder_session": _text(values.get("session_id")), "kind": kind}
        event = self._record(EventType.HANDOFF, card, "Handoff", handoff.as_text(), **data)
        self._made[self._key(values.get("id"))] = card.id, event.id

    def _edit(self, card: Card, fields: Json) -> None:
        if (new := self._with(card, fields)) != card:
            self._record(EventType.EDITED, new)
        self._attached.add(key := self._key(fields.get("plan_id")))
        if "plan_id" in fields and key in self._made:
            self._record(EventType.PLAN_ATTACHED, self._cards[card.id], plan=self._made[key][1])

    def _translate(self, kind: str, data: Json) -> None:
        def card() -> Card:
            return self._cards[self._ids[self._key(self._line["task_id"])]]

        match kind:
            case "session_started":
                self._names[self._line["session_id"]] = shortened(_text(data["agent_name"]), 80)
            case "task_created":
                self._create(data)
            case "task_updated":
                self._edit(card(), data["fields"])
            case "task_progress":
                # Its note comes again, as an event of its own.
                self._record(
                    EventType.PROGRESS,
                    replace(self._with(card(), data), progress=min(max(int(data["pct"]), 0), 100)),
                )
            case "task_note":
                self._record(EventType.NOTE, card(), "Note", _text(data["text"]))
            case "task_removed":
                self._emit(card().id, EventType.DELETED, data={"title": card().title})
            case "dep_added" | "dep_removed":
                needed = self._ids[self._key(data["depends_on_id"])]
                others = tuple(one for one in card().depends_on if one != needed)
                self._record(
                    EventType.EDITED,
                    replace(card(), depends_on=(*others, needed) if kind == "dep_added" else others),
                )
            case "plan_created":
                self._plan(data)
            case "handoff_created":
                self._handoff(data["handoff"])
            case "handoff_consumed":
                card_id, event_id = self._made[self._key(data["handoff_id"])]
                self._record(EventType.HANDOFF_READ, self._cards[card_id], read=event_id)
            case _ if kind in _MOVES:
                self._move(card(), kind, data)
            case _ if not kind.startswith(_AUDIT):
                self.unknown_types.add(kind)
