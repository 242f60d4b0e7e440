"""What worked with the last release still works. `make promises` records a release."""

from tests.promises import surface
from tests.promises.compare import broken

RELEASED = surface.released()


def test_the_api_has_only_grown():
    assert broken(RELEASED["api"], surface.api(RELEASED["packages"])) == []


def test_the_command_line_has_only_grown():
    assert broken(RELEASED["commands"], surface.commands()) == []


def test_the_commands_print_every_field_that_they_did():
    assert broken(RELEASED["outputs"], surface.outputs()) == []
