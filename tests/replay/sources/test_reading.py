"""Blocks and chunks give the same text, within the same limits, in any encoding."""

import gzip
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.replay.test_forms import tarred, zipped
from yarnsm.replay._sources import DamagedError, File, RefusedFileError, discover
from yarnsm.replay._sources.text import MAX_LINE, after_last_line, decode, squeeze_nuls, text_lines

LINE = b"an ordinary line of a log\n"


def in_blocks(file):
    return b"".join(file.blocks(2 << 20))


def in_chunks(file, size=2 << 20):
    file = pickle.loads(pickle.dumps(file))
    return b"".join(file.chunk(n, size, after_last_line) for n in range(file.chunk_count(size)))


def read(data, how=in_blocks):
    Path("log").write_bytes(data)
    with discover(["log"], print, print) as (file,):
        return how(file)


@pytest.mark.parametrize("how", [in_blocks, in_chunks])
@pytest.mark.parametrize(
    ("before", "after"),
    [(0, b"\n" + LINE), (1, b""), (80_659, b"\r\n" + LINE * 9999), (90_000, b"\n")],
    ids=["first", "unended", "across a boundary", "last"],
)
def test_the_limit_on_a_line_is_exact(how, before, after):
    longest = LINE * before + b"x" * MAX_LINE
    assert len(read(longest + after, how)) == len(longest + after)
    with pytest.raises(RefusedFileError, match="longer than 16 MiB"):
        read(longest + b"x" + after, how)


@pytest.mark.parametrize("how", [in_blocks, in_chunks])
def test_a_run_of_nuls_is_no_line(how):
    data = LINE + b"x" * MAX_LINE + bytes(MAX_LINE + 99) + LINE
    assert len(read(data, how).replace(b"\0", b"")) == MAX_LINE + 2 * len(LINE)


@pytest.mark.parametrize("size", [5000, 100_000])
def test_chunks_of_any_size_hold_each_byte_once(size):
    data = (LINE * 3000 + b"x" * 300_000 + b"\n") * 4
    assert read(b"\xef\xbb\xbf" + data, lambda file: in_chunks(file, size)) == data


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_chunks_read_a_wide_stretch_in_the_middle(encoding):
    data = LINE * 9000 + (LINE.decode() * 9000).encode(encoding) + LINE * 9000
    assert squeeze_nuls(read(data, lambda file: in_chunks(file, 65536))).count(LINE) == 27_000


def test_a_chunk_tells_of_compressed_data_in_the_middle():
    with pytest.raises(DamagedError, match="zcat") as raised:
        read(LINE * 9000 + gzip.compress(LINE) + LINE * 9000, in_chunks)
    assert pickle.loads(pickle.dumps(raised.value)).before == LINE * 9000


@pytest.mark.parametrize("row", [b"b,NEW\n", b"b,NEW", "задача,NEW\n".encode() * 9999], ids=len)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_utf8_rows_added_to_a_wide_file(encoding, row):
    assert read("id,state\na,NEW\n".encode(encoding) + row) == b"id,state\na,NEW\n" + row


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_letters_that_hold_the_byte_of_a_newline(encoding):
    text = "id,state\n" + "今天早上 上海 ありがとうございます 😀,NEW\n" * 5000
    assert read(text.encode(encoding)) == text.encode()


@pytest.mark.parametrize("text", ["zoë", "crème brûlée à São Tomé", "äöüß Größe", "\xa0" * 40])
def test_latin_letters_are_not_guessed_at(text):
    assert decode(f"user={text}".encode("latin-1")) == f"user={text}"


@pytest.mark.parametrize("encoding", ["cp1251", "cp866"])
def test_words_of_another_script_are_read(encoding):
    text = "Diagnostics: Не удается найти указанный файл"  # noqa: RUF001
    assert decode(text.encode(encoding)) == text


def test_an_id_reads_the_same_on_every_line():
    lines = ["отчёт,Не удается найти указанный файл\n", "отчёт,\n"]  # noqa: RUF001
    assert list(text_lines(line.encode("cp1251") for line in lines)) == lines


def test_plain_text_needs_no_detector(sample):
    Path("log").write_text(sample)
    script = "import sys, yarnsm.replay as r; r.replay('log'); print(*sys.modules)"
    assert b"charset_normalizer" not in subprocess.check_output([sys.executable, "-c", script])


def test_files_of_one_size_are_not_compared_in_pairs(monkeypatch):
    for number in range(100):
        Path(f"log.{number:02}").write_text(f"line {number % 90:02}\n")
    calls, copies, digest = [], {}, File.digest
    monkeypatch.setattr(File, "digest", lambda *both: calls.append(1) or digest(*both))
    with discover(["."], copies.__setitem__, print) as found:
        assert (len(found), copies["log.93"]) == (90, "it is a copy of log.03")
    assert len(calls) < 500


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_local_names_mean_what_they_do_to_the_system():
    Path("~").mkdir()
    Path("~/a::b [1].log").write_bytes(LINE)
    Path("folder").mkdir()
    Path("folder/link").symlink_to("../~")
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[LINE], daemon=True).start()
    for path in ("~", "~/a::b [1].log", "folder", "pipe"):
        with discover([path], print, print) as (source,):
            assert b"".join(source.blocks()) == LINE


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
@pytest.mark.parametrize("inner", [bytes, lambda data: zipped({"a": data})], ids=["text", "zip"])
def test_a_full_temporary_folder_is_not_damage(inner):
    Path("all.tar").write_bytes(tarred({"log": inner(os.urandom(20_000).hex("\n", 40).encode())}))
    command = ["sh", "-c", 'ulimit -f 8; exec "$0" -B -m yarnsm replay all.tar', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: can't write to the temporary folder: ")
