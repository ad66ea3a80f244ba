"""The tokens in the person's environment that agents and checks are not given."""

from kanban_desktop.settings import link_files


def variables() -> set[str]:
    """A ticket's text is an agent's prompt, so the agent must not hold the token of its source."""
    of_links = {str(link.get("token_variable")) for link in link_files.of_every_board()}
    return {"KANBAN_ADMIN_TOKEN", *of_links}
