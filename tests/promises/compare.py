"""Whether what worked with one surface still works with another.

A surface maps the path of each name, command or flag to an entry, whose keys are all optional:

- `has`: what it offers, which may grow;
- `needs`: what it asks of its user, which may shrink;
- `takes`: its parameters, as in a `def` but with a bare `=` for a default;
- `choices`, `least`, `most`: the only values that it accepts.
"""

from inspect import Parameter


def broken(old, new):
    """Says each way in which `new` is narrower than `old`."""
    found = []
    for path, entry in old.items():
        problems = _narrowed(entry, new[path]) if path in new else ["is gone"]
        found += [f"{path} {problem}" for problem in problems]
    return found


def _narrowed(old, new):
    yield from (f"has lost {x}" for x in old.get("has", ()) if x not in new.get("has", ()))
    yield from (f"now needs {x}" for x in new.get("needs", ()) if x not in old.get("needs", ()))
    if "choices" in new:
        lost = [x for x in old.get("choices", ["any value"]) if x not in new["choices"]]
        yield from (f"no longer takes {x}" for x in lost)
    if "least" in new and new["least"] > old.get("least", float("-inf")):
        yield f"now takes at least {new['least']}"
    if "most" in new and new["most"] < old.get("most", float("inf")):
        yield f"now takes at most {new['most']}"
    if "takes" in old and "takes" not in new:
        yield "can no longer be called"
    elif "takes" in old:
        yield from _refused_calls(_Call(old["takes"]), _Call(new["takes"]))


def spell(signature):
    """A signature as `takes` holds it."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in signature.parameters.values()
    ]
    text = str(signature.replace(parameters=bare, return_annotation=Parameter.empty))
    return text[1:-1].replace("=0", "=")


class _Call:
    def __init__(self, takes):
        words = takes.split(", ") if takes else []
        names = [word.rstrip("=") for word in words]
        star = next((i for i, name in enumerate(names) if name[0] == "*"), len(names))
        slash = names.index("/") if "/" in names else 0
        self.by_place = [name for name in names[:star] if name != "/"]
        self.by_name = [name for name in names[slash:] if name.isidentifier()]
        self.required = [word for word in words if word.isidentifier()]
        self.any_place = any(name[0] == "*" and name[1:].isidentifier() for name in names)
        self.any_name = any(name.startswith("**") for name in names)


def _refused_calls(old, new):
    # What only has a place may change its name.
    places = zip(old.by_place, new.by_place, strict=False)
    renamed = {before: now for before, now in places if before not in old.by_name}
    for place, name in enumerate(old.by_place):
        now = new.by_place[place : place + 1]
        if now != [renamed.get(name, name)] and (now or name in new.by_name or not new.any_place):
            yield f"no longer takes {name} as argument {place + 1}"
    for name in old.by_name:
        if name not in new.by_name and (name in new.by_place or not new.any_name):
            yield f"no longer takes {name} by name"
    if old.any_place and (not new.any_place or len(new.by_place) > len(old.by_place)):
        yield "no longer takes the same *arguments"
    if old.any_name and not new.any_name:
        yield "no longer takes any **keywords"
    given = {renamed.get(name, name) for name in old.required}
    yield from (f"now needs {name}" for name in new.required if name not in given)
