"""QuickLog writes what `logger.info` would, whatever way logging is set up."""

import io
import logging
import re
import threading
import time

import pytest

from tests.hosting.rm.rig import Rig
from yarnsm.hosting import quick_log

MESSAGE = "100% {of} it\\1"


@pytest.fixture
def logger():
    """One that is not registered, so that pytest adds no handler of its own."""
    child = logging.Logger("quick.lines")
    child.parent = logging.Logger("quick", logging.INFO)
    return child


def listen(logger, formatter=None, kind=logging.StreamHandler):
    handler = kind(io.StringIO())
    handler.setFormatter(formatter)
    logger.parent.addHandler(handler)
    return handler


def both_ways(logger, *handlers):
    """Return what each handler got from QuickLog, and then from the logger itself."""
    lines = quick_log.QuickLog()
    lines.info(logger, MESSAGE)
    lines.flush()
    quick = [handler.stream.getvalue() for handler in handlers]
    for handler in handlers:
        handler.setStream(io.StringIO())
    logger.info(MESSAGE)
    return quick, [handler.stream.getvalue() for handler in handlers]


class Shouting(logging.Formatter):
    def format(self, record):
        return super().format(record).upper()


class Twice(logging.StreamHandler):
    def emit(self, record):
        super().emit(record)
        super().emit(record)


@pytest.mark.parametrize(
    "formatter",
    [
        None,
        logging.Formatter("%(levelname)s %(name)s %(threadName)s %(process)d: %(message)s."),
        logging.Formatter("%(message)s and again %(message)s"),
        logging.Formatter("%(message)-40s|"),
        logging.Formatter("%(message).4s"),
        logging.Formatter("%(message)r"),
        logging.Formatter("%(msg)30s"),
        logging.Formatter("%(name)s alone"),
        logging.Formatter("{levelname} {message}", style="{"),
        logging.Formatter("{message:>40}", style="{"),
        logging.Formatter("$name $message", style="$"),
        logging.Formatter("%(site)s %(message)s", defaults={"site": "east"}),
        Shouting(),
    ],
)
def test_any_format_gives_the_same_line(logger, formatter):
    quick, ordinary = both_ways(logger, listen(logger, formatter))
    assert quick == ordinary != [""]


def test_each_line_has_the_time_to_the_millisecond(logger, monkeypatch):
    formatter = logging.Formatter("%(asctime)s %(msecs)03d %(message)s")
    formatter.converter = time.gmtime
    handler, lines = listen(logger, formatter), quick_log.QuickLog()
    for millisecond in (998, 999, 1000, 1001):
        monkeypatch.setattr(quick_log, "time_ns", lambda at=millisecond: at * 1_000_000 + 5)
        lines.info(logger, "x")
    assert re.findall(r"00:00:(.*) x", handler.stream.getvalue()) == [
        *("00,998 998", "00,999 999", "01,000 000", "01,001 001")
    ]


def test_subclasses_and_several_handlers_get_records(logger):
    quick, ordinary = both_ways(logger, listen(logger, kind=Twice))
    assert quick == ordinary == [f"{MESSAGE}\n" * 2]
    logger.parent.handlers.clear()
    quick, ordinary = both_ways(logger, listen(logger), listen(logger))
    assert quick == ordinary == [f"{MESSAGE}\n"] * 2


@pytest.mark.parametrize(
    "silence",
    [
        lambda logger, handler: logger.addFilter(lambda record: False),
        lambda logger, handler: handler.addFilter(lambda record: False),
        lambda logger, handler: handler.setLevel(logging.WARNING),
        lambda logger, handler: setattr(logger, "propagate", False),
    ],
)
def test_what_silences_a_logger_silences_these_lines_from_the_next_call(logger, silence):
    handler, lines = listen(logger), quick_log.QuickLog()
    lines.info(logger, "heard")
    lines.flush()
    logger.addHandler(logging.NullHandler(logging.WARNING))
    silence(logger, handler)
    lines.info(logger, "not heard")
    assert handler.stream.getvalue() == "heard\n"


def test_a_record_factory_sees_every_line(logger, request):
    handler, numbers = listen(logger, logging.Formatter("%(number)d %(message)s")), iter(range(9))

    def numbered(*args, **kwargs):
        record = logging.LogRecord(*args, **kwargs)
        record.number = next(numbers)
        return record

    request.addfinalizer(lambda: logging.setLogRecordFactory(logging.LogRecord))
    logging.setLogRecordFactory(numbered)
    lines = quick_log.QuickLog()
    lines.info(logger, "a")
    lines.info(logger, "b")
    assert handler.stream.getvalue() == "0 a\n1 b\n"


def test_a_file_that_opens_late_loses_no_line(logger, tmp_path):
    logger.parent.addHandler(handler := logging.FileHandler(tmp_path / "log", delay=True))
    lines = quick_log.QuickLog()
    lines.info(logger, "a")
    lines.info(logger, "b")
    handler.close()
    assert (tmp_path / "log").read_text() == "a\nb\n"


def test_a_stream_that_fails_is_reported_as_logging_does_and_raises_nothing(logger, capsys):
    listen(logger).stream.close()
    lines = quick_log.QuickLog()
    lines.info(logger, "lost")
    lines.flush()
    assert "--- Logging error ---" in capsys.readouterr().err


def test_a_calls_lines_are_in_the_file_when_it_returns(tmp_path, monkeypatch, request):
    ours, handler = logging.getLogger("yarnsm"), logging.FileHandler(tmp_path / "log")
    request.addfinalizer(handler.close)
    request.addfinalizer(lambda level=ours.level: ours.setLevel(level))
    monkeypatch.setattr(ours, "handlers", [handler])
    monkeypatch.setattr(ours, "propagate", False)
    ours.setLevel(logging.INFO)
    Rig().node()
    assert (tmp_path / "log").read_text().endswith(" Node Transitioned from NEW to RUNNING\n")


def test_each_thread_is_named_though_its_number_is_used_again(logger):
    handler, lines = listen(logger, logging.Formatter("%(threadName)s")), quick_log.QuickLog()
    for name in "abcd":
        thread = threading.Thread(None, lambda: (lines.info(logger, ""), lines.flush()), name)
        thread.start()
        thread.join()
    assert handler.stream.getvalue().split() == [*"abcd"]


def test_an_error_tracker_that_patches_logging_sees_every_line(logger, monkeypatch):
    listen(logger)
    seen = []
    monkeypatch.setattr(
        logging.Logger, "callHandlers", lambda self, record: seen.append(record.msg)
    )
    quick_log.QuickLog().info(logger, "a")
    assert seen == ["a"]
