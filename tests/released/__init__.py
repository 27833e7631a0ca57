import tarfile
from pathlib import Path

import pandas as pd

from reliefbench.evaluation.stored_scores import read_metrics

HERE = Path(__file__).parent


def unpack(name, folder, format=1):
    with tarfile.open(HERE / f"format_{format}/{name}.tar.xz") as archive:
        archive.extractall(folder, filter="tar")  # a workspace of format 2 holds an absolute link
    return folder / name


def assert_same_figures(released, now):
    """Every score is still there, and the same.

    Only what was corrected may have moved: the intervals, what they resample, and the name of a worst event
    that tied with others.
    """
    files = sorted(file.relative_to(released) for file in released.glob("*/*.json"))
    assert files == sorted(file.relative_to(now) for file in now.glob("*/*.json")) != []
    for file in files:
        old, new = (
            pd.json_normalize(read_metrics(file.parent.name, file.stem, side)).iloc[0]
            for side in (released, now)
        )
        old = old[[not key.startswith("test.resampled_") for key in old.index]]
        if "events.tied_for_worst" in new:
            old = old[[not key.startswith("events.worst.") for key in old.index]]
        assert set(old.index) <= set(new.index), file
        points = [key for key in old.index if not key.endswith(("_low", "_high"))]
        assert new[points].to_dict() == old[points].to_dict(), file
