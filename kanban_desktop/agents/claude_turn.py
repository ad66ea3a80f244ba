"""A turn of Claude Code, over its streams of JSON."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kanban_desktop.agents.agent_process import Json
from kanban_desktop.agents.events import ContextChanged, StepState
from kanban_desktop.agents.output import (
    OutputKind,
    OutputLine,
    changed_by_hunks,
    changed_line,
    tool_line,
    with_arguments,
)
from kanban_desktop.agents.pictures import Picture, caption
from kanban_desktop.agents.turn import REFUSAL, UNKNOWN_SHAPE, Turn, TurnContext, cost_since
from kanban_desktop.model.message import Message
from kanban_desktop.model.usage import Usage, binding
from kanban_desktop.model.vocabulary import Cause

# A passing 429 is `rate_limit` too, as is a spent allowance; `api_error` tells them apart.
_CAUSES = {
    "billing_error": Cause.ALLOWANCE,
    "authentication_failed": Cause.SIGN_IN,
    "model_not_found": Cause.MODEL,
}
_INPUT_KEYS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_INPUT_KEYS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_PLAN_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet")
_WEB_TOOLS = ("WebFetch", "WebSearch")
_COST = re.compile(r"cost:\s*\$([\d,.]+)", re.IGNORECASE)


def control_request(subtype: str, **more: Any) -> Json:
    """Its id is its subtype, which tells what a reply answers."""
    return {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **more}}


def _text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content or ())


def _content(text: str, pictures: Sequence[Picture]) -> str | list[Json]:
    if not pictures:
        return text
    sources = (
        {"type": "base64", "media_type": one.header.media_type, "data": one.base64} for one in pictures
    )
    images = ({"type": "image", "source": source} for source in sources)
    return [*images, {"type": "text", "text": f"{text}\n\n{caption(pictures)}"}]


class ClaudeTurn(Turn):
    def __init__(self, context: TurnContext) -> None:
        super().__init__(context)
        self._has_ended = self._was_interrupted = self._has_taken_prompt = False
        self._has_background_tasks = False
        self._commands: set[str] = set()
        self._plan: dict[str, tuple[str, str]] = {}
        self._context_size = 0
        # The conversation's cost at the last result, or before this turn; and this turn's until then.
        self._cost_mark: float | None = None
        self._settled_cost = 0.0

    async def run(self) -> None:
        schema = {"jsonSchema": self.request.schema} if self.request.schema else {}
        self.process.send(control_request("initialize", **schema))
        self.process.send(control_request("get_session_cost"))
        self.process.send(control_request("get_context_usage", detail="summary"))
        self._send_message(self.request.prompt, self.request.pictures)
        while not self._has_ended:
            event = await self.process.receive()
            with suppress(*UNKNOWN_SHAPE):
                self._read_event(event["type"], event)

    def _send_message(self, text: str, pictures: Sequence[Picture]) -> None:
        self.process.send({"type": "user", "message": {"role": "user", "content": _content(text, pictures)}})

    def steer(self) -> None:
        # Before that, a note could be joined to the prompt, and would not be seen to arrive.
        if self._has_taken_prompt and not (self._has_ended or self._was_interrupted):
            for note in self.take_unsent_notes():
                self._send_message(note, self.take_new_pictures())

    def interrupt(self) -> bool:
        self._was_interrupted = True
        self.process.send(control_request("interrupt"))
        return True

    def _read_event(self, kind: str, event: Json) -> None:
        self.state.conversation = str(event.get("session_id") or self.state.conversation)
        match kind, event.get("subtype"):
            case "result", _:
                self._read_result(event)
            case "control_request", _:
                self._read_request(event["request_id"], event["request"])
            case "control_response", _:
                self._read_reply(event["response"]["request_id"], event["response"]["response"])
            case "rate_limit_event", _:
                self._read_limits(event["rate_limit_info"])
            case "system", "init":
                self.state.model = str(event.get("model", ""))
            case "system", "background_tasks_changed":
                self._has_background_tasks = bool(event["tasks"])
            case "system", "api_retry":
                words = Message("Retrying after {error} (attempt {attempt})")
                text = words.format(error=event.get("error"), attempt=event.get("attempt"))
                self.show(OutputLine(OutputKind.NOTE, text))
            case "assistant", _ if event.get("error"):
                is_spent = event.get("api_error") == "usage_limit_reached"
                self.state.cause = Cause.ALLOWANCE if is_spent else _CAUSES.get(event["error"])
            case "assistant", _:
                self._read_assistant(event)
            case "user", _ if event.get("isReplay"):
                if self._has_taken_prompt:
                    self.note_heard(_text_of(event["message"]["content"]))
                    self._sent_notes &= set(self.unheard)
                self._has_taken_prompt = True
                self.steer()
            case "user", _:
                self._read_tool_results(event)

    def _read_result(self, event: Json) -> None:
        # Without this, a result that has a new shape would leave the turn waiting.
        with suppress(*UNKNOWN_SHAPE):
            self._read_spending(event)
        self._has_ended = True
        if event.get("subtype") == "error_max_budget_usd":
            self.fail(Message("It has reached the spending cap."), Cause.COST_CAP)
        # `subtype` says "success" even after an API error.
        elif event.get("is_error"):
            error = event.get("result") or "; ".join(event.get("errors", ())) or event["subtype"]
            if self._was_interrupted:
                self.state.is_interrupted = True
            else:
                self.fail(str(error), self.state.cause)
        elif event.get("structured_output") is not None:
            self.remember(json.dumps(event["structured_output"], ensure_ascii=False))
            self._finish(is_awaited=False)
        else:
            if event.get("result") and event["result"] != self.state.last_words:
                self.remember(str(event["result"]))
            # A conversation that was left with a background task opens with a result about that.
            is_early = not (self._has_taken_prompt or self.state.began or event.get("result"))
            is_waiting = self._has_background_tasks and not self.request.is_answer(self.state.answer)
            self._finish(is_awaited=is_early or is_waiting)

    def _finish(self, *, is_awaited: bool) -> None:
        """A note that came too late for this result, or a background task's end, brings another."""
        goes_on = is_awaited or bool(self._sent_notes)
        self._has_ended = self.state.is_complete = self._was_interrupted or not goes_on

    def _read_spending(self, result: Json) -> None:
        usage, spent = result.get("usage", {}), self.state.spent
        self.note_figures(result | usage, "total_cost_usd", "input_tokens", "output_tokens")
        # `total_cost_usd` counts from the conversation's start. Older versions have no more than that.
        total = result["total_cost_usd"]
        before = self.request.cost_before if self._cost_mark is None else self._cost_mark
        cost = cost_since(before, total)
        given, written = sum(usage.get(key, 0) for key in _INPUT_KEYS), usage.get("output_tokens", 0)
        if models := list(result.get("model_usage_since_last_result", {}).values()):
            cost, written = (sum(one[key] for one in models) for key in ("costUSD", "outputTokens"))
            given = sum(one.get(key, 0) for one in models for key in _MODEL_INPUT_KEYS)
        self._cost_mark, self._settled_cost = total, self._settled_cost + cost
        self.note_tokens(spent.input_tokens + given, spent.output_tokens + written)
        self.note_cost(self._settled_cost)

    def _read_reply(self, subtype: str, reply: Json) -> None:
        if subtype == "get_context_usage":
            self._context_size = int(reply["maxTokens"])
        elif subtype == "get_session_cost" and (found := _COST.search(reply["text"])):
            cost = float(found[1].replace(",", ""))
            if self._cost_mark is None:
                self._cost_mark = cost if self.request.resume else 0
            if cost > self._cost_mark:
                self.note_cost(self._settled_cost + cost - self._cost_mark)

    def _read_request(self, request_id: str, request: Json) -> None:
        def respond(**response: Any) -> None:
            self.process.send({"type": "control_response", "response": {"request_id": request_id} | response})

        def reply(allow: bool) -> None:
            allowed = {"behavior": "allow", "updatedInput": request["input"]}
            respond(
                subtype="success", response=allowed if allow else {"behavior": "deny", "message": REFUSAL}
            )

        if request["subtype"] == "can_use_tool":
            name, given = request["tool_name"], request["input"]
            action = tool_line(name, given)
            self.ask(action if name in _WEB_TOOLS else with_arguments(action, name, given), reply)
        else:
            respond(subtype="error", error="Not supported")

    def _read_limits(self, limits: Json) -> None:
        """A subscription's runs report these for free. Unlike in the probe, use is from 0 to 1."""
        if limits.get("status") == "rejected" and limits.get("resetsAt"):
            self.state.resets_at = round(limits["resetsAt"] * 1000)
        windows = (limits.get("unifiedWindows", {}).get(name) for name in ("five_hour", "seven_day"))
        self.state.usage = binding(
            Usage.after(100 * window["utilization"], window["resetsAt"]) for window in windows if window
        )

    def _read_assistant(self, event: Json) -> None:
        self.state.cause = None
        is_subagent = bool(event.get("parent_tool_use_id"))
        for part in event["message"]["content"]:
            if part["type"] == "text" and not is_subagent:
                self.say(str(part["text"]))
            elif part["type"] == "tool_use":
                self._read_tool_use(part)
        if self._context_size and not is_subagent:
            used = sum(event["message"]["usage"].get(key) or 0 for key in _INPUT_KEYS)
            self.emit(ContextChanged(used, self._context_size))

    def _read_tool_use(self, call: Json) -> None:
        name, given = call["name"], call.get("input") or {}
        if name == "StructuredOutput":
            self.say(json.dumps(given, ensure_ascii=False))
        elif name == "TodoWrite":
            self.note_plan((todo["content"], todo["status"]) for todo in given["todos"])
        elif name == "TaskUpdate":
            text, state = self._plan[given["taskId"]]
            self._plan[given["taskId"]] = given.get("subject", text), given.get("status", state)
            self.note_plan(self._plan.values())
        elif name not in _PLAN_TOOLS:
            self.use_tool(line := tool_line(name, given))
            if line.kind == OutputKind.RUN:
                self._commands.add(call["id"])

    def _read_tool_results(self, event: Json) -> None:
        # A result tells the cost only at the turn's end, which is too late for a cap.
        self.process.send(control_request("get_session_cost"))
        for part in event["message"]["content"]:
            if part["type"] == "tool_result" and (
                part.get("is_error") or part["tool_use_id"] in self._commands
            ):
                self.show(OutputLine(OutputKind.OUTPUT, _text_of(part.get("content"))))
        match event.get("tool_use_result"):
            case {"task": {"id": task_id, "subject": subject}} if task_id not in self._plan:
                self._plan[task_id] = subject, StepState.PENDING
                self.note_plan(self._plan.values())
            case {"type": "create", "filePath": path, "content": content}:
                self.show(changed_line(path, len(content.splitlines()), 0))
            case {"filePath": path, "structuredPatch": hunks}:
                self.show(changed_by_hunks(path, (line for hunk in hunks for line in hunk["lines"])))
