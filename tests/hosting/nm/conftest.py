from contextlib import ExitStack, closing

import pytest

from tests.hosting.nm.bench import Bench


@pytest.fixture
def make_bench(tmp_path):
    with ExitStack() as stack:
        yield lambda **details: stack.enter_context(closing(Bench(tmp_path / "a node", **details)))


@pytest.fixture
def bench(make_bench):
    return make_bench()
