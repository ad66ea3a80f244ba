"""`kanban loop questions`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.cli.agent_reading import with_reader
from kanban_desktop.loop import question_pass
from kanban_desktop.loop.question_pass import PassResult
from kanban_desktop.model.card import Summary, short_id
from kanban_desktop.model.errors import BoardError, ConflictError, MissingCardError
from kanban_desktop.model.text import counted, printable, quoted
from kanban_desktop.ops import early_questions
from kanban_desktop.ops.board import Board
from kanban_desktop.ops.early_questions import EarlyAnswer, WaitingCard


def _read_cards(options: Namespace, board: Board) -> PassResult:
    if not (cards := question_pass.to_read(board, again=options.again)):
        return PassResult()

    def begins(number: int, card: Summary) -> None:
        if sys.stderr.isatty():
            output.warn(f"Reading {number} of {len(cards)}: {card.title}")

    return with_reader(
        board, options.agent, lambda reader, stop: question_pass.run(reader, cards, stop, begins)
    )


def _take_answers(board: Board) -> None:
    """Each is saved as it is given. The questions go to standard error, which leaves the output to --json."""
    for card in board.call(early_questions.waiting):
        print(printable(f"\n{short_id(card.id)}  {card.title}"), file=sys.stderr)
        for question in card.questions:
            print(printable(f"  {question}\n  Answer (Enter skips): "), end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                return
            try:
                board.call(early_questions.answer, [EarlyAnswer(card.id, question, line.strip())])
            except (ConflictError, MissingCardError) as error:
                output.warn(f"{error} This answer was not saved: {line.strip()}")


def _account(result: PassResult) -> Iterator[str]:
    if result.read or result.failed or result.left:
        yield f"Read {counted(len(result.read), 'card', 'cards')}."
    else:
        yield "No queued card is new or changed."
    yield from (f"Not read: {quoted(one.title)}. {one.reason}" for one in result.failed)
    if result.left:
        yield f"{result.cut_short} Still to read: {counted(len(result.left), 'card', 'cards')}."


def _listed(waiting: Sequence[WaitingCard]) -> Iterator[str]:
    for card in waiting:
        yield f"\n{short_id(card.id)}  {card.title}"
        yield from (f"  {number}. {question}" for number, question in enumerate(card.questions, 1))
    if waiting:
        yield "\nThese cards wait. `kanban loop questions --answer` takes your answers one by one."
    else:
        yield "No question waits for you."


@board_lookup.with_board
def run(options: Namespace, board: Board) -> int:
    reads = not (options.list or options.answer)
    if not reads and (options.again or options.agent):
        options.refuse("--list and --answer ask no agent, so they do not go with --again or --agent")
    result = _read_cards(options, board) if reads else PassResult()
    if options.answer:
        _take_answers(board)
    waiting = board.call(early_questions.waiting)
    values = {
        "read": result.read,
        "failed": [{"card": one.id, "reason": one.reason} for one in result.failed],
        "left": result.left,
        "cut_short": result.cut_short or None,
        "waiting": [{"card": one.id, "title": one.title, "questions": one.questions} for one in waiting],
    }
    lines = [*(_account(result) if reads else ()), *_listed(waiting)]
    output.emit(options, values, "\n".join(lines).strip())
    if result.was_stopped:
        raise KeyboardInterrupt
    return BoardError.code if result.failed else 0
