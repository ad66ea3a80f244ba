"""`kanban remote`. A token is never an argument, which the machine's other users see."""

import getpass
import sys
from argparse import Namespace

from kanban_desktop.cli import board_lookup, output
from kanban_desktop.model.address import is_in_the_clear
from kanban_desktop.model.errors import AuthError, UsageError
from kanban_desktop.remote import connecting, connections
from kanban_desktop.store.folder import BoardFolder


def _typed_token(options: Namespace, server: str) -> str:
    """Empty if there is one already."""
    if options.token_stdin:
        return connections.as_token(sys.stdin.read(200))
    try:
        connections.token_for(server)
    except AuthError:
        if not sys.stdin.isatty():
            raise
        return connections.as_token(getpass.getpass("Token: "))
    return ""


def _print_connection(options: Namespace, folder: BoardFolder) -> None:
    values = {"folder": str(folder.project), "server": None, "project": None, "machine": None}
    text = f"{folder.project} is connected to no server."
    if address := board_lookup.address_of(options, folder):
        machine = connections.machine_of(folder)
        values |= {**address._asdict(), "machine": machine}
        text = f"{folder.project} works on {address.project} at {address.server}, as {machine}."
    output.emit(options, values, text)


def connect(options: Namespace) -> None:
    folder = board_lookup.nearest_folder(options)
    if not (address := board_lookup.address_of(options, folder)):
        raise UsageError("Say which server, with --server.")
    if is_in_the_clear(address.server):
        output.warn("With http:// the token crosses the network in the clear.")
    connecting.connect(folder, address, _typed_token(options, address.server))
    if folder.columns.exists():
        output.warn(f"The cards in {folder.root} stay as they are, and are not used while it is connected.")
    _print_connection(options, folder)


def disconnect(options: Namespace) -> None:
    connections.forget(folder := board_lookup.nearest_folder(options))
    _print_connection(options, folder)


def show(options: Namespace) -> None:
    _print_connection(options, board_lookup.nearest_folder(options))
