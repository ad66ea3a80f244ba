"""`kanban serve`."""

import os
import sys
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from kanban_desktop.cli import output
from kanban_desktop.model.address import USUAL_HOST, USUAL_PORT, is_loopback
from kanban_desktop.model.clock import duration
from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.vocabulary import TokenRole
from kanban_desktop.remote import wire
from kanban_desktop.server.host import Host
from kanban_desktop.server.serving import Server
from kanban_desktop.settings import user_folders


def run(options: Namespace) -> None:
    name, port, admin = (
        os.environ.get(f"KANBAN_{one}", "").strip() for one in ("HOST", "PORT", "ADMIN_TOKEN")
    )
    name = options.host or name or USUAL_HOST
    number = wire.checked("KANBAN_PORT", int, port or USUAL_PORT) if options.port is None else options.port
    if options.cert_key and not options.cert:
        raise UsageError("--cert-key goes with --cert.")
    if (term_ms := duration(options.lease)) < 1000 or not options.reap_interval > 0:
        raise UsageError("A lease lasts at least a second, and --reap-interval is over 0.")
    home = Path(options.data).expanduser() if options.data else user_folders.data_folder() / "server"
    with closing(Host(home.resolve(), admin, term_ms)) as host:
        certificate = (options.cert, options.cert_key or options.cert) if options.cert else None
        server = Server(host, (name, number), options.reap_interval, certificate)
        if not (certificate or is_loopback(name)):
            output.warn(
                f"{name} is beyond this machine, and without TLS tokens travel in the clear. "
                "Put a proxy with TLS in front, or use --cert."
            )
        first = None if host.tokens.has_admin() else host.tokens.create("Admin", TokenRole.ADMIN)[1]
        lines = [f"Serving {host.home} on {server.url}"]
        if first:
            lines.append(f"The admin token, shown only now: {first}")
        output.emit(
            options, {"url": server.url, "data": str(host.home), "admin_token": first}, "\n".join(lines)
        )
        sys.stdout.flush()
        server.listen()
