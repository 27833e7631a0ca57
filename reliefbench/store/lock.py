"""Reading and repairing dvc.lock, DVC's record of what each stage last read and wrote."""

import io
import os
import re
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML

from reliefbench.errors import ReliefbenchError, log
from reliefbench.store import paths
from reliefbench.store.files import write_text

# A stage's record, with its `deps`, `params` and `outs`. Every value in it is a string.
Record = dict[str, Any]


def read_records(file: Path = paths.LOCK) -> dict[str, Record]:
    """The record of each stage by its name, such as `train@tweets-lr`. A damaged file has none."""
    try:
        # The C parser is over ten times as fast as DVC's own, and this loader builds no Python objects.
        content = yaml.load(file.read_bytes(), yaml.CBaseLoader)
        return {name: record for name, record in content["stages"].items() if isinstance(record, dict)}
    except (FileNotFoundError, yaml.YAMLError, LookupError, TypeError, AttributeError):
        return {}


def checksums(record: Record, side: str) -> dict[str, str]:
    """The MD5 of each of a stage's `deps` or `outs`, by its path."""
    files = [file for file in record.get(side) or [] if isinstance(file, dict)]
    return {file.get("path", ""): file.get("md5", "") for file in files}


def outputs(records: dict[str, Record]) -> dict[str, str]:
    """The MD5 of every stage's outputs, by their paths."""
    return {path: md5 for record in records.values() for path, md5 in checksums(record, "outs").items()}


def forget(stages: list[str]) -> None:
    """Delete the records of these stages."""
    if not stages:
        return
    round_trip = YAML()  # as DVC writes it, so that the rest keeps its bytes
    content = round_trip.load(paths.LOCK)
    for stage in stages:
        del content["stages"][stage]
    text = io.StringIO()
    round_trip.dump(content, text)
    write_text(paths.LOCK, text.getvalue())


def repair() -> None:
    """Drop a last record that was cut short. DVC rewrites the file in place, so a kill can leave one."""
    started_by_dvc = "DVC_ROOT" in os.environ  # which has read the file, so it is whole
    if started_by_dvc or not paths.LOCK.exists():
        return
    text = paths.LOCK.read_text("utf-8", errors="replace")
    if _is_whole(text):
        return
    starts = [match.start() for match in re.finditer(r"^  \S", text, re.MULTILINE)]
    if len(starts) < 2:
        paths.LOCK.unlink()
    elif _is_whole(text[: starts[-1]]):
        write_text(paths.LOCK, text[: starts[-1]])
    else:
        raise ReliefbenchError(
            f"{paths.LOCK} is damaged, perhaps by a merge. Take the last committed one with "
            f"`git checkout HEAD -- {paths.LOCK}`, and run `dvc repro`."
        )
    log.warning("warning: %s was cut short. DVC will restore or rerun the stages that it lost.", paths.LOCK)


def _is_whole(text: str) -> bool:
    """DVC reads any that is YAML and ends after a value, and reruns a stage whose record is short."""
    try:
        yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError:
        return False
    return text.endswith("\n") and not text.rstrip().endswith(":")
