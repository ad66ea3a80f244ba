"""Cards that git has put back to an earlier state, or taken away, since they were last written."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

from kanban_desktop.model.message import Message


class RevertCause(StrEnum):
    # A card that the loop is working on has git's conflict marks.
    CONFLICTED = "conflicted"
    # Git is halfway through a command, such as a rebase.
    BUSY = "busy"
    STASHED = "stashed"
    SWITCHED = "switched"
    # Git has no copy of the later state, as after `git checkout .`.
    DISCARDED = "discarded"


WORDS = {
    RevertCause.CONFLICTED: Message(
        "A card in work has a merge conflict. It comes back with `kanban doctor --fix`."
    ),
    RevertCause.BUSY: Message(
        "Git is in the middle of a rebase or another command. The board waits for its end."
    ),
    RevertCause.STASHED: Message(
        "The board's latest changes are in a git stash. They come back with `git stash pop`."
    ),
    RevertCause.SWITCHED: Message(
        "The board's latest changes are on another branch. They come back when you switch to it."
    ),
    RevertCause.DISCARDED: Message(
        "Git has discarded the board's latest changes. The loop brings them back from its copy."
    ),
}


class RevertedCard(NamedTuple):
    file: str
    cause: RevertCause
    # It happened during the run that is going on.
    is_in_run: bool


class RevertedCards(NamedTuple):
    # By id.
    cards: Mapping[str, RevertedCard] = MappingProxyType({})
    # During a run. A rebase refuses to go on over changed files, whichever they are.
    is_rebasing: bool = False

    @property
    def cause(self) -> RevertCause | None:
        """Of the running loop's wait."""
        causes = {card.cause for card in self.cards.values() if card.is_in_run}
        return (
            RevertCause.BUSY
            if self.is_rebasing
            else next((one for one in RevertCause if one in causes), None)
        )

    @property
    def for_run(self) -> str:
        return WORDS[self.cause] if self.cause else ""

    def for_card(self, card_id: str) -> str:
        if card_id in self.cards:
            return WORDS[self.cards[card_id].cause]
        return WORDS[RevertCause.BUSY] if self.is_rebasing else ""
