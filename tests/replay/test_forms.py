"""A log reads the same however it was laid out, saved and packed."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import textwrap
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.replay.logs import APP, essence, found, log, moves, record, running_app
from yarnsm import YarnsmError
from yarnsm.replay import replay
from yarnsm.replay._sources.packing import MAX_NESTING
from yarnsm.replay._sources.text import MAX_LINE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEADER = re.compile(r"^(\S+) (\d\S+),(\d+) ([A-Z]+) (\S+)\.([\w$]+): ", re.MULTILINE)


def same(result, clean):
    return essence(result) == essence(clean) and {
        label for entry in result.inputs for label in entry.checked_against
    } == {"Hadoop 3.5.0"}


@pytest.mark.parametrize(
    "layout",
    [
        r"\1 \2,\3 \4 \5.\6 (AsyncDispatcher event handler): ",
        r"\1 \2,\3 \4 \5.\6 (IPC Server handler 3 on 8032 (a: b)): ",
        r"\1 \2,\3 \4  rmapp.\6 (\6.java:handle(578)) - ",
        r"\1 \2,\3 \4 [RM Event dispatcher] \5.\6: ",
        r"\1 \2,\3 [main] \4  \5.\6  - ",
        r"\1 \2,\3 \4 RM Event dispatcher \5.\6: ",
        r"26/12/25 \2 \4 rmapp.\6: ",
        r"\1 \2 \4  \6:779 - ",
        r"\4 \6: ",
        r"\1 \2,\3 \4 \5.\6:",
        r"[\4 ] \1 \2,\3(153310) --> [thread] \5.\6.handle(\6.java:423): ",
        r"\1T\2.\3Z | \4 | main | \6 | ",
        r"[\1 \2,\3] \4 ",
        r"\1 \2,\3 \5.\6: ",
        "",
    ],
)
def test_layouts(check, sample, clean, layout):
    assert same(check(HEADER.sub(layout, sample)), clean)


@pytest.mark.parametrize(
    "prefix",
    [
        "{}:",
        "logs/yarn-rm.log:{}-",
        "resourcemanager_1  | ",
        "2026-12-25T11:57:28.123456789Z stdout F ",
        "[pod/rm-0/main] ",
        "Dec 25 11:57:28 master yarn[812]: ",
        "> > ",
        "    ",
        "\x1b[35mrm.log\x1b[m\x1b[K:",
        "\0\0\0",
    ],
)
def test_prefixes(check, sample, clean, prefix):
    assert same(check([prefix.format(n) + x for n, x in enumerate(sample.splitlines())]), clean)


def json_records(text):
    for entry in re.split(r"\n(?=\d{4}-\d\d-\d\d \S+ [A-Z]+ )", text):
        date, time, _, level, package, name = HEADER.match(entry).groups()
        message = HEADER.sub("", entry, count=1)
        fields = {"@timestamp": f"{date}T{time}Z", "level": level, "logger": f"{package}.{name}"}
        yield json.dumps({**fields, "id": 1, "event": "log", "message": message})


def wrapped(text, width):
    return [x[i : i + width] for x in text.splitlines() for i in range(0, len(x) or 1, width)]


def word_wrapped(text, width, **options):
    return [part for x in text.splitlines() for part in textwrap.wrap(x, width, **options) or [""]]


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "latin-1": lambda text: text.replace("alice", "zoë").encode("latin-1"),
    "blank lines first": lambda text: "\n" * 200_000 + text,
    "sparse": lambda text: bytes(MAX_LINE + (3 << 20)) + text.encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip twice": lambda text: gzip.compress(gzip.compress(text.encode("utf-16"))),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode(), preset=1),
    "zstd": lambda text: zstd.compress(text.encode()),
    "zip": lambda text: zipped({"logs/rm.log": text, "logo.png": bytes(range(256))}),
    "tgz": lambda text: gzip.compress(tarred({"a.zip": zipped({"b.gz": FORMS["gzip"](text)})})),
    "docker": lambda text: [json.dumps({"log": x, "time": "x"}) for x in text.splitlines(True)],
    "json": lambda text: list(json_records(text)),
    "wrapped at 80": lambda text: wrapped(text, 80),
    "wrapped at 157": lambda text: wrapped(text, 157),
    "wrapped and trimmed": lambda text: [line.rstrip() for line in wrapped(text, 120)],
    "word-wrapped": lambda text: word_wrapped(text, 100),
    "mailed": lambda text: word_wrapped(text, 72, break_long_words=False, break_on_hyphens=False),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_forms(check, sample, clean, form):
    assert same(check(FORMS[form](sample)), clean)


@pytest.mark.parametrize("form", ["crlf", "utf-16", "tgz", "docker", "json", "wrapped at 80"])
def test_an_error_keeps_its_line_in_every_form(check, form):
    text = "\n".join(log(running_app(), moves("app", "RUNNING NEW"))) + "\n"
    line = 9 if form.startswith("wrapped") else 5
    assert found(check(FORMS[form](text))) == [(line, "illegal-transition")]


@pytest.mark.parametrize(
    "line",
    [
        record("ClientRMService", f"Renamed to: {APP} State change from RUNNING to NEW"),
        record("ClientRMService", f"name=x.RMAppImpl: {APP} State change from RUNNING to NEW"),
        f"{APP} State change from RUNNING to NEW",
        record("RMAppImpl", "application_17 State change from RUNNING to NEW"),
    ],
)
def test_what_only_looks_like_a_transition_is_noted(check, line):
    result = check(log(running_app(), [line]))
    assert (found(result), result.transitions["app"]) == ([(5, "unread-line")], 4)


def test_unread_lines_beyond_the_first_few_are_counted(check):
    result = check(log(running_app(), ["x State change from A"] * 100))
    assert len(result.findings) == 21
    assert result.findings[-1].message.startswith("80 more")


@pytest.mark.parametrize("after", ["", "\0\0\0" + log(moves("node", "NEW RUNNING"))[0]])
def test_a_line_cut_anywhere_is_no_error(check, after):
    *lines, last = log(moves("node", "NEW RUNNING LOST"), moves("app", "NEW NEW_SAVING", "START"))
    for end in range(len(last)):
        assert not check("\n".join([*lines, last[:end]]) + after).errors


def test_a_cut_archive_is_read_as_far_as_it_goes(check, sample):
    result = check(gzip.compress(sample.encode())[:-2000])
    assert [finding.kind for finding in result.warnings] == ["damaged-file"]
    assert result.transitions["app"] == 22


def test_a_folder_of_odds_and_ends(sample, clean):
    Path("a.log").write_text(sample)
    Path("b.log").write_text(sample)
    Path("c.gz").write_bytes(gzip.compress(sample.encode()))
    Path("empty").touch()
    Path("loop").symlink_to(".")
    Path("dangling").symlink_to("nowhere")
    Path("logo.png").write_bytes(bytes(range(256)))
    Path("places.csv").write_text("id,state\n1,Ohio\n")
    Path("sheet.xlsx").write_bytes(zipped({"[Content_Types].xml": ""}))
    result = replay(".", "a.log")
    assert essence(result) == essence(clean)
    reasons = {entry.file: entry.skipped for entry in result.inputs}
    assert reasons.pop("places.csv").endswith("--machine")
    assert reasons == {
        "a.log": None,
        "b.log": "it is a copy of a.log",
        "c.gz": "all that it says is in a.log",
        "dangling": "it is not a regular file",
        "empty": "it is empty",
        "logo.png": "it is not text",
        "sheet.xlsx": "it is an Office document; save a spreadsheet as CSV",
    }


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 1)])
def test_an_endless_line_is_refused(check, sample, pack):
    with pytest.raises(YarnsmError, match="log: it has a line longer than 16 MiB"):
        check(pack(sample.encode() + b"x" * (MAX_LINE + (3 << 20))))


def test_deep_nesting_is_refused(check, sample):
    data = sample.encode()
    for _ in range(MAX_NESTING):
        data = zipped({"a": data})
    assert check(data).transitions["app"]
    with pytest.raises(YarnsmError, match="more than 8 layers"):
        check(zipped({"a": data}))


SEEDS = [
    "\n".join(log(running_app())).encode(),
    *(FORMS[form]("\n".join(log(running_app()))) for form in ("zip", "tgz", "zstd", "xz", "bzip2")),
    "\n".join(json_records("\n".join(log(running_app())))).encode(),
    b'id,machine,from,to,event,time\n"a",app,NEW,NEW_SAVING,START,1\na,,,SUBMITTED,,2\n',
    b'{"id": 1, "machine": "node", "state": "NEW"}\n{"id": 1, "event": "STARTED"}\n',
]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), st.binary(max_size=4)), max_size=4),
)
def test_damage_gives_a_result_or_a_clear_error(check, data, edits):
    for place, length, insert in edits:
        start = place % (len(data) or 1)
        data = data[:start] + insert + data[start + length :]
    with contextlib.suppress(YarnsmError):
        assert any(entry.checked_against for entry in check(data).inputs)
