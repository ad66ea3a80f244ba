"""The connection over which wakepy asks a Linux desktop. Only Linux has its library."""

from contextlib import ExitStack
from typing import Any

from wakepy import DBusAdapter
from wakepy.dbus_adapters.jeepney import JeepneyDBusAdapter


def closed_with(held: ExitStack) -> type[DBusAdapter]:
    """Works around two habits of wakepy 1.0, and can go when both have."""

    class ClosingAdapter(JeepneyDBusAdapter):
        def _create_new_connection(self, bus: Any = "SESSION") -> Any:
            """Wakepy leaves it open if the desktop refuses."""
            connection = super()._create_new_connection(bus)
            held.callback(connection.close)
            return connection

        def close_connections(self) -> None:
            """Wakepy's own collects garbage, which would destroy Qt's objects on the wrong thread."""

    return ClosingAdapter
