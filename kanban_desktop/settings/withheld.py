"""The tokens in the app's environment that agents and checks are not given."""

import json
import os
from contextlib import suppress

from kanban_desktop.settings import places


def variables() -> set[str]:
    """A ticket's text is an agent's prompt, so the agent must not hold the token of its source."""
    names = {"KANBAN_ADMIN_TOKEN"}
    for path in (places.data_folder() / "links").glob("*/*/link.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            names.add(str(json.loads(path.read_bytes())["token_variable"]))
    return names & os.environ.keys()
