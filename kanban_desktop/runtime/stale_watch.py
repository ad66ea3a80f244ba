"""Looking now and then whether the green cards in review still deserve it. No file of the board says."""

from kanban_desktop.loop.threads import on_own_thread
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.vocabulary import ProofKind, Role
from kanban_desktop.runtime.context import CoalescedTask, RuntimeContext

EVERY_S = 30.0


def _has_green_card(board: Snapshot) -> bool:
    in_review = (
        card for column in board.columns if column.acts_as == Role.VERIFY for card in board.lane(column)
    )
    return any(not card.for_ai and card.proof_kind is ProofKind.PASSED for card in in_review)


class StaleResultWatch:
    def __init__(self, context: RuntimeContext) -> None:
        self._context = context
        self._refresh = CoalescedTask(context, lambda: on_own_thread(self._refresh_cards))
        self.is_active = False

    def start(self) -> None:
        self._context.every(EVERY_S, self.look)

    def notice(self, board: Snapshot) -> None:
        """It looks at once when the first green card shows, as when the board opens."""
        was_active, self.is_active = self.is_active, _has_green_card(board)
        if not was_active:
            self.look()

    def look(self) -> None:
        if self.is_active and not self._context.is_server_away:
            self._refresh.request()

    def _refresh_cards(self) -> None:
        # It brings pydantic, which the first paint does without.
        from kanban_desktop.delivery import stale_results

        stale_results.refresh(self._context.board)
