import threading

import pytest

from kanban_desktop.loop import landing_driver
from kanban_desktop.model.errors import BoardError
from kanban_desktop.ops import cards
from tests.helpers import add_for_ai, titles


def test_a_command_lands_the_queue_as_far_as_its_own_card(shop, live, board, run_loop):
    first, second = (add_for_ai(live, title) for title in ("First", "Second"))
    run_loop()
    board.call(cards.accept, first)
    board.call(cards.accept, second)
    stop = threading.Event()
    landing_driver.wait_for(board, first, stop)
    stop.set()
    with pytest.raises(BoardError, match="still in the landing queue"):
        landing_driver.wait_for(board, second, stop)
    assert titles(board, "done") == ["First"]
