import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a configuration file from pieces of XML, or from dicts of properties."""

    def element(name, value):
        return f"<property><name>{name}</name><value>{value}</value></property>\n"

    def write(*parts, name="yarn-site.xml"):
        pieces = (
            part if isinstance(part, str) else "".join(map(element, part, part.values()))
            for part in parts
        )
        text = f'<?xml version="1.0"?>\n<configuration>\n{"".join(pieces)}</configuration>\n'
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write
