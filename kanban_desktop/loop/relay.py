"""The way from a sandbox to the board: a socket, behind which `kanban` runs outside as that agent."""

import os
import selectors
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kanban_desktop.agents.spawn import server_token
from kanban_desktop.bundled import kanban_command
from kanban_desktop.loop import agent_variables
from kanban_desktop.model.message import Message
from kanban_desktop.ops.board import Board
from kanban_desktop.process import start
from kanban_desktop.process.bubblewrap import Mount, MountKind
from kanban_desktop.process.process_tree import marks
from kanban_desktop.sandbox import relay_protocol, scratch_folders
from kanban_desktop.store import disk

# Further connections wait their turn.
_MOST_AT_ONCE = 16
_TICK_S = 0.1


def _launch_for(board: Board, card_id: str) -> start.PreparedLaunch:
    variables = {**marks(board.folder.root, board.actor.session), **server_token()}
    variables[relay_protocol.CARD_VARIABLE] = card_id
    variables |= agent_variables.of_server(board)
    return start.prepare(kanban_command(), board.folder.project, variables)


def _serve(listener: socket.socket, launch: start.PreparedLaunch, closing: threading.Event) -> None:
    running: list[start.Running] = []
    with selectors.DefaultSelector() as selector:
        selector.register(listener, selectors.EVENT_READ)
        while not closing.is_set():
            running = [process for process in running if process.poll() is None]
            if len(running) >= _MOST_AT_ONCE:
                closing.wait(_TICK_S)
            elif selector.select(_TICK_S):
                # The client says that it got no answer.
                with suppress(OSError), listener.accept()[0] as connection:
                    running.append(start.serve(launch, connection.fileno()))
    for process in running:
        process.kill()
        process.wait()


def _listen(listener: socket.socket, folder: Path) -> None:
    """By way of /proc, since a socket's path may have only 107 bytes."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        listener.bind(f"/proc/self/fd/{handle}/{relay_protocol.SOCKET_NAME}")
    finally:
        os.close(handle)
    listener.listen()


@contextmanager
def opened(board: Board, card_id: str) -> Iterator[Mount]:
    """Blocks. `board` acts as the agent. Gives the mount that puts the socket into its sandbox."""
    with ExitStack() as stack:
        with disk.saving(Message("the relay's socket")):
            folder = stack.enter_context(scratch_folders.made())
            (folder / relay_protocol.BOARD_NAME).write_bytes(os.fsencode(board.folder.root))
            _listen(listener := stack.enter_context(relay_protocol.new_socket()), folder)
            arguments = (listener, _launch_for(board, card_id), closing := threading.Event())
        thread = threading.Thread(target=_serve, args=arguments, name="relay", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(closing.set)
        yield Mount(MountKind.READ, Path(relay_protocol.FOLDER), folder)
