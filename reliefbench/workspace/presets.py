"""Presets: pieces of params.yaml that are off until they are enabled.

An entry that a preset adds ends its first line with a comment that names the presets that want it.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from reliefbench.config.params import parse_params
from reliefbench.config.runs import RUN_KINDS
from reliefbench.errors import ReliefbenchError, first_few, log, nearest, quoted
from reliefbench.store import paths
from reliefbench.workspace.params_text import Key, Lines, ParamsText

_MARK = re.compile(r" +# preset: ([\w-]+(?:, [\w-]+)*)")
# The keys by which an entry names another, and the section in which that one lies.
_REFERENCES = {
    "study": "studies",
    "model": "models",
    "variant_of": "models",
    "features": "features",
    "encoder": "encoders",
    "run": "runs",
}


class Entry(NamedTuple):
    """What an entry of params.yaml says, and the lines that say it."""

    value: Any
    lines: Lines


Entries = dict[Key, Entry]


def presets() -> dict[str, str]:
    """What each preset holds, by its name. A file whose name starts with _ is a piece that presets share."""
    return {file.stem: _read(file.stem).content["about"] for file in sorted(paths.PRESETS.glob("[!_]*.yaml"))}


def entries_of(name: str) -> Entries:
    """The entries of a preset or of a shared piece, with those of the pieces that it includes."""
    preset = _read(name)
    entries: Entries = {}
    for included in preset.content.get("include", []):
        entries |= entries_of(included)
    return entries | _entries(preset)


def enable(text: str, name: str) -> str:
    """Add a preset's entries to the text of a params.yaml. An entry that is there already stays as it is."""
    preset = _preset(name)
    params = ParamsText(_checked(text))
    present = _entries(params)
    new = _without_orphans({key: entry for key, entry in preset.items() if key not in present}, present)
    changes = {key: _marked(entry.lines, [name]) for key, entry in new.items()}
    for key, entry in present.items():
        if key not in preset:
            continue
        if entry.value != preset[key].value:
            log.info("Kept your %s, which differs from the preset's.", ".".join(key))
        owners = _owners(entry.lines)
        if owners and name not in owners:
            changes[key] = _marked(entry.lines, [*owners, name])
    return _checked(params.changed(changes))


def disable(text: str, name: str, *, force: bool = False) -> str:
    """Take a preset's entries out of the text of a params.yaml.

    An entry stays if another preset wants it, or if another entry needs it. Unless `force` is set, it also
    stays if the user has changed it.
    """
    preset = _preset(name)
    params = ParamsText(_checked(text))
    present = _entries(params)
    marked = [key for key, entry in present.items() if name in _owners(entry.lines)]
    if not marked:
        log.info("The preset %s is not enabled.", name)
    unwanted = {key for key in marked if _owners(present[key].lines) == [name]}
    edited = {key for key in unwanted if key not in preset or present[key].value != preset[key].value}
    if edited and not force:
        names = first_few(sorted(map(".".join, edited)))
        log.info("Kept what you changed, and what that needs: %s. --force takes them out too.", names)
        unwanted -= edited
    unwanted = _without_needed(unwanted, present)
    changes = {}
    for key in marked:
        lines = present[key].lines
        if key in unwanted:
            changes[key] = _own_comments(lines, preset[key].lines if key in preset else [])
        else:
            other_owners = [owner for owner in _owners(lines) if owner != name]
            changes[key] = _marked(lines, other_owners or [name])
    return _checked(params.changed(changes))


def _read(name: str) -> ParamsText:
    return ParamsText((paths.PRESETS / f"{name}.yaml").read_text("utf-8"))


def _preset(name: str) -> Entries:
    names = [file.stem for file in paths.PRESETS.glob("[!_]*.yaml")]
    if name not in names:
        raise ReliefbenchError(f"There is no preset {quoted(name)}. {nearest(name, sorted(names))}")
    return entries_of(name)


def _entries(params: ParamsText) -> Entries:
    return {
        (section, name): Entry(params.content[section][name], lines)
        for (section, name), lines in params.entries().items()
    }


def _checked(text: str) -> str:
    parse_params(text)
    return text


def _owners(lines: Lines) -> list[str]:
    """The presets that an entry's mark names."""
    mark = _MARK.search("\n".join(lines))
    return mark[1].split(", ") if mark else []


def _marked(lines: Lines, owners: list[str]) -> Lines:
    mark = f"  # preset: {', '.join(owners)}"
    if _owners(lines):
        return [_MARK.sub(mark, line) for line in lines]
    return [lines[0] + mark, *lines[1:]]


def _comments(lines: Lines) -> Lines:
    matches = (re.search(r"(?:^|\s)#[#\s]*(.*[^#\s])", _MARK.sub(" #", line)) for line in lines)
    return [f"# {match[1]}" for match in matches if match]


def _own_comments(lines: Lines, preset_lines: Lines) -> Lines:
    """What the user has noted inside an entry. It stays when the entry goes."""
    return [comment for comment in _comments(lines) if comment not in _comments(preset_lines)]


def _without_orphans(new: Entries, present: Entries) -> Entries:
    """The new entries, less those that need one which the workspace does not have."""
    while True:
        everything = present | new
        orphans = [
            key
            for key in new
            if any(everything.keys().isdisjoint(choices) for choices in _needs(key, everything))
        ]
        if not orphans:
            return new
        names = first_few(map(".".join, orphans))
        log.info("Left out, as this workspace lacks what they build on: %s", names)
        new = {key: entry for key, entry in new.items() if key not in orphans}


def _without_needed(unwanted: set[Key], present: Entries) -> set[Key]:
    """The unwanted entries, less those that an entry which stays cannot do without."""
    while True:
        staying = present.keys() - unwanted
        unmet = [
            choices for key in staying for choices in _needs(key, present) if staying.isdisjoint(choices)
        ]
        needed = unwanted & {choices[0] for choices in unmet if choices}
        if not needed:
            return unwanted
        unwanted = unwanted - needed


def _needs(key: Key, everything: Entries) -> Iterator[list[Key]]:
    """What an entry cannot do without: for each need, the entries that could meet it."""
    section, name = key
    if section in ("runtime", "display_names", "downloads", "encoders", "models"):
        return
    value = everything[key].value
    for field, target in _REFERENCES.items():
        # The model of a curve or a replay is that of its run.
        is_only_a_name = field == "model" and (section == "externals" or {"variant_of", "run"} & value.keys())
        if value.get(field) and not is_only_a_name:
            yield [(target, value[field])]
    for field in {"dataset", "train", "test", "english", "sent", "tweets"} & value.keys():
        yield [("transfers" if ("transfers", value[field]) in everything else "datasets", value[field])]
    for field in {"first", "second"} & value.keys():
        runs = _runs_on(value["study"], everything)
        yield [run for run in runs if everything[run].value["model"] == value[field]]
    if section == "studies":
        yield _runs_on(name, everything)
    if section == "datasets" and value["path"].startswith("data/raw/"):
        yield [("downloads", value["path"].split("/")[2])]


def _runs_on(study: str, everything: Entries) -> list[Key]:
    return [key for key, entry in everything.items() if key[0] in RUN_KINDS and entry.value["study"] == study]
