"""What a program can be written against, read from whichever release is installed."""

import inspect
from typing import Literal, get_args, get_origin

import typer.main
from pydantic import BaseModel

import reliefbench
from reliefbench.cli import app
from reliefbench.config.networks import Network, Training
from reliefbench.config.params import Params


def commands():
    """Each command's flags and their choices, and its arguments by position."""
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        yield name
        places = sum(3 if one.nargs < 0 else 1 for one in arguments)  # a list takes any number
        yield from (f"{name} argument {place + 1}" for place in range(places))
        for flag, option in ((f, one) for one in command.params if one not in arguments for f in one.opts):
            yield f"{name} {flag}"
            yield from (f"{name} {flag}{choice}" for choice in _keys(option.type_descriptor.annotation, ""))


def _keys(kind, path):
    if inspect.isclass(kind) and get_origin(kind) is None and issubclass(kind, BaseModel):
        for name, field in kind.model_fields.items():
            yield f"{path}.{name}"
            yield from _keys(field.annotation, f"{path}.{name}")
    elif get_origin(kind) is Literal:
        yield from (f"{path}: {value}" for value in get_args(kind))
    else:
        yield from (key for inner in get_args(kind) for key in _keys(inner, path))


def params_keys():
    return [*_keys(Params, ""), *_keys(Network, "network"), *_keys(Training, "training")]


def public_names():
    """Each public function and method, with its arguments by position or as keywords."""
    for name in reliefbench.__all__:
        thing = getattr(reliefbench, name)
        members = inspect.getmembers(thing) if inspect.isclass(thing) else []
        ours = [
            (f"{name}.{n}", one) for n, one in members if n[0] != "_" or n in ("__init__", "_learn", "_label")
        ]
        for path, one in [(name, thing), *ours]:
            if str(getattr(getattr(one, "fget", one), "__module__", "")).startswith("reliefbench"):
                yield path
                arguments = inspect.signature(one).parameters.values() if inspect.isfunction(one) else ()
                for place, argument in enumerate(arguments):
                    yield f"{path}({argument.name})"
                    if argument.kind is not argument.KEYWORD_ONLY:
                        yield f"{path}({argument.name} at {place})"
                    if argument.default is not argument.empty:
                        yield f"{path}({argument.name} optional)"


def interface():
    found = {"commands": commands(), "params keys": params_keys(), "public names": public_names()}
    return {subject: sorted(set(names)) for subject, names in found.items()}
