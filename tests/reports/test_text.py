import pytest

from yarnsm import records as r
from yarnsm.records.shapes import fields_of
from yarnsm.reports import to_text

STEERING = "\x1b[2J\r\x9b\u202e\u200f\u2066\udce9"
SPELT = r"\x1b[2J\r\x9b\u202e\u200f\u2066\udce9"
KINDS = r.ApplicationReport, r.ApplicationAttemptReport, r.ContainerReport, r.NodeReport


def with_text(kind, text):
    nested = {
        "node_id": r.NodeId(text, 1),
        "node_labels": [text],
        "node_attributes": [r.NodeAttribute(r.NodeAttributeKey(text, text), text)],
        "usage": r.ApplicationResourceUsageReport(memory_seconds=1, resource_seconds={text: 1}),
        "app_timeouts": {"LIFETIME": r.ApplicationTimeout("LIFETIME", text)},
    }
    return kind(
        **{
            f.name: text if f.shape is str else nested.get(f.name, f.default)
            for f in fields_of(kind)
        }
    )


@pytest.mark.parametrize("kind", KINDS)
def test_what_could_steer_a_terminal_is_spelt_out_in_every_field(kind):
    expected = to_text(with_text(kind, "zoë@")).replace("@", SPELT)
    assert to_text(with_text(kind, f"zoë{STEERING}")) == expected
    assert "zoë" in expected


@pytest.mark.parametrize("kind", KINDS)
def test_only_diagnostics_keep_their_lines_and_tabs(kind):
    text = to_text(with_text(kind, "a\n\tState : FORGED"))
    assert text.count("\n\tState : FORGED") == text.count("Diagnostics : a\n\tState : FORGED")
    assert ("Diagnostics : a\n\t" in text) == (kind is not r.NodeReport)


def test_a_time_beyond_the_calendar_prints():
    assert "30/Dec/99" in to_text(r.NodeReport(last_health_report_time=2**63 - 1))
