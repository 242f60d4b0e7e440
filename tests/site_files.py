"""Hadoop's configuration files, such as yarn-site.xml."""

from pathlib import Path
from xml.sax.saxutils import escape


def elements(properties):
    return "".join(
        f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
        for key, value in properties.items()
    )


def write_site_file(path, *parts):
    """Each part is a dict of properties, or a piece of XML."""
    body = "".join(part if isinstance(part, str) else elements(part) for part in parts)
    text = f'<?xml version="1.0"?>\n<configuration>\n{body}</configuration>\n'
    Path(path).write_text(text, encoding="utf-8")
    return path
