"""Files that were joined, appended to or cut lose nothing in silence."""

import bz2
import gzip
import io
import lzma
import re
from functools import partial
from pathlib import Path

import pytest

from tests.replay.logs import essence
from tests.replay.test_forms import tarred
from yarnsm import YarnsmError
from yarnsm.replay import replay


@pytest.fixture(scope="module")
def halves(sample):
    middle = re.compile(r"^\d{4}-", re.MULTILINE).search(sample, len(sample) // 4).start()
    return sample[:middle], sample[middle:]


xz = partial(lzma.compress, preset=0)

FORMS = {
    "two padded xz": lambda a, b: xz(a.encode()) + bytes(4) + xz(b.encode()) + bytes(20_000),
    "two bzip2": lambda a, b: bz2.compress(a.encode()) + bz2.compress(b.encode()),
    "UTF-16 after UTF-8": lambda a, b: a.encode() + b.encode("utf-16"),
    "UTF-8 after UTF-16": lambda a, b: a.encode("utf-16") + b.encode(),
    "unmarked UTF-16 under a title": lambda a, b: f"журнал\n{a}{b}".encode("utf-16-le"),
    "unmarked UTF-32": lambda a, b: (a + b).encode("utf-32-le"),
    "UTF-16 of both byte orders": lambda a, b: a.encode("utf-16") + b.encode("utf-16-be"),
    "UTF-16 after half a letter": lambda a, b: a.encode("utf-16") + b"x" + b.encode("utf-16"),
    "UTF-16 after UTF-32": lambda a, b: a.encode("utf-32") + b.encode("utf-16"),
    "UTF-32 after UTF-16": lambda a, b: a.encode("utf-16") + b.encode("utf-32"),
    "accented UTF-8 after UTF-16": lambda a, b: (
        a.encode("utf-16") + re.sub(r"(?m)^(?=\d{4}-)", "é ", b).encode()
    ),
    "no-break spaces": lambda a, b: a + b.replace(" ", "\xa0"),
    "two tars": lambda a, b: tarred({"log.1": a.encode()}) + tarred({"log": b.encode()}),
    "a short first gzip member": lambda a, b: (
        gzip.compress(b"\xff") + gzip.compress(b"\xfe" + (a + b).encode("utf-16-le"))
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_joined_files(check, halves, clean, form, pack):
    content = FORMS[form](*halves)
    content = content.encode() if isinstance(content, str) else content
    assert essence(check(pack(content))) == essence(clean)


def test_a_tar_that_is_cut_inside_a_header(check, halves):
    archive = tarred({"log.1": halves[0].encode(), "log": halves[1].encode()})
    result = check(archive[: archive.rindex(b"ustar")])
    assert [finding.kind for finding in result.warnings] == ["damaged-file"]
    assert result.transitions == check(halves[0]).transitions


def test_the_checksum_around_a_tar_counts(check, sample):
    result = check(gzip.compress(tarred({"log": sample.encode()}))[:-8] + bytes(8))
    assert "CRC" in result.warnings[0].message


@pytest.mark.parametrize(
    ("first", "second"),
    [(bytes, gzip.compress), *((pack, bytes) for pack in (gzip.compress, bz2.compress, xz))],
)
@pytest.mark.parametrize("path", ["log", "-"])
def test_cat_of_plain_and_compressed_files(check, monkeypatch, halves, first, second, path):
    alone = check(halves[0])
    Path("log").write_bytes(data := first(halves[0].encode()) + second(halves[1].encode()))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    result = replay(path)
    assert [finding.kind for finding in result.warnings] == ["damaged-file"]
    assert result.transitions == alone.transitions


def test_packing_that_is_known_but_not_read(check):
    with pytest.raises(YarnsmError, match="packed with 7-Zip"):
        check(b"7z\xbc\xaf\x27\x1c\0\4")
