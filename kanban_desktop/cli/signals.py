"""Being told to stop."""

import signal
from collections.abc import Callable


def on_signals(stop: Callable[[], object]) -> None:
    # SIGHUP is the terminal closing: what we started, in its own session, would otherwise work on unseen.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and (
            name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN
        ):
            signal.signal(number, lambda *_: stop())
