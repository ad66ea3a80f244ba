"""What a link to OpenViking asks for, and can do."""

from kanban_desktop.links.spec import Abilities, ConnectorSpec, ListOption, TextOption, TokenAuth
from kanban_desktop.model.message import Message

SPEC = ConnectorSpec(
    kind="openviking",
    label="OpenViking",
    about=Message("The tasks of its ov-kanban boards become cards, and the results go back."),
    usual_url="http://127.0.0.1:1933",
    url_variable="OPENVIKING_URL",
    api_path="/api/v1",
    auth=TokenAuth(variable="OPENVIKING_API_KEY", header="X-API-Key", is_required=False),
    fields=(
        ListOption(
            key="boards",
            label=Message("Boards"),
            hint=Message("All of them, or names with commas between"),
            flags=("--boards",),
            help="these boards; else all",
            pattern=r"[^/.][^/]*",
            refusal=lambda board: Message("{board} is not the name of a board's folder.", board=board),
        ),
        TextOption(
            key="root",
            label=Message("Root"),
            hint=Message("Found by itself, or such as viking://agent/kanban"),
            flags=("--root",),
            metavar="URI",
            help="instead of the probed root",
        ),
    ),
    # A board is only a folder, but a link to chosen boards would never read a new one.
    abilities=Abilities(finds_related=True, creates_places=lambda values: not values["boards"]),
    connector=f"{__package__}.connector:VikingConnector",
)
