"""The dependency graph, as JSON."""

from typing import Annotated, Any

from kanban_desktop.model.errors import UsageError
from kanban_desktop.model.message import Message
from kanban_desktop.model.snapshot import status_of
from kanban_desktop.ops.declarations import Help, Reading, reads


@reads("board.graph", "graph")
def graph(
    reading: Reading,
    card: Annotated[str | None, Help("only this card, what it waits for, and what waits for it")] = None,
    parent: Annotated[str | None, Help("only the cards under this one", ("--parent",))] = None,
) -> dict[str, Any]:
    """Show which cards wait for which, what is running, and what blocks the most."""
    from kanban_desktop.model.dependency_graph import GraphScope, graph_of

    if card and parent:
        raise UsageError(Message("Give a card or --parent, not both."))
    board = reading.snapshot()
    scope = GraphScope(*(reading.store.named(name).card.id if name else "" for name in (parent, card)))
    found = graph_of(board, scope)
    return {
        "parent": scope.parent or None,
        "chain": scope.chain or None,
        "tasks": [
            {
                "id": node.card.id,
                "title": node.card.title,
                "status": status_of(node.card, board.columns),
                "column_title": board.column_of(node.card).title,
                "state": node.status.state,
                "state_text": node.status.text,
                "layer": node.layer,
                "depends_on": list(node.needs),
                "blocks": node.blocks,
                "outside": node.is_outside,
            }
            for node in found.nodes.values()
        ],
        "running": [one for one in found.nodes if one in board.leases],
        "blockers": found.blockers,
        "cycles": found.cycles,
    }
