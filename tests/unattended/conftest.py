import pytest

from kanban_desktop.notices import addresses, outbox
from tests.doubles.phone import Phone


@pytest.fixture
def phone(keyring):
    """It has been added as an address."""
    with Phone() as server:
        addresses.add(server.url, "phone")
        yield server
    assert not outbox.wait_before_exit()
