"""`reliefbench upgrade`: bringing a workspace to the installed release, with every edit kept or set aside."""

import io
import re
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path

from packaging.version import Version
from ruamel.yaml import YAML, YAMLError

from reliefbench import __version__
from reliefbench.config.params import load_params
from reliefbench.errors import ReliefbenchError, first_few
from reliefbench.pipeline.manifest import Manifest, installed_source, is_format_1, read_manifest
from reliefbench.pipeline.stage_stamps import stamps_of, watch_library, watch_own
from reliefbench.pipeline.stamps import Stamper
from reliefbench.store import paths
from reliefbench.store.files import read_json, remove, write_bytes
from reliefbench.workspace.layout import PATTERN_FILES, digest, record, release_files
from reliefbench.workspace.params_text import ParamsText

SET_ASIDE = Path("set-aside")
_COPY = Path("reliefbench")
# Nothing runs these, so the user's version can stay where it is.
_PROSE = ("README.md", "pyproject.toml")
# Release 0.1 read and wrote its tables in schemas/.
_TABLE_HOMES = {
    f"{verb}_{table}": f"reliefbench.{home}"
    for verb in ("read", "write")
    for home, tables in {
        "datasets.prepared": ["prepared"],
        "studies.study_files": ["experiment", "audit"],
        "runs.run_files": ["result", "features"],
    }.items()
    for table in tables
}
# Those workspaces had no manifest, so this release carries one for them.
_FORMAT_1 = Manifest(**read_json(Path(__file__).with_name("format-1.json")))


