"""What a link to Plane asks for, and can do."""

from kanban_desktop.links.spec import (
    Abilities,
    Choice,
    ChoiceOption,
    ConnectorSpec,
    MappedState,
    Preparation,
    StatesOption,
    SwitchOption,
    TextOption,
    TokenAuth,
)
from kanban_desktop.model.message import Message
from kanban_desktop.model.vocabulary import Status

CLOUD_URL = "https://api.plane.so"
# `--map-backlog`, `--autopilot-requeue-target-stage` and the words with `stage:` are Kanban Workflow's.
_STATES = (
    MappedState(Status.TODO, Message("State for Ready"), ("--map-todo", "--map-backlog"), "Todo"),
    MappedState(Status.DOING, Message("State for In Progress"), ("--map-in-progress",), "In Progress"),
    MappedState(Status.BLOCKED, Message("State for Blocked"), ("--map-blocked",), "Blocked"),
    MappedState(Status.REVIEW, Message("State for Verify"), ("--map-in-review",), "In Review"),
)
# Their labels are the columns' titles, which are not translated.
_REQUEUE_STAGES = (
    Choice(Status.TODO, "Ready", ("todo", "stage:todo", "to-do", "ready")),
    Choice(Status.BACKLOG, "Backlog", ("backlog", "stage:backlog")),
    Choice(Status.DOING, "In Progress", ("in-progress", "stage:in-progress", "doing")),
)
USUAL_STATES: dict[str, str] = {state.status: state.usual_name for state in _STATES}


SPEC = ConnectorSpec(
    kind="plane",
    label="Plane",
    about=Message("The tickets that are assigned to you become cards, and the results go back."),
    usual_url=CLOUD_URL,
    api_path="/api/v1",
    auth=TokenAuth(
        variable="PLANE_API_KEY",
        header="X-API-Key",
        where_to_get=Message("Paste a personal access token from your Plane profile."),
    ),
    fields=(
        TextOption(
            key="workspace",
            label=Message("Workspace"),
            hint=Message("Its slug, as in Plane's address"),
            flags=("--workspace",),
            metavar="SLUG",
            help="the workspace",
            is_fixed=True,
            pattern=r"[\w.-]*\w[\w.-]*",
            refusal=Message("Give the workspace's slug: the part of Plane's address after the host."),
        ),
        StatesOption(key="states", states=_STATES),
        ChoiceOption(
            key="requeue_to",
            label=Message("A reply moves a blocked or reviewed ticket to"),
            flags=("--requeue-to", "--autopilot-requeue-target-stage"),
            metavar="STAGE",
            help="where a person's reply puts a blocked or reviewed ticket",
            choices=_REQUEUE_STAGES,
        ),
        SwitchOption(
            key="queue_comments",
            label=Message("Tell each waiting ticket its place in the queue"),
            flags=("--queue-comments",),
            help="tell each waiting ticket its place in the queue",
            default=True,
        ),
    ),
    abilities=Abilities(
        has_web_pages=True,
        preparation=Preparation(
            flag="--create-states",
            help="make Blocked and In Review where they lack",
            label=Message("Create the states for Blocked and Verify"),
            missing=lambda names: Message("Missing states: {shown}.", shown=names),
            command_advice="Run this again with --create-states, or map them.",
            form_advice=lambda verb: Message(
                "Tick the box, or name states that exist. Then press {verb} again.", verb=verb
            ),
        ),
    ),
    connector=f"{__package__}.connector:PlaneConnector",
)
