"""The names of the drawer's tabs."""

from enum import StrEnum, auto


class DrawerTab(StrEnum):
    """In the order shown, which is also that of their keys, Ctrl+1 to 7."""

    OVERVIEW = auto()
    TIMELINE = auto()
    HANDOFFS = auto()
    PLAN = auto()
    CHANGES = auto()
    CHECKS = auto()
    AGENT = auto()

    @property
    def action(self) -> str:
        """The name of the action that shows it."""
        return f"card.show_{self}"
