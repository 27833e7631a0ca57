"""The encoders of the default install beside the same networks in torch's float32, on all cores.

Both sides start from the same texts or files, with their weights loaded and nothing cached. torch gets
batches of 32, and its texts are sorted by length so that it computes little padding.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

from benchmarks.bench import ENVIRONMENT, mdrm_workspace, stage, workspace
from reliefbench.config.datasets import Dataset
from reliefbench.config.networks import Encoder
from reliefbench.datasets import read_dataset
from reliefbench.models.encoders import catalogue
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, TEXT_ENCODER, PinnedEncoder
from reliefbench.models.features.encoders import encode, pinned
from reliefbench.store.files import remove
from reliefbench.workspace.presets import entries_of
from reliefbench.workspace.sample.pictures import picture

TEXTS = 512
PHOTOS = 48
ROUNDS = 3


def encoders(work: Path) -> None:
    _compare(TEXT_ENCODER, _messages(work), work)
    _compare(IMAGE_ENCODER, photos(work, PHOTOS), work)


def multilingual(work: Path) -> None:
    """The stage that trains `multilingual` on CrisisLex's earlier events, and labels the later ones."""
    preset = entries_of("events")
    study = "crisislex-later-events"
    run = f"{study}-multilingual"
    names = {
        "downloads": "crisislex",
        "datasets": "crisislex",
        "studies": study,
        "models": "multilingual",
        "runs": run,
    }
    sections = {section: {name: preset[section, name].value} for section, name in names.items()}
    folder = workspace(work / "multilingual", **sections)
    stage(folder, "download", "crisislex")
    stage(folder, "prepare", "crisislex")
    stage(folder, "split", study)
    with own_cache(TEXT_ENCODER, work) as cached_vectors:
        remove(cached_vectors)
        with patch.dict(ENVIRONMENT, RELIEFBENCH_CACHE=str(cached_vectors.parent)):
            print(f"nothing cached: {stage(folder, 'train', run)}")
            print(f"again: {stage(folder, 'train', run)}")


def _messages(work: Path) -> np.ndarray:
    """A random sample of MDRM's distinct messages. None has a link, a mention or markup, which ours skips."""
    folder = mdrm_workspace(work / "encoders", [], [])
    stage(folder, "download", "mdrm")
    texts = read_dataset(Dataset(reader="mdrm", path=str(folder / "data/raw/mdrm"))).table["text"]
    plain = texts[~texts.str.contains("http|@|&|^RT")].drop_duplicates()
    return plain.sample(TEXTS, random_state=42).to_numpy(object)


@contextmanager
def own_cache(encoder: PinnedEncoder, work: Path) -> Iterator[Path]:
    """Use a cache in the work folder, and yield its folder of vectors, which a benchmark may delete."""
    cache = work / "encoder-cache"
    shutil.copytree(
        catalogue.installed(encoder), cache / "encoders" / encoder.folder.name, dirs_exist_ok=True
    )
    with patch.dict(os.environ, RELIEFBENCH_CACHE=str(cache)):
        yield cache / "vectors"


def photos(work: Path, count: int) -> np.ndarray:
    """The paths of generated pictures of 800 by 600 pixels."""
    random = Random(42)
    files = [work / f"photo-{number}.jpg" for number in range(count)]
    for file in files:
        file.write_bytes(picture(random, (800, 600))[0])
    return np.array([str(file) for file in files], object)


def _compare(encoder: PinnedEncoder, inputs: np.ndarray, work: Path) -> None:
    settings = {"weights": encoder.weights, "revision": encoder.revision, "precision": "float32"}
    theirs = pinned(Encoder.model_validate({"kind": encoder.input, **settings}))
    ours = Encoder.model_validate({"kind": encoder.name})
    speeds = {ours: 0.0, theirs: 0.0}
    vectors = {}
    with own_cache(encoder, work) as cached_vectors:
        remove(cached_vectors)
        for side in speeds:
            encode(side, inputs[:4])  # loads the weights
        for _ in range(ROUNDS):  # in turns, and the best of each, because a shared machine's speed drifts
            for side in speeds:
                remove(cached_vectors)
                start = time.perf_counter()
                vectors[side] = encode(side, inputs)
                speeds[side] = max(speeds[side], len(inputs) / (time.perf_counter() - start))
    cosines = (vectors[ours] * vectors[theirs]).sum(axis=1)
    print(
        f"{encoder.name}: {speeds[ours]:.1f} a second, and {speeds[theirs]:.1f} in torch: "
        f"{speeds[ours] / speeds[theirs]:.2f} times as fast. "
        f"Cosine of the two vectors: mean {cosines.mean():.3f}, least {cosines.min():.3f}"
    )
