"""The part of a ticket's description that a card keeps as its acceptance criteria."""

_HEADING = "### Acceptance criteria\n\n"


def split(markdown: str) -> tuple[str, str]:
    description, _, criteria = markdown.partition(_HEADING)
    return description.strip(), criteria


def join(description: str, criteria: str, like: str = "") -> str:
    return f"{description}\n\n{_HEADING}{criteria}".strip() if criteria else description
