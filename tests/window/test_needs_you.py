"""The count that the window keeps by changes must be the one that a look at every card gives."""

import random

from kanban_desktop.model.card import AI, HUMAN, Summary
from kanban_desktop.model.columns import DEFAULT_COLUMNS
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.model.status_line import most_pressing, status_line_of
from kanban_desktop.ui.needs_you import NeedsYou


def any_card(rng, file):
    def rarely(text):
        return text if rng.random() < 0.08 else ""

    return Summary(
        file,
        rng.randrange(1000),
        rarely("twin") or file,
        "Title",
        rarely("nowhere") or rng.choice(DEFAULT_COLUMNS.all).id,
        rng.random(),
        rng.choice([None, AI, HUMAN]),
        depends_on=(str(rng.randrange(12)),) * rng.randrange(2),
        **{name: rarely("So") for name in ("blocked", "stopped", "lands_on", "forced", "broken", "proof")},
    )


def test_it_follows_any_series_of_changes():
    rng, board, kept, seen = random.Random(9), Snapshot(DEFAULT_COLUMNS), NeedsYou(), set()
    for _ in range(1500):
        file = str(rng.randrange(12))
        board = board.with_cards({file: any_card(rng, file) if rng.random() < 0.9 else None})
        expected = most_pressing((card, status_line_of(board, card)) for card in board)
        assert kept.on(board) == expected
        seen |= {now.state for _, now in expected}
    assert seen >= {"twin", "lost", "yours", "review", "blocked", "broken"}
