import pytest


@pytest.fixture
def write(tmp_path):
    def write(content, name="it's a \u201ctablé\u201d.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write
