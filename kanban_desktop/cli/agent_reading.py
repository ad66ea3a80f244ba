"""What the commands share that have an agent read cards."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TypeVar

from kanban_desktop.cli import output
from kanban_desktop.cli.card_question import warn_of_billing
from kanban_desktop.cli.signals import on_signals
from kanban_desktop.loop import card_reader
from kanban_desktop.loop.card_reader import CardReader
from kanban_desktop.ops.board import Board

T = TypeVar("T")


def with_reader(board: Board, agent: str, work: Callable[[CardReader, asyncio.Event], Awaitable[T]]) -> T:
    """A signal sets the event, since the agent is in its own session and would outlive us."""

    async def run() -> T:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        before = {number: signal.getsignal(number) for number in signal.valid_signals()}
        on_signals(lambda: loop.call_soon_threadsafe(stop.set))
        try:
            reader = await card_reader.prepare(board, agent, warn_of_billing)
            assert reader, "a command warns of billing, and does not ask"
            if sys.stderr.isatty():
                output.warn(f"Asking {reader.agent.label}. Ctrl+C stops.")
            return await work(reader, stop)
        finally:
            for number, handler in before.items():
                if signal.getsignal(number) is not handler:
                    signal.signal(number, handler)

    return asyncio.run(run())
