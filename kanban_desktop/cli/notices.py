"""`kanban notices`. An address is never an argument, which any user of the machine could read."""

import getpass
import os
import sys
from argparse import Namespace

from kanban_desktop.cli import output
from kanban_desktop.model.errors import BoardError, UsageError
from kanban_desktop.notices import addresses
from kanban_desktop.notices.addresses import NoticeAddress
from kanban_desktop.notices.phone_notice import NoticeKind

_NONE = "There is no address. Add one with `kanban notices add`."


def _in_words(address: NoticeAddress) -> str:
    line = f"{address.name}  {address.service}  {', '.join(address.kinds)}"
    return f"{line}\n  The last notice did not arrive: {address.problem}" if address.problem else line


def _kinds(typed: str) -> list[NoticeKind]:
    try:
        return [NoticeKind(word.strip()) for word in typed.split(",")] if typed else list(NoticeKind)
    except ValueError:
        raise UsageError(f"--only takes some of {', '.join(NoticeKind)}, with commas.") from None


def _refuse_an_agent() -> None:
    if os.environ.get("KANBAN_CARD_ID"):
        raise BoardError("Only a person can add or remove an address.")


def add(options: Namespace) -> None:
    _refuse_an_agent()
    if options.refused:
        raise UsageError("Give the address at the prompt, or on standard input. It was not used.")
    kinds = _kinds(options.only)
    addresses.check_name(options.name)
    url = getpass.getpass("Address: ") if sys.stdin.isatty() else sys.stdin.read(10_000)
    added = addresses.add(url, options.name, kinds)
    text = f"{added.name} is in your keyring. Try it with `kanban notices test {added.name}`."
    output.emit(options, added.as_json(), text)


def list_addresses(options: Namespace) -> None:
    found = addresses.listed()
    output.emit(options, [one.as_json() for one in found], "\n".join(map(_in_words, found)) or _NONE)


def send_test(options: Namespace) -> int:
    if not (chosen := [addresses.named(options.name)] if options.name else addresses.listed()):
        raise BoardError(_NONE)
    tried = [address._replace(problem=addresses.send(address)) for address in chosen]
    text = "\n".join(f"{one.name}: {one.problem or 'Sent.'}" for one in tried)
    output.emit(options, [one.as_json() for one in tried], text)
    return BoardError.code if any(one.problem for one in tried) else 0


def remove(options: Namespace) -> None:
    _refuse_an_agent()
    addresses.remove(options.name)
    output.emit(options, {"removed": options.name}, f"{options.name} is removed, from the keyring too.")
