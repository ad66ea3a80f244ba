import pytest

from tests.helpers import add_for_ai, kanban
from tests.pull_requests.steps import protect


@pytest.fixture
def origin(github, shop):
    return protect(github, shop)


@pytest.fixture
def built(board, shop, origin):
    """A card in Verify, whose work is A.txt."""
    card_id = add_for_ai(board, "A")
    kanban(shop, "loop", "run")
    return card_id


@pytest.fixture
def pull(built, shop, origin):
    """That card's pull request."""
    kanban(shop, "task", "accept", built)
    return origin.pulls[0]
