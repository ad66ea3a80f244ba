import pytest

from tests.doubles.mock_model import MockModel


@pytest.fixture
def model():
    with MockModel([]) as mock:
        yield mock
