"""Opening a folder's board, wherever its cards are."""

from kanban_desktop.model.address import Address
from kanban_desktop.model.errors import NoBoardError
from kanban_desktop.model.events import Actor
from kanban_desktop.model.message import Message
from kanban_desktop.ops.board import Board, LocalBoard, this_person
from kanban_desktop.remote import connections
from kanban_desktop.remote.viewing import Viewer
from kanban_desktop.store.folder import BoardFolder


def open_at(
    folder: BoardFolder,
    address: Address | None,
    actor: Actor | None = None,
    *,
    live: bool = False,
    viewer: Viewer | None = None,
) -> Board:
    if not address:
        if folder.remote_mark.exists() and not folder.columns.exists():
            raise NoBoardError(
                Message(
                    "{project} has been used with a server's board, but is connected to none. Run "
                    "`kanban remote connect`, or make a board here with `kanban init`.",
                    project=folder.project,
                )
            )
        return LocalBoard(folder, actor, live=live)
    # Imported here: it takes longer than a whole local command.
    from kanban_desktop.remote.board import RemoteBoard

    token = connections.token_for(address.server)
    connections.mark(folder)
    return RemoteBoard(
        folder,
        address,
        token,
        connections.machine_of(folder),
        actor or this_person(),
        live=live,
        viewer=viewer,
    )


def open_saved(folder: BoardFolder, *, live: bool = False) -> Board:
    return open_at(folder, connections.saved(folder), live=live)
