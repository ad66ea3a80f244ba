"""Being told to stop."""

import signal
from collections.abc import Callable


def on_signals(stop: Callable[[], object]) -> None:
    # SIGHUP is the terminal closing: what we started, in its own session, would otherwise work on unseen.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        is_under_nohup = name == "SIGHUP" and number and signal.getsignal(number) == signal.SIG_IGN
        if number and not is_under_nohup:
            signal.signal(number, lambda *_: stop())
