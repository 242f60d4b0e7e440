from pathlib import Path

import pytest
from click.testing import CliRunner

from yarnsm.cli import main


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def yarnsm(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_the_demo_replays_a_clean_log_and_a_faulty_one():
    result = yarnsm("demo")
    assert result.exit_code == 0
    assert "in 2 files: no errors, no warnings." in result.output
    assert f"{Path('yarnsm-demo/events.csv')}:5: error: " in result.output


def test_its_advice_works():
    yarnsm("demo")
    events = Path("yarnsm-demo/events.csv")
    *kept, _ = lines = events.read_text().splitlines(keepends=True)
    assert len(lines) == 5
    events.write_text("".join(kept))
    assert yarnsm("replay", "--strict", "yarnsm-demo").exit_code == 0


def test_an_unknown_id_is_told_of_the_applications_though_a_bare_log_is_there_too():
    yarnsm("demo")
    said = yarnsm("explain", "9999", "yarnsm-demo").output
    assert "they run from application_1798199853633_0001 to application_1798199853633_0003" in said


def test_it_overwrites_nothing():
    yarnsm("demo")
    Path("yarnsm-demo/events.csv").write_text("mine")
    assert yarnsm("demo").exit_code == 0
    assert Path("yarnsm-demo-2/events.csv").exists()
    refused = yarnsm("demo", "yarnsm-demo")
    assert (refused.exit_code, "already exists" in refused.output) == (2, True)
    assert Path("yarnsm-demo/events.csv").read_text() == "mine"
