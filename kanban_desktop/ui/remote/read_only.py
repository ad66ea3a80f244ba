"""What the window says of a board whose server is away."""

from kanban_desktop.model.clock import in_words, time_of_day
from kanban_desktop.model.snapshot import Snapshot
from kanban_desktop.ui.language import tr


def read_only_words(board: Snapshot, now: int) -> str:
    return tr(
        "Offline. This is a read-only copy from {time}, {age} ago. {offline} It goes live by itself when "
        "the server is back, and what you type is kept.",
        time=time_of_day(board.heard_at, now),
        age=in_words(now - board.heard_at),
        offline=board.offline,
    )
