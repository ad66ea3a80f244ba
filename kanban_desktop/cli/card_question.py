"""`kanban task ask`."""

import asyncio
import sys
from argparse import Namespace
from collections.abc import Sequence

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.cli.signals import on_signals
from kanban_desktop.loop import card_question, payments
from kanban_desktop.loop.payments import AgentPayment, Notice
from kanban_desktop.model.questions import AnsweredQuestion, CodeLine
from kanban_desktop.ops import queries
from kanban_desktop.ops.board import Board


async def warn_of_billing(paid: Sequence[AgentPayment], max_cost: float) -> float:
    """Every time: to count as told here would silence the warning before a whole run."""
    for one in payments.untold(paid, Notice.WARNED):
        output.warn(f"Warning: {one.in_words()}{one.way_to_subscription()}")
    return max_cost


async def _answer(board: Board, card_id: str, text: str, line: CodeLine | None) -> AnsweredQuestion | None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    on_signals(lambda: loop.is_closed() or loop.call_soon_threadsafe(stop.set))
    if not (question := await card_question.prepare(board, card_id, text, line, warn_of_billing)):
        return None
    if sys.stderr.isatty():
        output.warn(f"Asking {question.agent.label}. Ctrl+C stops.")
    return await card_question.ask(board, question, stop)


@board_lookup.with_board
def ask(options: Namespace, board: Board) -> None:
    line = None if options.line is None else CodeLine.typed(options.line)
    card_id = board.call(queries.show, options.card).card.id
    if not (answered := asyncio.run(_answer(board, card_id, options.text, line))):
        raise KeyboardInterrupt
    values = {
        "card": card_id,
        "question": answered.question,
        "path": answered.line.path if answered.line else None,
        "line": answered.line.number if answered.line else None,
        "answer": answered.answer,
        "agent": answered.agent,
        "resumed": answered.is_resumed,
        "warning": answered.warning or None,
    }
    output.emit(options, values, answered.answer)
    if answered.warning and not options.json:
        output.warn(answered.warning)
