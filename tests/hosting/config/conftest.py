import pytest

from tests.site_files import write_site_file


@pytest.fixture
def write(tmp_path):
    """Writes a configuration file from pieces of XML, or from dicts of properties."""
    return lambda *parts, name="yarn-site.xml": write_site_file(tmp_path / name, *parts)
