"""Requests with no time limit, so that a test which sees a stop end needs no clock to know why it did.

As a script, it is `kanban` with such requests.
"""

from kanban_desktop.cli.main import main
from kanban_desktop.remote.http import Connection

_A_DAY_S = 86_400
_ASK = Connection.ask


def asking(has_limit=lambda path: False):
    """To stand in for `Connection.ask`."""

    def ask(self, method, path, *arguments, **options):
        limits = {} if has_limit(path) else {"wait_s": _A_DAY_S, "connect_s": _A_DAY_S}
        return _ASK(self, method, path, *arguments, **options | limits)

    return ask


if __name__ == "__main__":
    Connection.ask = asking()
    raise SystemExit(main())
