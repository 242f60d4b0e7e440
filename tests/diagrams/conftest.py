import shutil

import pytest


@pytest.fixture
def graphviz():
    if not (program := shutil.which("dot")):
        pytest.skip("needs Graphviz: apt install graphviz")
    return program


@pytest.fixture(scope="session")
def plantuml():
    if not (program := shutil.which("plantuml")):
        pytest.skip("needs PlantUML: apt install plantuml")
    return program
