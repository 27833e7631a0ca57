"""Presets: pieces of params.yaml that are off until they are enabled.

An entry that a preset adds ends its first line with a comment that names the presets that want it.
"""

import re
from collections.abc import Iterator
from typing import Any

from reliefbench.config.params import parse_params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import ReliefbenchError, first_few, log, nearest, quoted
from reliefbench.store import paths
from reliefbench.workspace.params_text import Key, Lines, ParamsText

_MARK = re.compile(r" +# preset: ([\w-]+(?:, [\w-]+)*)")


def presets() -> dict[str, str]:
    """What each preset holds. A file whose name starts with _ is a piece that presets share."""
    return {file.stem: _read(file.stem).content["about"] for file in sorted(paths.PRESETS.glob("[!_]*.yaml"))}


def entries_of(name: str) -> dict[Key, tuple[Any, Lines]]:
    """The value and the lines of each entry of a preset, or of a shared piece."""
    preset = _read(name)
    entries: dict[Key, tuple[Any, Lines]] = {}
    for included in preset.content.get("include", []):
        entries |= entries_of(included)
    return entries | {key: (preset.content[key[0]][key[1]], lines) for key, lines in preset.entries().items()}


def enable(text: str, name: str) -> str:
    params, wanted = _open(text, name)
    there = params.entries()
    values = {key: params.content[key[0]][key[1]] for key in there}
    new = {key: value for key, (value, _) in wanted.items() if key not in there}
    while orphans := [key for key, value in new.items() if not _is_whole(key, value, values | new)]:
        log.info(
            "Left out, as this workspace lacks what they build on: %s", first_few(map(".".join, orphans))
        )
        new = {key: value for key, value in new.items() if key not in orphans}
    changes = {key: _marked(wanted[key][1], [name]) for key in new}
    for key in filter(there.__contains__, wanted):
        if values[key] != wanted[key][0]:
            log.info("Kept your %s, which differs from the preset's.", ".".join(key))
        if (owners := _owners(there[key])) and name not in owners:
            changes[key] = _marked(there[key], [*owners, name])
    return _checked(params.changed(changes))


def disable(text: str, name: str, *, force: bool = False) -> str:
    """Take a preset out. An entry stays if another needs it or, unless forced, if the user changed it."""
    params, wanted = _open(text, name)
    there = params.entries()
    values = {key: params.content[key[0]][key[1]] for key in there}
    others = {
        key: [o for o in _owners(lines) if o != name]
        for key, lines in there.items()
        if name in _owners(lines)
    }
    if not others:
        log.info("The preset %s is not enabled.", name)
    going = {key for key, owners in others.items() if not owners}
    edited = {key for key in going if not force and (key not in wanted or values[key] != wanted[key][0])}
    staying = set(there) - going | edited
    while True:
        needed = {
            one
            for key in staying
            for choice in _needs(key, values[key], values)
            if not staying & set(choice)
            for one in choice[:1]
        }
        if not (needed := needed & going):
            break
        staying |= needed
    if edited:
        names = first_few(sorted(map(".".join, edited)))
        log.info("Kept what you changed, and what that needs: %s. --force takes them out too.", names)
    changes = {
        key: _marked(there[key], owners or [name])
        if key in staying
        else _own_comments(there[key], wanted.get(key, (None, []))[1])
        for key, owners in others.items()
    }
    return _checked(params.changed(changes))


def _read(name: str) -> ParamsText:
    return ParamsText((paths.PRESETS / f"{name}.yaml").read_text("utf-8"))


def _open(text: str, name: str) -> tuple[ParamsText, dict[Key, tuple[Any, Lines]]]:
    if name not in (known := presets()):
        raise ReliefbenchError(f"There is no preset {quoted(name)}. {nearest(name, known)}")
    return ParamsText(_checked(text)), entries_of(name)


def _checked(text: str) -> str:
    parse_params(text)
    return text


def _owners(lines: Lines) -> list[str]:
    return next((found[1].split(", ") for line in lines if (found := _MARK.search(line))), [])


def _marked(lines: Lines, owners: list[str]) -> Lines:
    mark = f"  # preset: {', '.join(owners)}"
    return [_MARK.sub(mark, line) for line in lines] if _owners(lines) else [lines[0] + mark, *lines[1:]]


def _own_comments(lines: Lines, presets_lines: Lines) -> Lines:
    """What the user has noted inside an entry. It stays when the entry goes."""

    def comments(lines: Lines) -> Iterator[str]:
        for line in lines:
            if found := re.search(r"(?:^|\s)#[#\s]*(.*[^#\s])", _MARK.sub(" #", line)):
                yield f"# {found[1]}"

    return [comment for comment in comments(lines) if comment not in set(comments(presets_lines))]


def _is_whole(key: Key, value: Any, everything: dict[Key, Any]) -> bool:
    return all(everything.keys() & set(choice) for choice in _needs(key, value, everything))


def _needs(key: Key, value: Any, everything: dict[Key, Any]) -> Iterator[list[Key]]:
    """What an entry cannot do without: for each need, the entries that could meet it."""

    def runs(study: str, model: str | None = None) -> list[Key]:
        on_study = {k: v for k, v in everything.items() if isinstance(v, dict) and v.get("study") == study}
        return [k for k, run in on_study.items() if k[0] in RUN_KINDS and model in (None, run["model"])]

    section, name = key
    if section in ("runtime", "downloads", "encoders", "models"):
        return
    targets = {"study": "studies", "features": "features", "encoder": "encoders", "run": "runs"}
    targets |= {} if section == "externals" else {"model": "models"}
    yield from ([(target, value[field])] for field, target in targets.items() if field in value)
    for field in {"dataset", "train", "test"} & value.keys():
        yield [("transfers" if ("transfers", value[field]) in everything else "datasets", value[field])]
    yield from (runs(value["study"], value[field]) for field in {"first", "second"} & value.keys())
    if section == "studies":
        yield runs(name)
    if section == "datasets" and value["path"].startswith("data/raw/"):
        yield [("downloads", value["path"].split("/")[2])]
