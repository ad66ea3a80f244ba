"""One turn while its process runs: its events, its timeouts, and how it ended."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from time import monotonic
from typing import NamedTuple

from kanban_desktop.agents.agent_process import AgentProcess
from kanban_desktop.agents.driver import Driver
from kanban_desktop.agents.events import AgentEvent, TurnEnded, TurnEnding
from kanban_desktop.agents.output import OutputKind, OutputLine
from kanban_desktop.agents.pictures import PictureQueue
from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.agents.transcript import TranscriptWriter
from kanban_desktop.agents.turn import Turn, TurnContext
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import Cause

_TICK_S = 0.5
# How long a CLI gets to end its turn when asked to, and to save its conversation and exit after a turn.
_WIND_DOWN_S = 3.0


class TurnLimits(NamedTuple):
    idle_s: float
    total_s: float
    stop: asyncio.Event


def _duration(seconds: float) -> str:
    return (
        Message("{count} minutes", count=f"{seconds / 60:g}")
        if seconds >= 120
        else Message("{seconds} seconds", seconds=f"{seconds:g}")
    )


def _exit_error(code: int, output: str) -> str:
    if code > 0 and output:
        return Message("It exited with code {code}: {output}", code=code, output=output)
    if code > 0:
        return Message("It exited with code {code}.", code=code)
    if output:
        return Message("It was ended by signal {signal}: {output}", signal=-code, output=output)
    return Message("It was ended by signal {signal}.", signal=-code)


class RunningTurn:
    def __init__(
        self,
        driver: Driver,
        request: AgentRequest,
        process: AgentProcess,
        writer: TranscriptWriter,
        unheard: list[str],
        pictures: PictureQueue,
        limits: TurnLimits,
    ) -> None:
        self._process, self._writer, self._limits = process, writer, limits
        self._events, self._has_news = deque[AgentEvent](), asyncio.Event()
        context = TurnContext(request, process, writer.add, self._emit, unheard, pictures.for_note)
        self.turn: Turn = driver.turn(context)
        process.before_reading, process.on_error_line = writer.flush, self.turn.read_error_line
        process.on_stray_line = lambda line: writer.add(OutputLine(OutputKind.OUTPUT, line))
        self._started = self._looked = monotonic()
        self._cut_short: tuple[TurnEnding, str] | None = None
        self._reading = asyncio.create_task(self._read())

    def _emit(self, event: AgentEvent) -> None:
        self._events.append(event)
        self._has_news.set()

    async def _read(self) -> None:
        with suppress(EOFError):
            await self.turn.run()

    async def _discard_rest(self) -> None:
        """A CLI that is blocked on a full pipe cannot exit."""
        await asyncio.wait([self._reading])
        while await self._process.read_line() is not None:
            pass

    def cut_short(self, ending: TurnEnding, reason: str = "") -> None:
        self._cut_short = self._cut_short or (ending, reason)
        self._has_news.set()

    @property
    def _has_said_all(self) -> bool:
        state = self.turn.state
        has_ended = state.is_complete or state.is_interrupted or state.error
        return self._reading.done() and bool(has_ended or self._reading.exception())

    def _check_clocks(self) -> None:
        now, limits, state = monotonic(), self._limits, self.turn.state
        if self.turn.awaits_permission:
            # The time that a person takes is neither silence nor work.
            self._process.last_output, self._started = now, self._started + now - self._looked
        self._looked = now
        if now - self._process.last_output > limits.idle_s:
            if self.turn.awaits_model and not state.began:
                words = Message("Its model did not answer in {duration}; it may have been retrying a limit.")
                self.turn.fail(words.format(duration=_duration(limits.idle_s)), Cause.RATE_LIMIT)
                state.is_stalled = state.is_silent = True
            words = Message("It printed nothing for {duration}; it may have been waiting for input.")
            self.cut_short(TurnEnding.TIMEOUT, words.format(duration=_duration(limits.idle_s)))
        elif now - self._started > limits.total_s:
            words = Message("It was still running after {duration}.")
            self.cut_short(TurnEnding.TIMEOUT, words.format(duration=_duration(limits.total_s)))

    async def _watch(self) -> AsyncGenerator[AgentEvent]:
        process, stop = self._process, self._limits.stop
        signals = [asyncio.create_task(event.wait()) for event in (process.exited, stop)]
        self._reading.add_done_callback(lambda _task: self._has_news.set())
        try:
            while not (process.exited.is_set() or self._has_said_all or self._cut_short):
                # One short timer, not one for each line: qasync keeps cancelled timers until they are due.
                signals[2:] = [asyncio.create_task(self._has_news.wait())]
                await asyncio.wait(signals, timeout=_TICK_S, return_when=asyncio.FIRST_COMPLETED)
                signals[2].cancel()
                self._has_news.clear()
                while self._events:
                    yield self._events.popleft()
                if stop.is_set() and not process.exited.is_set():
                    self.cut_short(TurnEnding.STOPPED)
                elif self._writer.error:
                    words = Message("Its transcript could not be written: {error}.", error=self._writer.error)
                    self.cut_short(TurnEnding.EXITED, words)
                elif monotonic() - self._looked >= _TICK_S:
                    self._check_clocks()
                    await self.turn.tick()
                    if self.turn.state.is_stalled:
                        self.cut_short(TurnEnding.TIMEOUT)
                    await asyncio.to_thread(process.tree.look)
        finally:
            for task in signals:
                task.cancel()
            await asyncio.wait(signals)

    async def _wind_down(self) -> None:
        """A CLI that ends in good order tells what the turn cost, and saves its conversation."""
        process = self._process
        if process.exited.is_set():
            return
        await asyncio.to_thread(process.tree.look)
        if not self._reading.done() and self.turn.interrupt():
            await asyncio.wait([self._reading], timeout=_WIND_DOWN_S)
        if self._has_said_all and not process.exited.is_set():
            process.close_input()
            with suppress(TimeoutError):
                await asyncio.wait_for(process.exited.wait(), _WIND_DOWN_S)

    def _ending(self, exit_code: int | None) -> TurnEnded:
        state, complaint = self.turn.state, self._process.complaint
        ending, error = self._cut_short or (TurnEnding.EXITED, "")
        # It came to its own end before the interrupt reached it.
        if state.is_complete and ending in (TurnEnding.INTERRUPTED, TurnEnding.OVER_BUDGET):
            ending = TurnEnding.EXITED
        if state.cause is Cause.COST_CAP and ending is not TurnEnding.STOPPED:
            return TurnEnded(TurnEnding.OVER_BUDGET, state)
        if state.error and ending in (TurnEnding.EXITED, TurnEnding.TIMEOUT):
            return TurnEnded(TurnEnding.EXITED, state, state.error)
        if ending is TurnEnding.EXITED and not error and exit_code and not state.is_complete:
            error = _exit_error(exit_code, complaint or state.last_words.strip())
        return TurnEnded(ending, state, error, complaint)

    async def events(self) -> AsyncGenerator[AgentEvent]:
        discarding = asyncio.create_task(self._discard_rest())
        try:
            async with aclosing(self._watch()) as events:
                async for event in events:
                    yield event
            await self._wind_down()
        finally:
            exit_code = self._process.exit_code
            try:
                await self._process.end(self._reading, discarding)
            finally:
                await self._writer.flush()
        while self._events:
            yield self._events.popleft()
        yield self._ending(exit_code)
