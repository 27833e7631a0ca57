"""The sample: seeded synthetic data that goes through the real readers."""

import hashlib
from pathlib import Path
from random import Random

from reliefbench.workspace.params_text import Key, Lines, ParamsText, dumped
from reliefbench.workspace.presets import entries_of
from reliefbench.workspace.sample import pictures, texts

SOURCES = {
    "mdrm": texts.mdrm_files,
    "tweets": texts.tweets_files,
    "floods": texts.floods_files,
    "openi": texts.openi_files,
    "medic": pictures.medic_files,
}


def write_sample(workspace: Path) -> dict[Key, Lines]:
    """Write the files into the workspace's folder `sample`, and return the entries that run on them."""
    entries = {key: entry.lines for key, entry in entries_of("_pixels").items()}
    files = texts.spreadsheets(Random(42))
    for reader, make in SOURCES.items():
        name = f"synthetic-{reader}"
        made = make(Random(42))
        checksums = {file: hashlib.sha256(content).hexdigest() for file, content in made.items()}
        download: dict[str, object] = {"files": checksums}
        if reader == "medic":
            download["unpack"] = "medic"
        entries["downloads", name] = dumped(name, download)
        about = f"Synthetic data and labels in the format of {reader}."
        entries["datasets", name] = dumped(
            name, {"reader": reader, "path": f"data/raw/{name}", "synthetic": True, "about": about}
        )
        files |= made
    (workspace / "sample").mkdir()
    for name, content in files.items():
        (workspace / "sample" / name).write_bytes(content)
    return entries | ParamsText(Path(__file__).with_name("entries.yaml").read_text("utf-8")).entries()
