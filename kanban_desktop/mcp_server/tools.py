"""Which operations are tools, and under which names. The names and parameters are public."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, create_model

from kanban_desktop.api.call_steps import CallResult
from kanban_desktop.model import plans as plan_versions
from kanban_desktop.model.errors import UsageError
from kanban_desktop.ops import (
    agent_context,
    attachments,
    cards,
    claims,
    dependencies,
    notes,
    plans,
    queries,
    sessions,
    task_json,
    transitions,
)
from kanban_desktop.ops.declarations import Operation
from kanban_desktop.ops.history import doctor


class ToolParameter(NamedTuple):
    """A parameter whose type or default is not the operation's."""

    kind: Any
    default: Any
    help: str
    # The operation's parameter. Without one it only shapes the answer.
    name: str = ""
    convert: Callable[[Any], Any] = lambda value: value


class SessionUse(Enum):
    """What a tool has to do with the client's session."""

    REQUIRED = auto()
    OPTIONAL = auto()
    STARTS = auto()
    ENDS = auto()


class ToolReply(NamedTuple):
    data: Any
    next_actions: Sequence[str] = ()


def _usual_reply(reply: CallResult, _values: Mapping[str, Any]) -> ToolReply:
    if isinstance(reply.result, queries.CardDetail):
        # The agent has no use for its own words again at each step.
        reply.data.pop("activity", None)
    return ToolReply(reply.data)


def _card_reply(reply: CallResult, values: Mapping[str, Any]) -> ToolReply:
    task, found = reply
    if values["include_timeline"]:
        tail = found.events[-values["timeline_tail"] :] if values["timeline_tail"] else ()
        task["timeline"] = [task_json.event_record(event, found.columns) for event in tail]
    if values["include_plan"]:
        plan = plan_versions.attached(found.events)
        task["plan"] = plans.record(plan, 20_000) if plan else None
    return ToolReply(task)


def _list_reply(reply: CallResult, _values: Mapping[str, Any]) -> ToolReply:
    tasks, total = reply.data, reply.result.total
    advice = f"These are {len(tasks):,} of {total:,} cards. Raise `limit`, or narrow the list."
    return ToolReply(tasks, [advice] if total > len(tasks) else [])


def _context_reply(reply: CallResult, _values: Mapping[str, Any]) -> ToolReply:
    advice = list(map(in_tool_words, reply.data["next_actions"]))
    return ToolReply(reply.data | {"next_actions": advice}, advice)


def _board_reply(reply: CallResult, values: Mapping[str, Any]) -> ToolReply:
    if not values["include_ready"]:
        del reply.data["ready"]
    return ToolReply(reply.data)


@dataclass(frozen=True)
class Tool:
    short_name: str
    operation: Operation[..., Any]
    # The tool's name for a parameter -> the operation's.
    parameters: Mapping[str, str | ToolParameter] = field(default_factory=dict)
    session: SessionUse = SessionUse.REQUIRED
    # It is given the call's result, and the tool's arguments.
    reply: Callable[[CallResult, Mapping[str, Any]], ToolReply] = _usual_reply
    # What the agent is told to do after it.
    advice: Sequence[str] = ()
    # Its `path` and `name` become the operation's `name` and `content`.
    takes_file: bool = False

    @property
    def needs_session(self) -> bool:
        return self.session in (SessionUse.REQUIRED, SessionUse.ENDS)

    @property
    def name(self) -> str:
        return f"kanban_{self.short_name}"

    def _parameter(self, source: str | ToolParameter) -> ToolParameter:
        if isinstance(source, ToolParameter):
            return source
        kind, described, is_required, default = self.operation.parameters[source]
        return ToolParameter(kind, ... if is_required else default, described.text, source)

    @cached_property
    def model(self) -> type[BaseModel]:
        session = ToolParameter(
            str | None, None, "from kanban_session_start; by default the one last started"
        )
        parameters = {
            name: self._parameter(source)
            for name, source in {**self.parameters, "session_id": session}.items()
        }
        fields: dict[str, Any] = {
            name: (one.kind, Field(one.default, description=one.help)) for name, one in parameters.items()
        }
        return create_model(
            self.name, __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields
        )

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        # Models send null for what they mean to leave out.
        try:
            return dict(self.model(**{name: value for name, value in given.items() if value is not None}))
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            raise UsageError(f"{self.name} cannot take that. {faults}.") from None

    def arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        parameters = ((self._parameter(source), values[name]) for name, source in self.parameters.items())
        return {one.name: one.convert(value) for one, value in parameters if one.name and value is not None}


def _same(*names: str) -> dict[str, str | ToolParameter]:
    return {name: name for name in names}


def _of_card(*names: str, **renamed: str | ToolParameter) -> dict[str, str | ToolParameter]:
    return {"task_id": "card", **_same(*names), **renamed}


def _criterion(name: str, verb: str) -> ToolParameter:
    return ToolParameter(
        str | None,
        None,
        f"a criterion to {verb}, by text or number",
        name,
        lambda one: [one] if one else [],
    )


