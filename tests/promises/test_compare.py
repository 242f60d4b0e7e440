"""The comparison, on small packages and commands: what it must refuse, and what it must allow."""

import sys
import types

import click
import pytest
from click import Choice, IntRange, argument, option

from tests.promises.api import Api
from tests.promises.commands import command_surface, fields
from tests.promises.compare import broken

HEAD = """\
import abc, attrs, enum, typing
__all__ = ["x"]
class Keywords(typing.TypedDict, total=False): a: int
"""


@pytest.fixture
def changes(tmp_path, monkeypatch):
    """Compares two sources of a package `p`, as a recorded release is compared with today's."""

    def surface(source, name, sample):
        module = types.ModuleType("p")
        module.__file__ = str(tmp_path / name)
        monkeypatch.setitem(sys.modules, "p", module)
        (tmp_path / name).write_text(HEAD + source)
        exec(compile(HEAD + source, module.__file__, "exec"), vars(module))
        return Api([module], [module.x()] if sample else [], brief=name == "old.py").surface

    def changes(old, new, *, sample=False):
        return broken(surface(old, "old.py", sample), surface(new, "new.py", sample))

    return changes


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("a", "a, b=1, *, c=2", None),
        ("a", "a=1", None),
        ("*, a, b", "b, a", None),
        ("a, /", "b", None),
        ("a, /", "*rest", None),
        ("*, a=1", "**rest", None),
        ("**context: typing.Any", "**context: typing.Unpack[Keywords]", None),
        ("**context", "*, a=1, **context", None),
        ("a", "a, b", "now needs b"),
        ("a", "a, *, b", "now needs b"),
        ("a=1", "a", "now needs a"),
        ("a, b=1", "a", "no longer takes b by name"),
        ("a", "b", "no longer takes a by name"),
        ("a", "a, /", "no longer takes a by name"),
        ("a", "a, /, **rest", "no longer takes a by name"),
        ("a", "*, a", "no longer takes a as argument 1"),
        ("a=1", "*rest, a=1", "no longer takes a as argument 1"),
        ("a, b", "b, a", "no longer takes a as argument 1"),
        ("a=1", "b=1, a=1", "no longer takes a as argument 1"),
        ("*rest", "", "no longer takes the same *arguments"),
        ("*rest", "a=1, *rest", "no longer takes the same *arguments"),
        ("**rest", "*, a=1", "no longer takes any **keywords"),
    ],
)
@pytest.mark.parametrize(
    ("form", "path"),
    [
        ("def x({}): ...", "p.x"),
        ("class x:\n def __init__(self, {}): ...", "p.x"),
        ("class x:\n def m(self, {}): ...", "p.x.m"),
        ("class x:\n @classmethod\n def m(cls, {}): ...", "p.x.m"),
    ],
    ids=["function", "constructor", "method", "classmethod"],
)
def test_a_signature(changes, form, path, old, new, problem):
    found = changes(form.format(old), form.format(new))
    assert f"{path} {problem}" in found if problem else found == []


FIELDS = "@attrs.frozen\nclass x: a: int; "
METHOD = "\n def m(self): ..."
PROTOCOL = "class x(typing.Protocol):"
ABSTRACT = f"{PROTOCOL}\n @abc.abstractmethod\n def a(self): ..."


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("x = 1", "x = y = 2; __all__ += ['y']", None),
        (FIELDS, FIELDS + "b: int = 0", None),
        ("class x(enum.Enum): A = 1", "class x(enum.Enum): B = 1; A = 2", None),
        (f"class x:{METHOD}", f"class Base:{METHOD}\nclass x(Base): ...", None),
        ("class x:\n def _m(self): ...", "class x: ...", None),
        (FIELDS, "class x:\n def __init__(self, a): self.a = a", None),
        (ABSTRACT, ABSTRACT + METHOD, None),
        ("x = 1", "x = 1; __all__ = []", "p.x is gone"),
        ("def x(): ...", "x = 1", "p.x can no longer be called"),
        ("def x(): ...", "async def x(): ...", "p.x now needs await"),
        ("async def x(): ...", "def x(): ...", "p.x has lost async"),
        (FIELDS + "b: int = 0", FIELDS, "p.x has lost b"),
        (FIELDS, FIELDS + "b: int", "p.x now needs b"),
        ("class x(enum.Enum): A = 1; B = 2", "class x(enum.Enum): A = 1", "p.x has lost B"),
        ("class x(enum.IntEnum): A = 1", "class x(enum.IntEnum): A = 2", "p.x has lost A=1"),
        ("class x(KeyError): ...", "class x(Exception): ...", "p.x has lost base KeyError"),
        (f"class Base:{METHOD}\nclass x(Base): ...", "class x: ...", "p.x.m is gone"),
        (f"class x:{METHOD}", f"class x:\n @property{METHOD}", "p.x.m is gone"),
        (f"class x:\n @property{METHOD}", f"class x:{METHOD}", "p.x has lost m"),
        ("class x:\n def __len__(self): ...", "class x: ...", "p.x.__len__ is gone"),
        ("class x:\n def __init__(self): self.a = 1", "class x: ...", "p.x has lost a"),
        (f"{PROTOCOL} ...", PROTOCOL + METHOD, "p.x now needs m"),
        (ABSTRACT, f"{ABSTRACT}\n @abc.abstractmethod{METHOD}", "p.x now needs m"),
    ],
)
def test_a_name(changes, old, new, problem):
    found = changes(old, new)
    assert problem in found if problem else found == []


