"""The operations' JSON records in words. Agents read these too, so they are short."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kanban_desktop.model import activity
from kanban_desktop.model.card import short_id
from kanban_desktop.model.clock import in_words
from kanban_desktop.model.handoff import Handoff
from kanban_desktop.model.text import counted, shortened
from kanban_desktop.ops.board import now_ms

Json = dict[str, Any]


def _when(moment: int) -> str:
    return activity.iso(moment)[:19] + "Z"


def _section(heading: str, lines: Iterable[str]) -> list[str]:
    return ["", f"## {heading}", *found] if (found := list(filter(None, lines))) else []


def _each(text: Callable[[Json], Iterable[str]], empty: str) -> Callable[[list[Json]], list[str]]:
    return lambda records: [line for one in records for line in text(one)] or [empty]


def _task(task: Json) -> str:
    state = task["block_reason"] or (task["holder_name"] and f"{task['holder_name']}, {task['progress']}%")
    words = f"{short_id(task['id'])}  P{task['priority']}  {shortened(task['title'], 100)}"
    return words + (f"  ({shortened(state, 160)})" if state else "")


def _handoff(one: Json) -> Iterator[str]:
    title = f" {shortened(one['task_title'], 100)}" if "task_title" in one else ""
    yield f"{short_id(one['task_id'])}{title}: from {one['author_name']}, {_when(one['created_at'])}"
    yield Handoff(*(one[name] for name in Handoff._fields)).as_text()


def _plan_line(plan: Json) -> list[str]:
    return [
        f"{plan['id']}  {plan['status']}  {_when(plan['created_at'])}  {plan['author_name']}: {plan['title']}"
    ]


def _plan(plan: Json) -> Iterator[str]:
    yield from (*_plan_line(plan), "", plan["body"])
    if plan["truncated"]:
        yield f"(Cut short. `kanban plan show {plan['id']}` has all of it.)"


def _project_plan(plan: Json | None) -> list[str]:
    return _section(
        "The project's plan", [(plan and f"{plan['title']}: `kanban plan show {plan['id']}`") or ""]
    )


def _briefing(found: Json) -> Iterator[str]:
    task = found["task"]
    yield from (
        _task(task),
        *[f"Its work is in {found.get('worktree')}. Go on there."] * bool(found.get("worktree")),
    )
    yield from _section("Handoff", (line for one in found["handoffs"] for line in _handoff(one)))
    yield from _section("Description", [task["body"]])
    items = enumerate(task["checklist"], 1)
    yield from _section(
        "Criteria", (f"{n}. [{'x' if one['done'] else ' '}] {one['text']}" for n, one in items)
    )
    yield from _section("Plan", _plan(found["plan"]) if found["plan"] else ())
    yield from _project_plan(found["project_plan"])
    earlier = (
        found["earlier_events"] and f"({counted(found['earlier_events'], 'earlier event', 'earlier events')})"
    )
    told = (
        f"{_when(one['ts'])}  {one['text']}" + f": {shortened(one['detail'], 400)}" * bool(one["detail"])
        for one in found["timeline"]
    )
    yield from _section("Timeline", [earlier, *told])


def _context(found: Json) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {status}" for status, count in found["counts"].items() if count)
    yield f"{found['project']}: {counts or 'no cards'}"
    yield from _section("Yours", map(_task, found["my_tasks"]))
    yield from _section("Handoffs", (line for one in found["pending_handoffs"] for line in _handoff(one)))
    for key, heading in (("in_progress", "In progress"), ("blocked", "Blocked"), ("ready", "Ready")):
        yield from _section(heading, map(_task, found[key]))
    yield from ("", *_briefing(found["focus"])) if "focus" in found else _project_plan(found["project_plan"])
    yield from _section("Next", (f"- {action}" for action in found["next_actions"]))


def _session(one: Json) -> list[str]:
    seen, cards = in_words(now_ms() - one["last_seen_at"]), ", ".join(map(short_id, one["task_ids"]))
    return [
        f"{one['id']}  {one['agent_name']}  {one['status']}, seen {seen} ago"
        + f"  holds {cards}" * bool(cards)
    ]


def _started(one: Json) -> Iterator[str]:
    yield f"session_id : {one['id']}"
    yield f"agent      : {one['agent_name']}" + f" ({one['harness']})" * bool(one["harness"])
    shared = f"none. Beside other agents here, set KANBAN_SESSION={one['id']} for your commands."
    yield f"identity   : {one.get('identity') or shared}"


def _ended(one: Json) -> list[str]:
    back = f" Back in Ready: {', '.join(map(short_id, one['released']))}." * bool(one["released"])
    return [f"Ended {one['id']}.{back}"]


def _survived(found: Json) -> Iterator[str]:
    if found["skipped_lines"]:
        lines = counted(found["skipped_lines"], "line", "lines")
        yield f"Passed over {lines}: torn, or of a card that is created in a file which was not given."
    if found["unknown_types"]:
        yield f"Unknown event types: {', '.join(found['unknown_types'])}."


def _rebuild(found: Json) -> Iterator[str]:
    yield f"Replayed {counted(found['events'], 'event', 'events')} of {counted(found['tasks'], 'card', 'cards')}."
    yield from _survived(found)
    for one in found["drift"]:
        old, new = (shortened(json.dumps(one[side], ensure_ascii=False), 80) for side in ("journal", "file"))
        yield f"{one['task_id']}  {one['field']}: {old} in the journal, {new} in the file"
    if found["written"]:
        yield f"The files now follow the journal. What they held is in {found['snapshot']}"
    elif found["drift"]:
        yield "An edit outside the app differs until the card's next change. `--write --force` undoes these."
    else:
        yield "The files match the journal."


def _imported(found: Json) -> Iterator[str]:
    added = (
        f"{counted(found['imported'], 'event', 'events')} to {counted(len(found['tasks']), 'card', 'cards')}"
    )
    yield f"{'Would add' if found['dry_run'] else 'Added'} {added}."
    yield from _survived(found)


def _exported(found: Json) -> Iterator[str]:
    yield f"Exported {counted(found['events'], 'event', 'events')} to {found['path']}"
    yield from (f"Left out, as it cannot be read or shares its id: {file}" for file in found["unreadable"])


def _finding(one: Json) -> list[str]:
    state = " Fixed." if one["fixed"] else " --fix mends it." * one["fixable"]
    return [f"{one['severity']}: {one['message']}{state}"]


def _difference(found: Json) -> list[str]:
    return [found["diff"] or "They are the same.", *["(Cut at 400 lines.)"] * found["truncated"]]


def _age(one: Json) -> str:
    return f"{short_id(one['id'])}  {in_words(one['age_ms'])}{'+' * one['at_least']}  {one['title']}"


def _wait(one: Json) -> str:
    return f"{one['kind']}: {in_words(one['total_ms'])}, {counted(one['count'], 'time', 'times')}" * bool(
        one["count"]
    )


def _score(one: Json) -> str:
    spent = f"{counted(one['dispatches'], 'dispatch', 'dispatches')} in {in_words(one['total_ms'])}"
    fared = f"{one['first_try_passed']} of {one['first_tries']} first tries passed, {one['rework']} sent back"
    return f"{one['agent']}, {one['model'] or 'default model'}: {spent}, {fared}"


def _insights(found: Json) -> Iterator[str]:
    cycle, forecast, few = found["cycle_time"], found["forecast"], "too little history"
    finished = counted(found["throughput"]["total"], "card", "cards")
    yield f"In {counted(found['days'], 'day', 'days')} of history, {finished} finished."
    times = (f"{share}% within {in_words(cycle[f'p{share}_ms'])}" for share in (50, 85, 95))
    yield f"Cycle time, of {counted(cycle['count'], 'card', 'cards')}: {', '.join(times) if cycle['enough'] else few}."
    dates = ", ".join(f"{share}% by {forecast[f'p{share}'] or 'more than ten years'}" for share in (50, 85))
    if forecast["open"]:
        cards = counted(forecast["open"], "open card", "open cards")
        yield f"Forecast for {cards}: {dates if forecast['enough'] else few}."
    yield from _section(f"Oldest of {len(found['ageing']):,} in progress", map(_age, found["ageing"][:10]))
    yield from _section("Waiting for a person", map(_wait, found["waiting"]))
    yield from _section("Agents", map(_score, found["agents"]))


OF_OPERATION: dict[str, Callable[[Any], Iterable[str]]] = {
    "task.remove": lambda task: [f"Deleted {task['id']}  {task['title']}"],
    "task.dep.list": lambda found: _each(
        lambda one: [f"{short_id(one['id'])}  {one['status']}  {one['title']}"], "It waits for nothing."
    )(found["dependency_details"]),
    "insights.get": _insights,
    "context.get": _context,
    "resume.task": _briefing,
    "handoff.create": lambda one: [
        f"Handoff {one['id']} is on {one['task_id']}, which is {one['task_status']}."
    ],
    **dict.fromkeys(("handoff.list", "handoff.pending"), _each(_handoff, "There is no handoff.")),
    "plan.save": _plan_line,
    **dict.fromkeys(("plan.show", "plan.at"), _plan),
    **dict.fromkeys(("plan.list", "plan.history"), _each(_plan_line, "There is no plan.")),
    "plan.diff": _difference,
    "session.start": _started,
    "session.list": _each(_session, "There is no session."),
    "session.heartbeat": _session,
    "session.end": _ended,
    "doctor.check": lambda found: _each(_finding, "Nothing is wrong.")(found["issues"]),
    "task.merge": lambda found: [f"Merged {short_id(found['id'])}: {found['title']}"],
    "rebuild.check": _rebuild,
    "board.export": _exported,
    "board.import": _imported,
    "board.snapshot": lambda found: [found["path"]],
    "board.compact": lambda found: [
        f"Removed {counted(found['removed_events'], 'event', 'events')}. All are in {found['snapshot']}"
    ],
    "protocol.install": lambda found: [f"{one['file']}: {one['state']}" for one in found["files"]],
}
