"""Having an agent propose the cards into which one card is split."""

import asyncio

from kanban_desktop.loop import prompts
from kanban_desktop.loop.card_reader import CardReader
from kanban_desktop.loop.reports import SplitReport
from kanban_desktop.model.split_proposal import MOST_CARDS, SplitProposal
from kanban_desktop.ops import queries, split_proposals

_HAS_PARTS = "It has these parts already. Propose only what they leave out:"


async def propose(reader: CardReader, card_id: str, stop: asyncio.Event) -> SplitProposal | None:
    """The proposal is kept with the card, and nothing is added. None if it was stopped."""
    board = reader.board
    detail = await asyncio.to_thread(board.call, queries.show, card_id)
    present = await asyncio.to_thread(lambda: split_proposals.parts_of(board.snapshot(), card_id))
    titles = prompts.quote("\n".join(one.title for one in present))
    parts = f"\n\n{_HAS_PARTS}\n{titles}" if present else ""
    if not (report := await reader.read("split", detail, SplitReport, stop, most=MOST_CARDS, parts=parts)):
        return None
    await asyncio.to_thread(board.call, split_proposals.propose, card_id, report.proposed)
    return SplitProposal(report.proposed)