_TTL = ToolParameter(
    Annotated[int, Field(gt=0, le=claims.LONGEST_MS)] | None,
    None,
    "keep it through this much silence",
    "ttl",
    lambda ms: f"{ms / 1000:.3f}s",
)
_LIST = _same("status", "mine", "ready", "parent") | {
    "label": ToolParameter(str | None, None, "with this label", "labels", lambda one: [one] if one else []),
    "limit": ToolParameter(int, 30, "at most this many; 0 gives all", "limit"),
}
_GET = _of_card(
    include_timeline=ToolParameter(bool, True, "add its last events"),
    timeline_tail=ToolParameter(NonNegativeInt, 20, "how many"),
    include_plan=ToolParameter(bool, False, "add the plan that is in force"),
)
_CREATE = _same("title", "description", "priority", "labels", "blocked_by", "parent") | {
    "checklist": "checks"
}
_PROGRESS = _of_card(
    "pct", "note", check_done=_criterion("check", "tick"), check_uncheck=_criterion("uncheck", "untick")
)
_SHOW = _of_card(
    plan_id="plan", max_chars=ToolParameter(int, 20_000, "cut the text after this many", "max_chars")
)
_BOARD: dict[str, str | ToolParameter] = {
    "include_ready": ToolParameter(bool, True, "list the ids that can be claimed"),
    "include_done": "closed",
}
_ATTACH = _of_card(
    path=ToolParameter(str, ..., "the file's whole path, in the project or the temporary folder"),
    name=ToolParameter(str | None, None, "its name on the card; else the file's"),
)
_AFTER_ATTACHING = "To show it in a note or a summary, put its `reference` in the text."
_REASON = ToolParameter(str, "", "why; required", "reason")
_CONSUME = ToolParameter(bool, True, "mark the handoffs as read", "keep", lambda consume: not consume)
_WHILE_WORKING = "Record steps with kanban_task_progress. End with kanban_task_review, or kanban_handoff."

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "session_start",
            sessions.start,
            {"agent_name": "agent", "harness": "harness"},
            SessionUse.STARTS,
            advice=["Call kanban_bootstrap to see what is yours and what is free."],
        ),
        Tool("bootstrap", agent_context.context, {"consume_handoffs": _CONSUME}, reply=_context_reply),
        Tool("session_end", sessions.end, _same("summary"), SessionUse.ENDS),
        Tool("task_list", queries.list_cards, _LIST, SessionUse.OPTIONAL, _list_reply),
        Tool("task_get", queries.show, _GET, SessionUse.OPTIONAL, _card_reply),
        Tool("task_create", cards.add, _CREATE, SessionUse.OPTIONAL),
        Tool("task_set_parent", cards.set_parent, _of_card("parent"), SessionUse.OPTIONAL),
        Tool("task_claim", claims.claim, _of_card("force", ttl_ms=_TTL), advice=[_WHILE_WORKING]),
        Tool("task_progress", claims.progress, _PROGRESS),
        Tool("task_note", notes.note, _of_card("text")),
        Tool("task_attach", attachments.attach, _ATTACH, advice=[_AFTER_ATTACHING], takes_file=True),
        Tool("task_block", transitions.block_card, _of_card(reason=_REASON)),
        Tool("task_unblock", transitions.unblock, _of_card()),
        Tool("task_complete", transitions.done, _of_card("note", "force")),
        Tool("task_review", transitions.review, _of_card("note")),
        Tool("task_release", transitions.release, _of_card("reason")),
        Tool("task_cancel", transitions.cancel, _of_card(reason=_REASON)),
        Tool("task_reopen", transitions.reopen, _of_card(reason=_REASON)),
        Tool("task_remove", transitions.remove, _of_card("force")),
        Tool("task_dep_add", dependencies.add, _of_card(depends_on="dependency")),
        Tool("task_dep_remove", dependencies.remove, _of_card(depends_on="dependency")),
        Tool("task_dep_list", dependencies.listed, _of_card(), SessionUse.OPTIONAL),
        Tool("resume", agent_context.resume, _of_card("force"), advice=[_WHILE_WORKING]),
        Tool("handoff", notes.hand_off, _of_card("summary", "next_step", "blockers", "open_questions")),
        Tool("plan_save", plans.save, _of_card("title", markdown="body"), SessionUse.OPTIONAL),
        Tool("plan_show", plans.show, _SHOW, SessionUse.OPTIONAL),
        Tool("plan_list", plans.listed, _of_card("scope", "status", "limit"), SessionUse.OPTIONAL),
        Tool("plan_history", plans.history, {"plan_id": "plan"}, SessionUse.OPTIONAL),
        Tool("plan_diff", plans.diff, {"from_plan_id": "old", "to_plan_id": "new"}, SessionUse.OPTIONAL),
        Tool("board", agent_context.whole_board, _BOARD, SessionUse.OPTIONAL, _board_reply),
        Tool("doctor", doctor.doctor, _same("deep", "fix"), SessionUse.OPTIONAL),
    )
}
_TOOL_OF_COMMAND = {tool.operation.commands[0]: tool.name for tool in TOOLS.values()} | {
    "task ready": "kanban_task_list"
}
_COMMAND = re.compile(rf"`kanban ({'|'.join(sorted(_TOOL_OF_COMMAND, key=len, reverse=True))})[^`]*`")


def in_tool_words(text: str) -> str:
    return _COMMAND.sub(lambda found: _TOOL_OF_COMMAND[found[1]], text).replace("--force", "force")
