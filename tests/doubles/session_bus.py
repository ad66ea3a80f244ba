"""A session bus of the test's own, and a desktop on it that can be asked to stay awake."""

import subprocess
import threading
from contextlib import contextmanager, suppress

# It starts no service by itself, so nothing of the machine's desktop can come up on it.
_CONFIG = """<busconfig><type>session</type><listen>unix:path={path}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""


@contextmanager
def session_bus(folder):
    """Yields its address."""
    (config := folder / "bus.conf").write_text(_CONFIG.format(path=folder / "bus"))
    command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as daemon:
        try:
            yield daemon.stdout.readline().strip()
        finally:
            daemon.terminate()


@contextmanager
def gnome_session(address):
    """Yields the names of the methods that have been called."""
    from jeepney import HeaderFields, MessageType, new_method_return
    from jeepney.bus_messages import message_bus
    from jeepney.io.blocking import open_dbus_connection

    calls, done = [], threading.Event()

    def serve():
        while not done.is_set():
            with suppress(TimeoutError):
                if (message := bus.receive(timeout=0.02)).header.message_type is MessageType.method_call:
                    calls.append(name := message.header.fields[HeaderFields.member])
                    bus.send(new_method_return(message, *(("u", (7,)) if name == "Inhibit" else ())))

    with open_dbus_connection(address) as bus:
        bus.send_and_get_reply(message_bus.RequestName("org.gnome.SessionManager"))
        (thread := threading.Thread(target=serve)).start()
        try:
            yield calls
        finally:
            done.set()
            thread.join()
