"""A quicker `__init__` for frozen attrs classes, of which a container makes some twenty.

attrs sets each field through `object.__setattr__`, which is many times slower than assigning it.
Ours sets a few fields through their slots. For more, it lends the new object a subclass that is
not frozen, assigns them, and gives the object its own class back.
"""

from __future__ import annotations

import inspect
from functools import wraps
from typing import Any

import attrs

_FEW_FIELDS = 3
_INIT = """
def __init__(self, {parameters}):
    if _type(self) is not _cls:
        return _init(self, {keywords})
    {body}
"""


class _Unannounced:
    """A first base, so that no other's `__init_subclass__` hears of the subclass."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        pass


def replace_init(cls: Any, keeps_tuples: object = None) -> None:
    """Replace a class's `__init__` at its first use, unless that does more than set fields.

    `keeps_tuples` is a converter that need not be called for a tuple.
    """
    init = cls.__init__
    if hasattr(cls, "__attrs_pre_init__") or hasattr(cls, "__attrs_post_init__"):
        return
    if hasattr(cls, "__attrs_init__") or not all(map(_is_plain, attrs.fields(cls))):
        return

    @wraps(init)
    def first_init(self: object, /, *args: object, **kwargs: object) -> None:
        cls.__init__ = _compile(cls, init, keeps_tuples)
        init(self, *args, **kwargs)

    cls.__init__ = first_init


def _is_plain(field: attrs.Attribute[Any]) -> bool:
    is_computed = isinstance(field.default, attrs.Factory)  # type: ignore[arg-type]
    is_special = field.validator or isinstance(field.converter, attrs.Converter)
    return field.init and not (is_computed or is_special or field.name.startswith("_"))


def _compile(cls: Any, init: Any, keeps_tuples: object) -> Any:
    fields = attrs.fields(cls)
    names: dict[str, Any] = {"_cls": cls, "_init": init, "_type": type, "_tuple": tuple}
    values = {field.name: field.alias for field in fields}
    for field in (field for field in fields if field.converter):
        names[f"_convert_{field.name}"] = field.converter
        values[field.name] = converted = f"_convert_{field.name}({field.alias})"
        if field.converter is keeps_tuples:
            values[field.name] = f"{field.alias} if _type({field.alias}) is _tuple else {converted}"
    if len(fields) <= _FEW_FIELDS:
        names |= {f"_set_{name}": inspect.getattr_static(cls, name).__set__ for name in values}
        body = [f"_set_{name}(self, {value})" for name, value in values.items()]
    else:
        thawed = {
            "__slots__": (),
            **{m: getattr(object, m) for m in ("__setattr__", "__delattr__")},
        }
        names["_thawed"] = type(cls)(cls.__name__, (_Unannounced, cls), thawed)
        names["_set_class"] = vars(object)["__class__"].__set__
        assignments = (f"self.{name} = {value}" for name, value in values.items())
        body = ["_set_class(self, _thawed)", *assignments, "self.__class__ = _cls"]
    positional = [field.alias for field in fields if not field.kw_only]
    by_keyword = [field.alias for field in fields if field.kw_only]
    source = _INIT.format(
        parameters=", ".join([*positional, *["*"] * bool(by_keyword), *by_keyword]),
        keywords=", ".join(f"{field.alias}={field.alias}" for field in fields),
        body="; ".join(body),
    )
    exec(compile(source, f"<__init__ of {cls.__name__}>", "exec"), names)
    made = names["__init__"]
    made.__defaults__, made.__kwdefaults__ = init.__defaults__, init.__kwdefaults__
    return wraps(init)(made)
