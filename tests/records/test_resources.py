import pytest

from yarnsm.records import RecordError, Resource


def test_arithmetic_covers_custom_types_in_any_units():
    total = Resource(1024, 1, {"disk": "1G", "gpu": 1}) + Resource(1024, 2, {"disk": "500M"})
    assert str(total) == "<memory:2048, vCores:3, disk: 1500M, gpu: 1>"
    assert total - total == Resource()
    assert 2 * total == Resource(4096, 6, {"disk": "3G", "gpu": 2})
    assert total.amount("disk", "G") == 1
    assert Resource(2048).amount("memory-mb", "Gi") == 2


def test_equal_amounts_are_equal_whatever_their_units():
    assert len({Resource(1, 1, {"disk": "1Ki"}), Resource(1, 1, {"disk": 1024, "gpu": 0})}) == 1
    assert Resource(1, 1, {"disk": "1k"}) != Resource(1, 1, {"disk": "1Ki"})


def test_fitting_takes_every_type():
    node = Resource(4096, 4, {"gpu": 1})
    assert Resource(4096, 4, {"gpu": 1}).fits_in(node)
    assert not any(
        r.fits_in(node)
        for r in (
            Resource(4097),
            Resource(1, 5),
            Resource(1, 1, {"gpu": 2}),
            Resource(1, 1, {"fpga": 1}),
        )
    )
    assert node.maximum(Resource(1, 9)) == Resource(4096, 9, {"gpu": 1})


@pytest.mark.parametrize(
    ("custom", "complaint"),
    [
        ({"disk": "1GB"}, "unknown unit 'GB'"),
        ({"disk": 1.5}, "whole number"),
        ({"vcores": 1}, "not custom"),
    ],
)
def test_a_bad_amount_is_refused(custom, complaint):
    with pytest.raises(RecordError, match=complaint):
        Resource(1, 1, custom)


def test_resources_can_be_summed_and_memory_has_two_names():
    assert sum([Resource(1024, 1)] * 3).amount("memory") == 3072
