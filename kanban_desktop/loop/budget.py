"""How many more dispatches a run may make, and how much more it may spend."""

from kanban_desktop.model.message import Message
from kanban_desktop.model.spending import dollars
from kanban_desktop.model.text import counted


def cap_reached(max_cost: float) -> str:
    return Message(
        "Reached the spending cap of {cap}. Raise or clear `loop.max_cost`.", cap=dollars(max_cost)
    )


class Budget:
    """A limit of 0 is no limit."""

    def __init__(self, limit: int, max_cost: float = 0) -> None:
        self.limit, self.spent = limit, 0
        # In dollars, as far as the CLIs report any.
        self.max_cost, self.cost = max_cost, 0.0
        # The cards whose attempt has yet to launch its agent. Each is owed one dispatch.
        self._reserved: set[str] = set()

    @property
    def cost_left(self) -> float | None:
        return max(0, round(self.max_cost - self.cost, 8)) if self.max_cost else None

    def cap_reached(self) -> str:
        return cap_reached(self.max_cost)

    def refusal(self) -> str:
        """Why there can be no further dispatch, if there can be none."""
        if self.cost_left == 0:
            return self.cap_reached()
        if not self.limit or self.spent + len(self._reserved) < self.limit:
            return ""
        return Message(
            "Reached the budget of {cap}; no credits ran out. Raise or clear `loop.max_dispatches`.",
            cap=counted(self.limit, "dispatch", "dispatches"),
        )

    def reserve(self, card_id: str) -> None:
        self._reserved.add(card_id)

    def release(self, card_id: str) -> None:
        self._reserved.discard(card_id)

    def spend(self, card_id: str) -> str:
        """Counts one dispatch for the card, or returns the refusal."""
        self.release(card_id)
        if not (refusal := self.refusal()):
            self.spent += 1
        return refusal
