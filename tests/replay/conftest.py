from importlib import resources

import pytest

from yarnsm.replay import replay


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def sample():
    """The ResourceManager's and the NodeManager's sample logs, one after the other."""
    folder = resources.files("yarnsm") / "sample"
    return (folder / "resourcemanager.log").read_text() + (folder / "nodemanager.log").read_text()


@pytest.fixture(scope="session")
def clean(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "sample.log"
    path.write_text(sample)
    return replay(path)


@pytest.fixture
def check(tmp_path):
    """Replay some text, bytes or lines."""

    def check(content, name="log", **options):
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return replay(name, **options)

    return check
