import shutil

import pytest


@pytest.fixture
def graphviz():
    if not (program := shutil.which("dot")):
        pytest.skip("needs Graphviz")
    return program
