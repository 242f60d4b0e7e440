"""A configuration file's letters come out right, however it was saved."""

import pytest

from yarnsm.hosting.config.files import Configuration, read_text
from yarnsm.lifecycles.settings import SettingsError


@pytest.mark.parametrize("lead", ["", "\n"], ids=["well-formed", "after a blank line"])
@pytest.mark.parametrize(
    ("value", "saved", "declared"),
    [
        ("очередь", "windows-1251", "windows-1251"),
        ("队列", "gbk", "GBK"),
        ("€", "cp1252", "windows-1252"),
        ("crème", "latin-1", "UTF-8"),
        ("crème", "latin-1", "no-such-encoding"),
        ("crème", "utf-8", "ISO-8859-1"),
        ("crème", "utf-8-sig", "UTF-16"),
        ("очередь", "utf-16", "UTF-8"),
        ("очередь", "utf-16-be", "UTF-16"),
        ("очередь", "utf-32", "UTF-8"),
    ],
)
def test_xml(tmp_path, lead, value, saved, declared):
    text = f'{lead}<?xml version="1.0" encoding="{declared}"?>\n<configuration>'
    text += f"<property><name>q</name><value>{value}</value></property></configuration>"
    (tmp_path / "site.xml").write_text(text, encoding=saved)
    assert Configuration(tmp_path / "site.xml").get("q") == value


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("doctype", ['[<!ENTITY a "b">]', 'SYSTEM "elsewhere.dtd"'])
def test_no_encoding_hides_an_entity(tmp_path, encoding, doctype):
    text = f"<!DOCTYPE c {doctype}><configuration>&a;</configuration>"
    (tmp_path / "site.xml").write_text(text, encoding=encoding)
    with pytest.raises(SettingsError, match="entities are not supported"):
        Configuration(tmp_path / "site.xml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "latin-1"])
def test_json(tmp_path, encoding):
    (tmp_path / "profiles.json").write_text(text := '{"crème": {"vcores": 1}}', encoding=encoding)
    assert read_text(tmp_path / "profiles.json") == text
