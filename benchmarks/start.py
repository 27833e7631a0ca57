"""A responder's first two commands, `start` and `predict --sort`, on real messages from MDRM."""

import shutil
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

from benchmarks.bench import Cost, mdrm_workspace, stage, timed
from reliefbench.datasets import mdrm
from reliefbench.models.encoders import catalogue
from reliefbench.store import paths

SMALL_INBOX = 2_000
LARGE_INBOX = 100_000
_START = "reliefbench start needs --output today.zip"


def start(work: Path, small: int = SMALL_INBOX, large: int = LARGE_INBOX) -> None:
    """Time the way from nothing to a sorted inbox, and measure the memory that a large inbox takes.

    The small inbox has distinct messages and an empty cache, so its time includes converting the encoder and
    encoding every message. The download is done beforehand.

    Encoding all of the large inbox would take minutes more and no more memory, since messages go through
    the encoder one at a time. So it repeats the small one's messages, each with a mention of its own. The
    encoder skips mentions, and every other step sees distinct texts. Its cache is emptied too, so the encoder
    is in memory throughout.
    """
    folder = mdrm_workspace(work / "start", [], [])
    stage(folder, "download", "mdrm")
    table = pd.read_csv(folder / paths.raw("mdrm") / mdrm.FILES["train"], usecols=["message", "genre"])
    messages = table["message"][table["genre"] == "direct"].drop_duplicates()[:small].tolist()
    repeated = [f"@sender{number} {text}" for number, text in enumerate(islice(cycle(messages), large))]
    pd.DataFrame({"message": messages}).to_excel(folder / "small.xlsx", index=False)
    pd.DataFrame({"message": repeated}).to_excel(folder / "large.xlsx", index=False)

    _with_cache(folder, _START)  # which downloads the weights, if this computer does not have them
    shutil.rmtree(folder / "cache")
    starting = _with_cache(folder, _START)
    sorting = _with_cache(
        folder, "reliefbench predict today.zip small.xlsx --sort --output small-sorted.xlsx"
    )
    print(f"start, with the conversion of {catalogue.TEXT_ENCODER.name}: {starting}")
    print(f"predict --sort, {small:,} new messages: {sorting}")
    print(f"from nothing to a sorted inbox: {starting.seconds + sorting.seconds:.1f} s")

    shutil.rmtree(folder / "cache/vectors")
    command = "reliefbench predict today.zip large.xlsx --sort --explain --output large-sorted.xlsx"
    peak = _with_cache(folder, command).gigabytes
    print(f"predict --sort --explain, {large:,} messages: peak {peak:.2f} GB")


def _with_cache(folder: Path, command: str) -> Cost:
    """Run a command with a cache of the benchmark's own, and leave the user's alone."""
    return timed(folder, "env", f"RELIEFBENCH_CACHE={folder / 'cache'}", *command.split())