def test_the_methods_of_an_objects_parts(changes):
    owner = "\nclass x:\n def __init__(self): self.part = Part()"
    found = changes(f"class Part:{METHOD}{owner}", f"class Part: ...{owner}", sample=True)
    assert found == ["p.x.part.m is gone"]


def group(*parameters, name="go"):
    def command(**_): ...

    for parameter in reversed(parameters):
        command = parameter(command)
    return command_surface("p", click.Group(commands=[click.command(name)(command)]))


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ([], [option("--a"), argument("b", required=False)], None),
        ([argument("a")], [argument("b", nargs=-1)], None),
        ([option("--a")], [option("-a", "--a", multiple=True)], None),
        ([option("-a", "--b")], [option("-a", "--b", "--a")], None),
        ([option("--a", type=Choice("x"))], [option("--a", type=Choice("xy"))], None),
        ([option("--a", type=Choice("x"))], [option("--a")], None),
        ([option("--a", type=IntRange(1, 2))], [option("--a", type=float)], None),
        ([option("--a")], [], "--a is gone"),
        ([option("-a", "--a")], [option("--a")], "-a is gone"),
        ([option("-a", "--a")], [option("--a"), option("-a", "--b")], "-a has lost the meaning"),
        ([option("--a/--no-a")], [option("--a", is_flag=True)], "--no-a is gone"),
        ([option("--a", is_flag=True)], [option("--a")], "--a now needs a value"),
        ([option("--a")], [option("--a", is_flag=True)], "--a has lost a value"),
        ([option("--a", multiple=True)], [option("--a")], "--a has lost repeats"),
        ([option("--a")], [option("--a", required=True)], "now needs --a"),
        ([option("--a", type=float)], [option("--a", type=int)], "--a now needs a whole number"),
        ([option("--a", type=int)], [option("--a", type=IntRange(0))], "--a now takes at least 0"),
        ([option("--a", type=int)], [option("--a", type=IntRange(max=9))], "--a now takes at most"),
        ([option("--a")], [option("--a", type=Choice("x"))], "--a no longer takes any value"),
        (
            [option("--a", type=Choice("xy"))],
            [option("--a", type=Choice("x"))],
            "--a no longer takes y",
        ),
        ([argument("a")], [], "argument 1 is gone"),
        ([argument("a", nargs=-1)], [argument("a", required=False)], "argument 1 has lost repeats"),
        ([argument("a")], [argument("a"), argument("b")], "now needs argument 2"),
    ],
)
def test_a_parameter(old, new, problem):
    found = broken(group(*old), group(*new))
    assert f"p go {problem}" in "\n".join(found) if problem else found == []


def test_a_command():
    assert "p go is gone" in broken(group(), group(name="run"))


def test_a_field_of_json():
    old, new = {"a": [{"b": 1}, {"c": {"d": None}}]}, {"a": [{"b": 1, "c": {"e": 1}}], "f": 1}
    surfaces = ({"out": {"has": fields(value)}} for value in (old, new))
    assert broken(*surfaces) == ["out has lost a[].c.d"]