@dataclass
class Upgrade:
    """`writes` holds each file's new content, or None where it goes. `notes` are on the user's edits."""

    old: Manifest
    new: dict[str, bytes]
    writes: dict[Path, bytes | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def describe(self) -> str:
        if not self.writes and (self.old.release, self.old.source) == (__version__, installed_source()):
            return f"This workspace is on reliefbench {__version__} already."
        lines = [f"From reliefbench {self.old.release} to {__version__}:"]
        for verb, gone in (("write", False), ("delete", True)):
            files = sorted(file for file, new in self.writes.items() if (new is None) == gone)
            tops = {top: list(inside) for top, inside in groupby(files, lambda file: file.parts[0])}
            listed = [f"{top}/ ({len(some)})" if some[1:] else str(some[0]) for top, some in tops.items()]
            lines += [f"  {verb}: {', '.join(listed)}"] * bool(listed)
        return "\n".join([*lines, *(f"  {note}" for note in self.notes), self._reruns()])

    def apply(self) -> None:
        """What is set aside is written first and the manifest last, so a killed upgrade can be run again."""
        for file, content in sorted(self.writes.items(), key=lambda item: SET_ASIDE not in item[0].parents):
            remove(file) if content is None else write_bytes(file, content)
        if self.old.format == 1:
            remove(Path("data/check"))
            for folder in sorted(_COPY.glob("**/"), reverse=True):
                if folder.name == "__pycache__" or not any(folder.iterdir()):
                    remove(folder)
        record(Path(), self.new)
        watch_library()
        if not paths.WATCHED_OWN.exists():
            watch_own({})

    def replace(self, file: Path, content: bytes | None, note: str = "") -> None:
        """Change a file of the user's, and keep it as it is now."""
        mine = file.read_bytes()
        places = (SET_ASIDE / f"{self.old.release}{f'-{n}' * (n > 1)}" / file for n in count(1))
        place = next(one for one in places if not one.exists() or one.read_bytes() == mine)
        self.writes |= {place: mine, file: content}
        self.notes.append(
            f"set aside: your {file}, as {place}. {note or 'Make your edit again if you need it.'}"
        )

    def _reruns(self) -> str:
        if not paths.STAMPS.exists():
            return "The next `dvc repro` runs every stage once. Downloads are not fetched again."
        with tempfile.TemporaryDirectory() as folder:
            for file in {*Path().glob("stages/*.py"), *Path().glob("schemas/*.py"), *self.writes}:
                if (content := self.writes[file] if file in self.writes else file.read_bytes()) is not None:
                    write_bytes(folder / file, content)
            stamps = stamps_of(load_params(), Stamper(Path(folder)))
        stale = [file for file, stamp in stamps.items() if not file.exists() or read_json(file) != stamp]
        stages = Counter(file.relative_to(paths.STAMPS).parts[0] for file in stale)
        listed = ", ".join(f"{stage} ({size})" for stage, size in stages.items())
        return f"These rerun, and what their results change: {listed}." if stale else "No result goes stale."


def plan() -> Upgrade:
    if not (old := _FORMAT_1 if is_format_1() and paths.PARAMS.exists() else read_manifest()):
        raise ReliefbenchError(
            "There is no workspace to upgrade here. Run this in a folder that `init` made."
        )
    if Version(old.release) > Version(__version__):
        raise ReliefbenchError(
            f"This workspace is on reliefbench {old.release}, which is later than the installed "
            f"{__version__}. `make install` gets its release."
        )
    upgrade = Upgrade(old, release_files(sample=Path("sample").is_dir()))
    for name in sorted(old.files.keys() | upgrade.new.keys()):
        _plan_file(upgrade, Path(name), old.files.get(name), upgrade.new.get(name))
    if old.format == 1:
        _plan_own_code(upgrade)
        text = paths.PARAMS.read_bytes().decode()
        if (shorter := ParamsText(text).without_empty_sections()) != text:
            upgrade.writes[paths.PARAMS] = shorter.encode()
            upgrade.notes.append("params.yaml loses its empty sections, and nothing else.")
    return upgrade


def _plan_file(upgrade: Upgrade, file: Path, written: str | None, new: bytes | None) -> None:
    mine = file.read_bytes() if file.is_file() else None
    if mine == new:
        return
    if mine is None or digest(mine) == written:
        upgrade.writes[file] = new
    elif file.as_posix() in _PROSE or (new and digest(new) == written):
        upgrade.notes.append(f"keep: your {file}.")
    elif new and file.as_posix() in PATTERN_FILES:  # a lost line could let private data into Git
        lacking = [line for line in new.splitlines() if line not in mine.splitlines()]
        if lacking:  # the last pattern that matches wins, so the user's come last
            upgrade.writes[file] = b"\n".join([*lacking, mine])
        upgrade.notes.append(f"keep: your lines in {file}.")
    elif new and file == paths.PIPELINE:
        merged, own = _with_own_stages(mine, new)
        if merged != mine:
            kept = f"These stay in the new one: {first_few(own)}. Make any other edit again." if own else ""
            upgrade.replace(file, merged, kept)
    else:
        upgrade.replace(
            file, new, "" if new else "The installed library runs in its place, without your edit."
        )


def _with_own_stages(mine: bytes, new: bytes) -> tuple[bytes, list[str]]:
    """The release's dvc.yaml, then the stages and sections that the user has added."""
    yaml = YAML()
    try:
        theirs, ours = yaml.load(mine), yaml.load(new)
        stages = {name: stage for name, stage in theirs["stages"].items() if name not in ours["stages"]}
    except (YAMLError, LookupError, TypeError, AttributeError):
        return new, []
    for stage in stages.values():
        if deps := (body := stage.get("do", stage)).get("deps"):
            gone = [
                one for one in deps if re.match(r"reliefbench/|data/check/", one) and not _is_own(Path(one))
            ]
            body["deps"] = [one for one in deps if one not in gone]
    sections = {name: section for name, section in theirs.items() if name not in ours}
    if not (stages or sections):
        return new, []
    yaml.dump(({"stages": stages} if stages else {}) | sections, added := io.BytesIO())
    return new + added.getvalue().removeprefix(b"stages:\n"), [*stages, *sections]


def _is_own(file: Path) -> bool:
    return file.is_file() and file.parts[0] != "data" and file.as_posix() not in _FORMAT_1.files


def _plan_own_code(upgrade: Upgrade) -> None:
    for file in filter(_is_own, sorted(_COPY.rglob("*.py"))):
        installed = paths.LIBRARY / file.relative_to(_COPY)
        if installed.exists() or installed.with_suffix("").is_dir():
            raise ReliefbenchError(
                f"The library now has a module named as your {file}. Rename yours, here and in params.yaml, "
                "and upgrade again."
            )
        upgrade.notes.append(f"keep: your {file}, which runs under the same import path.")
    for file in filter(_is_own, sorted(Path("stages").glob("*.py"))):
        before = file.read_bytes().decode()
        text = re.sub(r"(?m)^( *)from (schemas\.\w+) import (\w+(?:, \w+)*)(?=\r?$)", _from_homes, before)
        if text != before and file not in upgrade.writes:
            upgrade.replace(
                file, text.encode(), "It stays, and takes its tables from the library, not schemas/."
            )


def _from_homes(statement: re.Match[str]) -> str:
    indent, module, names = statement.groups()
    if _TABLE_HOMES.keys().isdisjoint(names.split(", ")):
        return statement[0]
    return "\n".join(
        f"{indent}from {_TABLE_HOMES.get(name, module)} import {name}" for name in names.split(", ")
    )
