"""The surface of a command line, and of the JSON that it prints."""

import click


def command_surface(path, command):
    context = click.Context(command, **command.context_settings)
    entry = {"needs": []}
    surface = {path: entry}
    parameters = command.get_params(context)
    arguments = [each for each in parameters if isinstance(each, click.Argument)]
    for parameter in parameters:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
        else:
            names = sorted([*parameter.opts, *parameter.secondary_opts])
        surface |= {f"{path} {name}": _parameter(parameter, name, names) for name in names}
        if parameter.required:
            entry["needs"].append(names[0])
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            surface |= command_surface(f"{path} {name}", command.get_command(context, name))
    return surface


def _parameter(parameter, name, names):
    kind, flag = parameter.type, getattr(parameter, "is_flag", False)
    has = {
        **{f"the meaning of {other}": other != name for other in names},
        "a value": not flag,
        "repeats": parameter.multiple or parameter.nargs == -1,
    }
    needs = {
        "a value": not flag,
        f"{parameter.nargs} values": parameter.nargs > 1,
        "a number": isinstance(kind, click.types.IntParamType | click.types.FloatParamType),
        "a whole number": isinstance(kind, click.types.IntParamType),
        "the exact case": getattr(kind, "case_sensitive", False),
        "a path that exists": getattr(kind, "exists", False),
        "a file": not getattr(kind, "dir_okay", True),
        "a folder": not getattr(kind, "file_okay", True),
    }
    entry = {"has": [x for x in has if has[x]], "needs": [x for x in needs if needs[x]]}
    if isinstance(kind, click.Choice):
        entry["choices"] = sorted(map(str, kind.choices))
    limits = {"least": getattr(kind, "min", None), "most": getattr(kind, "max", None)}
    return entry | {key: limit for key, limit in limits.items() if limit is not None}


def fields(value, path=""):
    """The path of every field in a JSON value, such as `findings[].line`."""
    if isinstance(value, list):
        return {found for item in value for found in fields(item, f"{path}[]")}
    if isinstance(value, dict):
        inner = {f"{path}.{key}".lstrip("."): item for key, item in value.items()}
        return set(inner).union(*(fields(item, at) for at, item in inner.items()))
    return set()
