"""`kanban license`. The key is never an argument, which any user of the machine could read."""

import getpass
import sys
from argparse import Namespace

from kanban_desktop.cli import output
from kanban_desktop.license import activation, license_status
from kanban_desktop.license.polar import Polar
from kanban_desktop.model.errors import UsageError
from kanban_desktop.ops.board import now_ms


def run(options: Namespace) -> None:
    match options.verb:
        case "activate":
            if options.refused:
                raise UsageError("Give the key at the prompt, or on standard input. It was not used.")
            activation.enter(
                getpass.getpass("License key: ") if sys.stdin.isatty() else sys.stdin.read(1000), now_ms()
            )
        case "deactivate":
            activation.give_up()
        case "trial":
            activation.start_trial(now_ms())
        case _:
            activation.check(now_ms(), at_once=getattr(options, "check", False))
    now, (keyring, told) = license_status.of(license_status.read(), now_ms()), activation.keyring_state()
    can_validate = Polar.of_this_build() is not None
    values = {"pro": now.is_pro, "state": now.state, "message": now.message, "pro_until": now.pro_until}
    lines = [
        now.message,
        told * (told not in now.message),
        license_status.CANNOT_VALIDATE * (not can_validate),
    ]
    output.emit(
        options, values | {"keyring": keyring, "can_validate": can_validate}, "\n".join(filter(None, lines))
    )
