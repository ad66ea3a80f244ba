"""Sends notices in the background, so that no run waits for one."""

import threading
import time

from kanban_desktop.notices import addresses
from kanban_desktop.notices.addresses import NoticeAddress
from kanban_desktop.notices.phone_notice import PhoneNotice

# How long a notice waits for the one before it, so that they arrive in order unless that one hangs.
_IN_ORDER_S = 5
AT_EXIT_S = 20


class _Delivery(threading.Thread):
    """A daemon, since a service that hangs must not keep the program from ending."""

    def __init__(self, address: NoticeAddress, notice: PhoneNotice, earlier: threading.Thread | None) -> None:
        super().__init__(name="notice", daemon=True)
        self.address, self._notice, self._earlier = address, notice, earlier

    def run(self) -> None:
        if self._earlier:
            self._earlier.join(_IN_ORDER_S)
            self._earlier = None
        addresses.send(self.address, self._notice)


class Outbox:
    def __init__(self) -> None:
        self._latest: dict[str, _Delivery] = {}

    def post(self, notice: PhoneNotice) -> None:
        """Returns at once. Each address has its own thread, so one that hangs holds up no other."""
        for address in addresses.listed():
            if address.wants(notice):
                delivery = _Delivery(address, notice, self._latest.get(address.name))
                self._latest[address.name] = delivery
                delivery.start()


def wait_before_exit() -> list[str]:
    """Gives this process's notices a last while to leave. Returns the addresses that have not answered."""
    deliveries = [thread for thread in threading.enumerate() if isinstance(thread, _Delivery)]
    deadline = time.monotonic() + AT_EXIT_S
    for delivery in deliveries:
        delivery.join(max(deadline - time.monotonic(), 0))
    return sorted({delivery.address.name for delivery in deliveries if delivery.is_alive()})
