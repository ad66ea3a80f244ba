"""A turn of an agent that speaks the Agent Client Protocol. This is the SDK's client."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

import acp
from acp import schema
from pydantic import ValidationError

from kanban_desktop.agents.acp_agents import AcpDriver
from kanban_desktop.agents.acp_connection import AcpConnection, connected, error_text
from kanban_desktop.agents.acp_tool_calls import ToolCall
from kanban_desktop.agents.events import ContextChanged
from kanban_desktop.agents.output import OutputKind, OutputLine
from kanban_desktop.agents.pictures import Picture, caption
from kanban_desktop.agents.request import Access
from kanban_desktop.agents.retry_watch import LogFollower, RetryWatch
from kanban_desktop.agents.turn import (
    REFUSAL,
    UNKNOWN_SHAPE,
    UNKNOWN_SHAPE_WORDS,
    Turn,
    TurnContext,
    cost_since,
)
from kanban_desktop.model.message import Message
from kanban_desktop.model.text import some
from kanban_desktop.model.vocabulary import Cause

_SIGNED_OUT_CODES = (-32000, 401)
_SPENT_KINDS = ("billing_error", "usageLimitExceeded")
# Some agents end their turn at the first refusal, and have to be told to go on.
_MOST_NUDGES = 8
_QUIET_S = 60.0


class AcpTurn(Turn):
    def __init__(self, context: TurnContext, driver: AcpDriver) -> None:
        super().__init__(context)
        self._driver, self._retries = driver, RetryWatch()
        self._log: LogFollower | None = None
        self._calls: dict[str, ToolCall] = defaultdict(ToolCall)
        # The message that is arriving, and how much of it is in the transcript.
        self._message, self._shown = "", 0
        self._is_prompting = self._was_refused = self._has_noted_quiet = False
        self._is_cancelled = asyncio.Event()

    async def run(self) -> None:
        try:
            async with connected(self.process, self) as connection:
                if await self._open(connection):
                    await self._converse(connection)
        except ConnectionError:
            raise EOFError from None
        except acp.RequestError as error:
            if self._is_cancelled.is_set():
                self.state.is_interrupted = True
            else:
                self._read_failure(error)
        except ValidationError:
            self.fail(UNKNOWN_SHAPE_WORDS)
        finally:
            self._end_message()

    def _read_failure(self, error: acp.RequestError) -> None:
        data = error.data if isinstance(error.data, dict) else {}
        cause = Cause.SIGN_IN if error.code in _SIGNED_OUT_CODES else None
        if data.get("errorKind") in _SPENT_KINDS or data.get("codexErrorInfo") in _SPENT_KINDS:
            cause = Cause.ALLOWANCE
        self.fail(error_text(error), cause)

    async def _open(self, connection: AcpConnection) -> bool:
        request = self.request
        await connection.open_session(str(request.folder), request.tools, request.resume)
        self.state.conversation = connection.session_id if connection.keeps_sessions else ""
        # Several start in a mode that edits and runs without asking.
        await connection.choose_mode(
            ["default", *(("read-only", "ask") if request.access is Access.READ else ())]
        )
        if (
            request.model
            and not self._driver.model_flag
            and not await connection.choose("model", request.model)
        ):
            if offered := list(connection.choices("model")):
                words = Message("It has no model {model}. It offers {offered}.")
                self.fail(words.format(model=request.model, offered=some(offered, 12)), Cause.MODEL)
                return False
            self.show(OutputLine(OutputKind.NOTE, Message("It offers no choice of model.")))
        if request.thinking and not await connection.choose("thought_level", request.thinking):
            self.fail(Message("The agent does not offer that level."), Cause.THINKING)
            return False
        self.state.model = connection.chosen("model")
        if path := self._driver.log_of(connection.session_id):
            self._log = await asyncio.to_thread(LogFollower, path)
        return True

    async def _converse(self, connection: AcpConnection) -> None:
        async def cancel_when_told() -> None:
            await self._is_cancelled.wait()
            self.refuse_all()
            await connection.agent.cancel(session_id=connection.session_id)

        self._is_prompting, cancelling = True, asyncio.create_task(cancel_when_told())
        try:
            pictures = self.request.pictures if connection.takes_pictures else ()
            ending = await self._prompt(connection, self.request.prompt, pictures)
            for _ in range(_MOST_NUDGES):
                if self._was_refused and not (self.state.messages or self._is_cancelled.is_set()):
                    ending = await self._prompt(connection, REFUSAL)
        finally:
            self._is_prompting = False
            cancelling.cancel()
            await asyncio.gather(cancelling, return_exceptions=True)
        if self._is_cancelled.is_set() and (ending == "cancelled" or not self.state.messages):
            self.state.is_interrupted = True
        elif ending == "refusal":
            self.fail(Message("Its model refused to go on."), Cause.ERROR)
        else:
            self.state.is_complete = True

    async def _prompt(self, connection: AcpConnection, text: str, pictures: Sequence[Picture] = ()) -> str:
        self._was_refused = False
        block = schema.TextContentBlock(
            type="text", text=f"{text}\n{caption(pictures)}" if pictures else text
        )
        images = (
            schema.ImageContentBlock(type="image", data=one.base64, mime_type=one.header.media_type)
            for one in pictures
        )
        reply = await connection.agent.prompt(session_id=connection.session_id, prompt=[block, *images])
        self._end_message()
        if self._driver.counts_tokens:
            self._add_tokens(connection.transport.last_result.get("usage"))
        return reply.stop_reason

    def _add_tokens(self, usage: Any) -> None:
        spent = self.state.spent
        with suppress(*UNKNOWN_SHAPE):
            self.note_tokens(
                spent.input_tokens + usage["inputTokens"], spent.output_tokens + usage["outputTokens"]
            )
            self.state.figures = {
                "inputTokens": self.state.spent.input_tokens,
                "outputTokens": self.state.spent.output_tokens,
            }

    def interrupt(self) -> bool:
        self._is_cancelled.set()
        return self._is_prompting

    @property
    def awaits_model(self) -> bool:
        return self._is_prompting and all(call.has_ended for call in self._calls.values())

    def read_error_line(self, line: str) -> None:
        if not self._read_retry(line):
            super().read_error_line(line)

    def _read_retry(self, text: str) -> bool:
        if found := self._driver.retry_pattern and self._driver.retry_pattern.search(text):
            self._retries.failed(found[1], monotonic())
            self.show(OutputLine(OutputKind.NOTE, Message("It is retrying after: {error}", error=found[1])))
        return bool(found)

    async def tick(self) -> None:
        for line in await asyncio.to_thread(self._log.new_lines) if self._log else ():
            self._read_retry(line)
        if not self.state.error and (cause := self._retries.lasting_limit(monotonic())):
            self.fail(self._retries.error, cause)
            self.state.is_stalled = True
        is_quiet = self.awaits_model and monotonic() - self.process.last_output > _QUIET_S
        if is_quiet and not self._has_noted_quiet and not self._retries.error:
            words = Message("Its model has not answered for a minute. It may be retrying a rate limit.")
            self.show(OutputLine(OutputKind.NOTE, words))
        self._has_noted_quiet = is_quiet

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        # Before the prompt, updates replay the conversation's history.
        if not self._is_prompting:
            return
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self._add_tokens((update.field_meta or {}).get("usage"))
                self._read_chunk(text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                if not self._read_retry(text):
                    self._retries.answered()
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._read_tool_call(update)
            case schema.AgentPlanUpdate(entries=entries):
                self.note_plan((entry.content, entry.status) for entry in entries)
            case schema.UsageUpdate(used=used, size=size, cost=cost):
                self.emit(ContextChanged(used, size))
                if cost and cost.currency == "USD":
                    self.note_cost(cost_since(self.request.cost_before, cost.amount))

    def _read_chunk(self, text: str) -> None:
        """Only whole lines are shown, since a secret that is cut in two would not be redacted."""
        self._message += text
        if text.strip():
            self.state.began = True
            self._retries.answered()
        if "\n" in text:
            end = self._message.rindex("\n") + 1
            self.show(OutputLine(OutputKind.SAYS, self._message[self._shown : end]))
            self._shown = end

    def _end_message(self) -> None:
        if self._message.strip():
            self.show(OutputLine(OutputKind.SAYS, self._message[self._shown :]))
            self.remember(self._message)
        self._message, self._shown = "", 0

    def _read_tool_call(self, news: Any, *, is_described: bool = False) -> ToolCall:
        call = self._calls[news.tool_call_id]
        had_ended = call.has_ended
        call.update(news)
        self._retries.answered()
        self._end_message()
        if call.is_planning:
            with suppress(*UNKNOWN_SHAPE):
                self.note_plan([(todo["content"], todo["status"]) for todo in call.arguments["todos"]])
            return call
        # While it is pending, the model may still be writing its arguments.
        if not call.is_shown and (is_described or call.status != "pending"):
            call.is_shown = True
            self.use_tool(call.line())
        if call.has_ended and not had_ended:
            for line in call.results():
                self.show(line)
            self._calls[news.tool_call_id] = ToolCall(status=call.status, is_shown=True)
        return call

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        call = self._read_tool_call(tool_call, is_described=True)
        if not (allow := call.is_allowed(self.request)) and not self._is_cancelled.is_set():
            answers = asyncio.Queue[bool]()
            self.ask(call.request_line(), answers.put_nowait)
            allow = await answers.get()
        self._was_refused = not allow
        if not allow:
            call.status = "failed"
        # Never `allow_always`: the agent would write that to the person's own settings.
        chosen = next(
            (one for one in options if one.kind == ("allow_once" if allow else "reject_once")), None
        )
        if not chosen or self._is_cancelled.is_set():
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        outcome = schema.AllowedOutcome(outcome="selected", option_id=chosen.option_id)
        return schema.RequestPermissionResponse(outcome=outcome)
