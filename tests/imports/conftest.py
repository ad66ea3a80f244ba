import pytest


@pytest.fixture
def saved(tmp_path):
    def save(content, name="issues.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return save
