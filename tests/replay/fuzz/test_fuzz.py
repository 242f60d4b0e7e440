from random import Random

import pytest

from tests.replay.fuzz.mutation import mutate
from tests.replay.fuzz.targets import TARGETS
from tests.replay.test_forms import zipped
from yarnsm import YarnsmError

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", TARGETS)
def test_seeded_mutations(name):
    (holds_for, seeds), random = TARGETS[name], Random(name)
    for data in [*seeds, *(mutate(random.choice(seeds), random) for _ in range(120))]:
        holds_for(data)


@pytest.mark.parametrize(
    ("offset", "value"),
    [(6, b"\x92"), (46, b"\xff")],
    ids=["a version from the future", "a name that is not UTF-8"],
)
def test_an_absurd_zip_directory(check, offset, value):
    data = zipped({"é": "text"})
    place = data.index(b"PK\1\2") + offset
    with pytest.raises(YarnsmError, match="it is damaged"):
        check(data[:place] + value + data[place + 1 :])
