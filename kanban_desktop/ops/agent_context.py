"""What a reader who knows nothing is told, in few enough words for a prompt. The records are public."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from kanban_desktop.model import plans as plan_versions
from kanban_desktop.model.card import Summary, short_id
from kanban_desktop.model.clock import DAY_MS
from kanban_desktop.model.columns import STATUSES
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.event_text import describe_event
from kanban_desktop.model.event_types import EventType
from kanban_desktop.model.handoff import HandoffKind
from kanban_desktop.model.lease import Claim
from kanban_desktop.model.message import Message
from kanban_desktop.model.session import SessionStatus
from kanban_desktop.model.snapshot import Snapshot, is_closed, status_of
from kanban_desktop.model.status_line import status_line_of
from kanban_desktop.model.text import cut
from kanban_desktop.model.vocabulary import ActorKind, Status
from kanban_desktop.ops import claims, handoffs, plans, queries, sessions, task_json
from kanban_desktop.ops.declarations import Conducting, Help, Id, Reading, conducts, reads

Json = dict[str, Any]
Tail = Annotated[int, Help("how many of its last events to show", ("--tail",))]
_CARDS_SHOWN = 10
_ADVICE = {
    "continue_mine": "Go on with {task_id}, which you hold. `kanban resume {task_id}` shows where it stands.",
    "crash_handoffs": "The holder of {task_id} was lost. Take it over: `kanban resume {task_id}`.",
    "read_handoff": "{task_id} was handed off. Take it over: `kanban resume {task_id}`.",
    "takeover": "Nobody holds {task_id}, which is in progress. Take it over: `kanban resume {task_id}`.",
    "blocked_needs_human": "{task_id} is blocked until a person answers.",
    "claim_new": "Claim the most urgent card: `kanban task claim {task_id}`.",
    "claim_after": "When you have finished yours, {task_id} is next.",
    "idle": "Nothing can be claimed just now.",
}


def _counts(board: Snapshot) -> dict[Status, int]:
    found = Counter(status_of(card, board.columns) for card in board if not card.broken)
    return {status: found[status] for status in STATUSES}


def _ready(board: Snapshot) -> list[Summary]:
    return sorted(filter(board.is_claimable, board), key=lambda card: card.priority)


def _card(at: Conducting, name: str, tail: int) -> Json:
    if tail < 1:
        raise UsageError("--tail takes a number from 1.")
    found = at.board.call(queries.show, name)
    task = task_json.detail(found, task_json.project_name(at.store.folder))
    del task["activity"]
    left = [handoffs.abridged(one, 2000) for one in handoffs.records(found.events)[:3]]
    # Of those that were read together, an agent's own words say more than the app's.
    together = [one for one in left if one["consumed_at"] == left[0]["consumed_at"]]
    plan, whole = (plan_versions.attached(one) for one in (found.events, plans.events_of(at.store, None)))
    events = [event for event in found.events if event.type != EventType.HANDOFF_READ]
    timeline = [
        {
            key: task_json.event_record(event, found.columns)[key]
            for key in ("ts", "type", "session_id", "text")
        }
        | {"detail": cut(describe_event(event, found.columns).detail, 400)}
        for event in events[-tail:]
    ]
    return {
        "task": task | {"body": cut(task["body"], 4000)},
        "handoff": min(together, key=lambda one: one["kind"] != HandoffKind.VOLUNTARY, default=None),
        "handoffs": left,
        "plan": plan and plans.record(plan, 6000),
        "project_plan": whole and plans.record(whole, None),
        "timeline": timeline,
        "earlier_events": len(events) - len(timeline),
    }


@conducts("resume.task", "resume")
def resume(at: Conducting, card: Id, force: claims.Force = False, tail: Tail = 20) -> Json:
    """Claim a card, and get its handoff, plan and timeline."""
    card_id = _card(at, card, tail)["task"]["id"]
    at.board.call(claims.claim, card_id, force=force)
    return _card(at, card_id, tail)


def _next(board: Snapshot, found: Json) -> Iterator[tuple[str, str]]:
    yield from (("continue_mine", task["id"]) for task in found["my_tasks"])
    for one in found["pending_handoffs"]:
        if (card := board.card(one["task_id"])) and board.is_claimable(card):
            yield "read_handoff" if one["kind"] == HandoffKind.VOLUNTARY else "crash_handoffs", card.id
    for task in found["in_progress"]:
        card = board.card(task["id"])
        if card and not (task["holder_name"] or card.for_human or card.finished or board.unmet(card)):
            yield "takeover", card.id
    yield from (
        ("claim_after" if found["my_tasks"] else "claim_new", task["id"]) for task in found["ready"][:1]
    )
    yield from (("blocked_needs_human", task["id"]) for task in found["blocked"][:3])


@conducts("context.get", "context")
def context(
    at: Conducting,
    card: Annotated[str | None, Help("also this card's handoff, plan and timeline", ("--task",))] = None,
    keep: Annotated[bool, Help("leave the handoffs unread for the next agent", ("--no-consume",))] = False,
) -> Json:
    """Show what is yours, what was handed off and what can be claimed. Run this first."""
    board, actor, project = at.board.snapshot(), at.board.actor, task_json.project_name(at.store.folder)
    about = {"focus": _card(at, card, 20)} if card else {}

    def tasks(cards: Iterable[Summary], most: int | None = _CARDS_SHOWN) -> list[Json]:
        return [task_json.brief(board, card, project) for card in list(cards)[:most]]

    def having(status: Status) -> Iterator[Summary]:
        lanes = (board.lane(column) for column in board.columns if not board.columns.is_at_rest(column))
        others = (
            card for lane in lanes for card in lane if not (card.broken or board.is_held_by(card, actor))
        )
        return (card for card in others if status_of(card, board.columns) == status)

    def is_stale(task: Json) -> bool:
        lease = board.leases.get(task["id"])
        return isinstance(lease, Claim) and at.now > lease.lapses_at

    pending = [
        one
        for one in at.board.call(handoffs.pending)
        if not card or one["task_id"] == about["focus"]["task"]["id"]
    ]
    crashed = (one for one in at.board.call(sessions.listed) if one["status"] == SessionStatus.CRASHED)
    whole = plan_versions.attached(plans.events_of(at.store, None))
    found: Json = {
        "project": project,
        "generated_at": at.now,
        "session_id": actor.session or None,
        "counts": _counts(board),
        "zombie_sessions": [one for one in crashed if at.now - one["last_seen_at"] < DAY_MS][:_CARDS_SHOWN],
        "pending_handoffs": [handoffs.abridged(one, 500) for one in pending],
        "my_tasks": tasks((card for card in board if board.is_held_by(card, actor)), None),
        "in_progress": [task | {"stale_holder": is_stale(task)} for task in tasks(having(Status.DOING))],
        "blocked": tasks(having(Status.BLOCKED)),
        "ready": tasks(
            card for card in _ready(board) if actor.kind == ActorKind.PERSON or not card.for_human
        ),
        "project_plan": whole and plans.record(whole, None),
        **about,
    }
    # A person who looks takes nothing from the next agent.
    read = [] if keep or actor.kind == ActorKind.PERSON else pending
    if read:
        cards = {one["task_id"] for one in read}
        at.board.call(
            handoffs.mark_read, {c: [one["event_id"] for one in read if one["task_id"] == c] for c in cards}
        )
    steps: dict[str, str] = {}
    for code, card_id in _next(board, found):
        steps.setdefault(card_id, code)
    items = [(code, card_id) for card_id, code in steps.items()][:_CARDS_SHOWN] or [("idle", "")]
    return found | {
        "consumed_count": len(read),
        "next_actions": [_ADVICE[code].format(task_id=short_id(card_id)) for code, card_id in items],
        "next_action_items": [{"code": code, "args": {"task_id": one} if one else {}} for code, one in items],
    }


@reads("board.get", "board")
def whole_board(
    reading: Reading,
    ready: Annotated[bool, Help("only the cards that can be claimed", ("--ready",))] = False,
    mine: queries.Mine = False,
    closed: Annotated[bool, Help("done and cancelled cards too", ("-a", "--all"))] = False,
    limit: Annotated[int, Help("at most this many in a column; 0 shows all", ("--limit",))] = 50,
) -> Json:
    """Show the board, column by column."""
    if limit < 0:
        raise UsageError(Message("The limit cannot be negative."))
    board, project = reading.snapshot(), task_json.project_name(reading.store.folder)

    def is_wanted(card: Summary) -> bool:
        is_chosen = (not ready or board.is_claimable(card)) and (
            not mine or board.is_held_by(card, reading.actor)
        )
        return is_chosen and (closed or not is_closed(card, board.columns))

    def task(card: Summary) -> Json:
        now = status_line_of(board, card)
        return task_json.brief(board, card, project) | {"standing": now.text, "tone": now.tone}

    columns = []
    for column in board.columns:
        cards = list(filter(is_wanted, board.lane(column)))
        shown = cards[: limit or None]
        columns.append(
            {"id": column.id, "title": column.title, "role": column.acts_as, "wip_limit": column.wip_limit}
            | {
                "count": len(board.lane(column)),
                "tasks": list(map(task, shown)),
                "more": len(cards) - len(shown),
            }
        )
    return {
        "project": project,
        "counts": _counts(board),
        "columns": columns,
        "ready": [card.id for card in _ready(board)[: limit or None]],
        "truncated": any(column["more"] for column in columns),
    }
