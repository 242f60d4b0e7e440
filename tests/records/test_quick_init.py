"""A record's quick `__init__` does what attrs' own does."""

import copy
import inspect
import pickle
from collections.abc import Sequence

import attrs
import pytest

from yarnsm import container, records
from yarnsm.lifecycles.inputs import CHANGES
from yarnsm.records import ContainerStatus, NodeStatus, RecordError


def record(cls):
    """As for one of yarnsm's own classes."""
    cls.__module__ = "yarnsm.tests"
    return records.record(cls)


def wide():
    @record
    class Wide:
        a: int
        b: "Sequence[int]" = ()
        c: int = attrs.field(default="3", converter=int, alias="see")
        type: str = attrs.field(default="d", kw_only=True)

    return Wide


def test_the_first_record_and_later_ones_are_alike():
    cls = wide()
    signature = inspect.signature(cls)
    made = [cls(1, [2], see="4", type="e") for _ in range(2)] + [cls(1)]
    assert [attrs.astuple(each, recurse=False) for each in made] == [
        *[(1, (2,), 4, "e")] * 2,
        (1, (), 3, "d"),
    ]
    assert {type(each) for each in made} == {cls}
    assert inspect.signature(cls) == signature


@pytest.mark.parametrize("make", [lambda: container.Start("id"), ContainerStatus])
def test_a_record_is_frozen_and_can_be_copied(make):
    for made in make(), make():
        with pytest.raises(attrs.exceptions.FrozenInstanceError):
            setattr(made, attrs.fields(type(made))[-1].name, None)
        assert copy.deepcopy(made) == pickle.loads(pickle.dumps(made)) == made


def test_mistakes_are_refused_by_the_records_name():
    NodeStatus()
    with pytest.raises(TypeError, match=r"NodeStatus.__init__\(\) got an unexpected keyword"):
        NodeStatus(node="a")
    with pytest.raises(RecordError, match="not the single string"):
        NodeStatus(containers_statuses="a")


def test_a_plain_subclass_keeps_its_class():
    class Mine(ContainerStatus):
        def __init__(self, code):
            super().__init__(exit_status=code)

    ContainerStatus()
    assert (type(Mine(7)), Mine(7).exit_status) == (Mine, 7)


def test_factories_validators_and_hooks_still_run():
    seen = []

    @record
    class Made:
        a: list = attrs.field(factory=list)

    @record
    class Validated:
        a: int = attrs.field(validator=lambda *_: seen.append("validator"))

    @record
    class Hooked:
        def __attrs_post_init__(self):
            seen.append("hook")

    @record
    class Own:
        a: int

        def __init__(self):
            self.__attrs_init__(5)

    assert [(Made().a, Validated(1).a, Own().a, bool(Hooked())) for _ in "12"] == [
        ([], 1, 5, True)
    ] * 2
    assert seen == ["validator", "hook"] * 2


def test_making_an_update_leaves_the_names_that_a_log_uses_as_they_were():
    for _ in range(2):
        container.Resize("id", "INCREASE_RESOURCE")
    assert CHANGES["container", "RESIZE"] is container.Resize


def test_a_users_own_record_is_left_as_attrs_made_it():
    @records.record
    class Theirs:
        a: int
        b: int
        c: int

    init = Theirs.__init__
    Theirs(1, 2, 3)
    assert (Theirs.__init__, Theirs.__subclasses__()) == (init, [])
