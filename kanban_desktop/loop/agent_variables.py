"""The KANBAN_ variables that tell an agent what it is launched for. One with no value is left out."""

from kanban_desktop.agents.request import AgentRequest
from kanban_desktop.model.card import Summary
from kanban_desktop.ops.board import Board


def of_stage(stage: str, request: AgentRequest) -> dict[str, str]:
    variables = {
        "KANBAN_STAGE": stage,
        "KANBAN_MODEL": request.model,
        "KANBAN_THINKING": request.thinking,
        "KANBAN_MCP_CONFIG": request.tools.file if request.tools else "",
    }
    return {name: value for name, value in variables.items() if value}


def of_server(board: Board) -> dict[str, str]:
    """Empty for a local board."""
    address = board.address
    return {"KANBAN_SERVER": address.server, "KANBAN_PROJECT": address.project} if address else {}


def of_card(board: Board, card: Summary) -> dict[str, str]:
    place = of_server(board) or {"KANBAN_CARD_FILE": str(board.folder.cards / card.file)}
    return {"KANBAN_CARD_ID": card.id, **place}
