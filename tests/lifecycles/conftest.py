import pytest

from yarnsm import MemoryHost


@pytest.fixture
def host():
    return MemoryHost()
