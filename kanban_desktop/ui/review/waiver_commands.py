"""Records a person's waivers, and has work that was already checked checked again."""

from kanban_desktop.model.card import Summary
from kanban_desktop.model.waivers import Waiver
from kanban_desktop.ops import delivery
from kanban_desktop.ui.loop.control import LoopControl
from kanban_desktop.ui.review.work_commands import WorkCommands
from kanban_desktop.ui.session import BoardSession


class WaiverCommands:
    def __init__(self, session: BoardSession, work: WorkCommands, loop: LoopControl) -> None:
        self._session, self._work, self._loop = session, work, loop
        # By card, until they are recorded and the checks that follow have ended.
        self.asked: dict[str, frozenset[Waiver]] = {}
        self._unrecorded: set[str] = set()

    def ask(self, card: Summary, waivers: frozenset[Waiver]) -> None:
        is_under_way = card.id in self.asked
        self.asked[card.id] = waivers
        self._unrecorded.add(card.id)
        if not is_under_way:
            self._session.spawn(self._carry_out(card))
        else:
            self._work.stop(card)

    def _is_left_to_others(self, card: Summary) -> bool:
        """The checks follow an agent's turn anyway, and a running loop checks its own cards."""
        board = self._session.snapshot
        now = board.card(card.id)
        if not now or card.id in board.leases:
            return True
        return self._loop.is_running and now.for_ai and not now.blocked

    async def _carry_out(self, card: Summary) -> None:
        try:
            while card.id in self._unrecorded:
                self._unrecorded.remove(card.id)
                waivers = self.asked[card.id]
                # Not an edit to undo: that would take the waiver back, and leave the proof that rests on it.
                await self._session.call(
                    delivery.waive,
                    card.id,
                    behaviour_stays=Waiver.BEHAVIOUR_STAYS in waivers,
                    tests_may_change=Waiver.TESTS_MAY_CHANGE in waivers,
                )
                if card.proof and card.id not in self._unrecorded and not self._is_left_to_others(card):
                    await self._work.check_again([card])
        finally:
            del self.asked[card.id]
            self._unrecorded.discard(card.id)
            self._work.progressed.emit()
