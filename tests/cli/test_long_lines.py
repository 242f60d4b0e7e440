"""Every command refuses a line past the stated limit, whatever kind of log has it."""

import gzip
import io
from importlib import resources

import pytest
from click.testing import CliRunner

from tests.replay.logs import APP, log, running_app
from yarnsm import MemoryHost
from yarnsm.cli import main

TOO_LONG = b"x" * (17 << 20) + b"\n"
DAEMON = "".join(f"{line}\n" for line in log(running_app())).encode()
SAMPLE = (resources.files("yarnsm") / "sample" / "resourcemanager.log").read_bytes()
BARE = f"id,from,to\n{APP},NEW,NEW_SAVING\n".encode()


def event_log():
    MemoryHost(log=(stream := io.StringIO())).submit("job")
    return stream.getvalue().encode()


@pytest.fixture
def refusal(tmp_path):
    def refusal(data, *command, piped=False):
        (path := tmp_path / "log").write_bytes(data)
        arguments = [*command, "-" if piped else str(path)]
        result = CliRunner().invoke(main, arguments, data, catch_exceptions=False)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr

    return refusal


@pytest.mark.parametrize(
    "command", [["replay"], ["explain", APP], ["report", APP]], ids=lambda words: words[0]
)
def test_each_command(refusal, command):
    assert "log: it has a line longer than 16 MiB" in refusal(SAMPLE + TOO_LONG + DAEMON, *command)


@pytest.mark.parametrize("piped", [False, True], ids=["file", "pipe"])
@pytest.mark.parametrize(
    "start", [b"", DAEMON, SAMPLE, BARE], ids=["first", "early", "late", "bare"]
)
def test_each_place(refusal, start, piped):
    data = start + TOO_LONG + (start or DAEMON)
    assert "it has a line longer than 16 MiB" in refusal(data, "replay", piped=piped)


def test_an_event_log(refusal):
    assert "longer than 16 MiB" in refusal(event_log() + TOO_LONG, "replay")


def test_a_compressed_log(refusal):
    assert "longer than 16 MiB" in refusal(gzip.compress(DAEMON + TOO_LONG, 1), "replay")
