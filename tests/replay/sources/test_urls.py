"""A URL gives what the same files give from a disk. Nothing here leaves the machine."""

import gzip
import json
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import pytest

from tests.replay.logs import log, moves, running_app
from tests.replay.test_forms import tarred, zipped
from yarnsm import YarnsmError
from yarnsm.replay import replay
from yarnsm.replay._output.text import as_json

WRONG = "".join(f"{line}\n" for line in log(running_app(), moves("app", "RUNNING NEW")))


@pytest.fixture
def files(sample):
    lines = sample.encode().splitlines(keepends=True)
    third = len(lines) // 3
    files = {
        "rm.log.2.gz": gzip.compress(b"".join(lines[:third])),
        "rm.log.1": b"".join(lines[third : 2 * third]).decode().encode("utf-16"),
        "rm.log": b"".join(lines[2 * third :]),
        "copy.txt": b"".join(lines[2 * third :]),
        "empty": b"",
        "more/wrong.zip": zipped({"wrong.log": WRONG}),
        "more/events.tgz": gzip.compress(tarred({"e.csv": b"id,from,to\na,NEW_SAVING,NEW\n"})),
    }
    for name, content in files.items():
        (path := Path("logs", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return files


class Handler(SimpleHTTPRequestHandler):
    """Serves whole files only, as many servers do."""

    def do_GET(self):
        if "broken" in self.path:
            self.send_response(200)
            self.send_header("Content-Length", "9999999")
            self.end_headers()
            self.wfile.write(WRONG.encode() * 500)
        else:
            super().do_GET()

    def send_head(self):
        return self.send_error(403) if "private" in self.path else super().send_head()

    def send_header(self, keyword, value):
        if keyword != "Content-Length" or "unsized" not in self.path:
            super().send_header(keyword, value)

    def log_message(self, *_):
        pass


@pytest.fixture
def web(files, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.handle_error = lambda *_: None  # a client may hang up once it has seen enough
        (thread := threading.Thread(target=server.serve_forever, args=[0.01])).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
        thread.join()


@pytest.fixture
def memory(files):
    store = fsspec.filesystem("memory")
    store.pipe({f"/bucket/logs/{name}": content for name, content in files.items()})
    yield "memory://bucket/"
    store.rm("/bucket", recursive=True)


@pytest.fixture
def file(files, tmp_path):
    return f"{tmp_path.as_uri()}/"


@pytest.mark.parametrize("store", ["file", "memory", "web"])
@pytest.mark.parametrize("path", ["logs/", "logs/rm.log", "logs/rm.log*", "logs/*/*.zip"])
def test_a_url_reads_like_a_path(request, store, path):
    root = request.getfixturevalue(store)
    remote = as_json(replay(root + path))
    assert root in remote
    assert json.loads(remote.replace(root, "")) == json.loads(as_json(replay(path)))


def test_urls_and_paths_mix(memory, clean):
    result = replay(f"{memory}logs/rm.log", "logs/rm.log.1", f"{memory}logs/*.gz", "logs/rm.log")
    assert result.transitions == clean.transitions
    assert result.inputs[0].skipped == f"it is a copy of {memory}logs/rm.log"


def test_several_processes_share_one_download(memory, monkeypatch):
    monkeypatch.setattr("yarnsm.replay._run.stages.CHUNK", 4096)
    assert replay(memory, jobs=2) == replay(memory, jobs=1)


def test_a_file_url_may_be_escaped_or_not(tmp_path):
    (path := tmp_path / "rm [1].log").write_text(WRONG)
    assert replay(path.as_uri()).errors[0].line == replay(f"file://{path}").errors[0].line == 5


def test_a_file_of_unknown_size(web):
    Path("unsized.log").write_text(WRONG)
    assert [(e.file, e.line) for e in replay(f"{web}unsized.log").errors] == [
        (f"{web}unsized.log", 5)
    ]


def test_secrets_stay_out_of_results_and_errors(web):
    url = web.replace("://", "://ann:hunter2@")
    assert replay(f"{url}logs/rm.log?Signature=hunter2").inputs[0].file == f"{web}logs/rm.log"
    with pytest.raises(YarnsmError, match="403") as raised:
        replay(f"{url}private.log?Signature=hunter2")
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("store", ["file", "memory", "web"])
@pytest.mark.parametrize(("path", "why"), [("nm.log", "or folder$"), ("logs/nm*", "as a pattern")])
def test_what_is_not_there(request, store, path, why):
    url = request.getfixturevalue(store) + path
    with pytest.raises(YarnsmError, match=why) as raised:
        replay(url)
    assert str(raised.value).startswith(f"{url}: no such file")


def test_a_download_that_breaks_off_is_no_shorter_log(web):
    Path("broken.log").write_text(WRONG)
    with pytest.raises(YarnsmError, match=r"broken\.log: reading it failed"):
        replay(f"{web}broken.log")


@pytest.mark.parametrize(
    ("scheme", "package"),
    [("s3", "s3fs"), ("s3a", "s3fs"), ("s3n", "s3fs"), ("gs", "gcsfs"), ("hdfs", "pyarrow")],
)
def test_a_missing_driver_is_named(monkeypatch, scheme, package):
    # With its import blocked and its class forgotten, no driver can run, installed or not.
    for module in [package, *(name for name in sys.modules if name.startswith(f"{package}."))]:
        monkeypatch.setitem(sys.modules, module, None)
    for protocol in list(fsspec.registry):
        monkeypatch.delitem(sys.modules["fsspec.registry"]._registry, protocol)
    with pytest.raises(YarnsmError, match=f"{scheme}:// needs a driver: pip install {package}$"):
        replay(f"{scheme}://127.0.0.1/logs")


def test_an_unknown_scheme():
    with pytest.raises(YarnsmError, match="Protocol not known: hfds"):
        replay("hfds://127.0.0.1/logs")
