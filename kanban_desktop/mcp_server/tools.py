"""Which operations are tools, and under which names. The names and parameters are public."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, create_model

from kanban_desktop.model.errors import UsageError
from kanban_desktop.ops import (
    agent_context,
    cards,
    claims,
    dependencies,
    notes,
    plans,
    queries,
    sessions,
    transitions,
)
from kanban_desktop.ops.history import doctor
from kanban_desktop.ops.table import Operation


class ToolParameter(NamedTuple):
    """A parameter whose type or default is not the operation's."""

    kind: Any
    default: Any
    help: str
    # The operation's parameter. Without one it only shapes the answer.
    name: str = ""
    convert: Callable[[Any], Any] = lambda value: value


@dataclass(frozen=True)
class Tool:
    short_name: str
    operation: Operation[..., Any]
    # The tool's name for a parameter -> the operation's.
    parameters: Mapping[str, str | ToolParameter] = field(default_factory=dict)
    needs_session: bool = True

    @property
    def name(self) -> str:
        return f"kanban_{self.short_name}"

    def _own(self, source: str | ToolParameter) -> ToolParameter:
        if isinstance(source, ToolParameter):
            return source
        kind, described, is_required, default = self.operation.parameters[source]
        return ToolParameter(kind, ... if is_required else default, described.text, source)

    @cached_property
    def model(self) -> type[BaseModel]:
        session = ToolParameter(
            str | None, None, "from kanban_session_start; by default the one last started"
        )
        owns = {
            name: self._own(source) for name, source in {**self.parameters, "session_id": session}.items()
        }
        fields: dict[str, Any] = {
            name: (one.kind, Field(one.default, description=one.help)) for name, one in owns.items()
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
        owns = ((self._own(source), values[name]) for name, source in self.parameters.items())
        return {own.name: own.convert(value) for own, value in owns if own.name and value is not None}


def _same(*names: str) -> dict[str, str | ToolParameter]:
    return {name: name for name in names}


def _of_card(*names: str, **renamed: str | ToolParameter) -> dict[str, str | ToolParameter]:
    return {"task_id": "card", **_same(*names), **renamed}


def _criterion(name: str) -> ToolParameter:
    return ToolParameter(
        str | None,
        None,
        f"a criterion to {'un' * (name == 'uncheck')}tick, by text or number",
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
_LIST = _same("status", "mine", "ready") | {
    "label": ToolParameter(str | None, None, "with this label", "labels", lambda one: [one] if one else []),
    "limit": ToolParameter(int, 30, "at most this many; 0 gives all", "limit"),
}
_GET = _of_card(
    include_timeline=ToolParameter(bool, True, "add its last events"),
    timeline_tail=ToolParameter(NonNegativeInt, 20, "how many"),
    include_plan=ToolParameter(bool, False, "add the plan that is in force"),
)
_CREATE = _same("title", "description", "priority", "labels", "blocked_by") | {"checklist": "checks"}
_PROGRESS = _of_card("pct", "note", check_done=_criterion("check"), check_uncheck=_criterion("uncheck"))
_SHOW = _of_card(
    plan_id="plan", max_chars=ToolParameter(int, 20_000, "cut the text after this many", "max_chars")
)
_BOARD: dict[str, str | ToolParameter] = {
    "include_ready": ToolParameter(bool, True, "list the ids that can be claimed"),
    "include_done": "closed",
}
_REASON = ToolParameter(str, "", "why; required", "reason")
_CONSUME = ToolParameter(bool, True, "mark the handoffs as read", "keep", lambda consume: not consume)

TOOLS = {
    tool.name: tool
    for tool in (
        Tool("session_start", sessions.start, {"agent_name": "agent", "harness": "harness"}, False),
        Tool("bootstrap", agent_context.context, {"consume_handoffs": _CONSUME}),
        Tool("session_end", sessions.end, _same("summary")),
        Tool("task_list", queries.list_cards, _LIST, False),
        Tool("task_get", queries.show, _GET, False),
        Tool("task_create", cards.add, _CREATE, False),
        Tool("task_claim", claims.claim, _of_card("force", ttl_ms=_TTL)),
        Tool("task_progress", claims.progress, _PROGRESS),
        Tool("task_note", notes.note, _of_card("text")),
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
        Tool("task_dep_list", dependencies.listed, _of_card(), False),
        Tool("resume", agent_context.resume, _of_card("force")),
        Tool("handoff", notes.hand_off, _of_card("summary", "next_step", "blockers", "open_questions")),
        Tool("plan_save", plans.save, _of_card("title", markdown="body"), False),
        Tool("plan_show", plans.show, _SHOW, False),
        Tool("plan_list", plans.listed, _of_card("scope", "status", "limit"), False),
        Tool("plan_history", plans.history, {"plan_id": "plan"}, False),
        Tool("plan_diff", plans.diff, {"from_plan_id": "old", "to_plan_id": "new"}, False),
        Tool("board", agent_context.whole_board, _BOARD, False),
        Tool("doctor", doctor.doctor, _same("deep", "fix"), False),
    )
}
