"""An archive of MEDIC's size from a server on loopback, and the speed of the feature stage."""

import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

import numpy as np
from joblib import Parallel, delayed

from benchmarks.bench import stage, workspace
from benchmarks.encoders import own_cache, photos
from reliefbench.config.networks import Encoder
from reliefbench.downloads.medic_layout import FILES
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER
from reliefbench.models.features.encoders import encode, encode_in_shards
from reliefbench.store.files import read_json, remove
from reliefbench.workspace.presets import entries_of
from reliefbench.workspace.sample.pictures import label_file, picture
from reliefbench.workspace.sample.texts import archive

SIZES = {"train": 49_353, "validation": 6_157, "test": 15_688}
MODELS = ("pixels-lr", "pixels-svc")
PHOTOS = 128


def medic(work: Path) -> None:
    """Take a generated archive to its metric files, and one of a tenth of the size to its features."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=str(work)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    seconds = {}
    for name, share in (("tenth", 0.1), ("whole", 1.0)):
        file = work / f"{name}.tar.gz"
        if not file.exists():
            _write_archive(file, share)
        folder = _workspace_for(file, url, work / f"medic-{name}")
        _timed_stage(folder, "download")
        seconds[name] = _timed_stage(folder, "prepare") + _timed_stage(folder, "features")
    server.shutdown()
    growth = seconds["whole"] / seconds["tenth"]
    print(f"prepare and features: {growth:.1f} times as long for ten times the images")

    whole = work / "medic-whole"
    _timed_stage(whole, "split")
    _timed_stage(whole, "audit")
    for model in MODELS:
        _timed_stage(whole, "probe", model)
    _timed_stage(whole, "evaluate")
    print({model: read_json(whole / f"metrics/m/{model}.json")["test"]["weighted_f1"] for model in MODELS})


def features(work: Path) -> None:
    """The feature stage's speed with each preset's encoder, loaded, and what that means for all of MEDIC."""
    inputs = photos(work, PHOTOS)
    for piece, name in (("_dinov2", "dinov2"), ("_resnet", "resnet50")):
        encoder = Encoder(**entries_of(piece)["encoders", name].value)
        speed = 0.0
        with own_cache(IMAGE_ENCODER, work) as cached_vectors:
            encode(encoder, inputs[:8])  # loads the weights
            for _ in range(3):  # the best of them, because a shared machine's speed drifts
                remove(cached_vectors)
                remove(work / "shards")
                start = time.perf_counter()
                encode_in_shards(encoder, inputs, work / "shards")
                speed = max(speed, len(inputs) / (time.perf_counter() - start))
        minutes = sum(SIZES.values()) / speed / 60
        print(f"{name}: {speed:.1f} images a second, so about {minutes:.0f} minutes for all of MEDIC")


def _timed_stage(folder: Path, name: str, entry: str = "m") -> float:
    cost = stage(folder, name, entry)
    print(f"{folder.name}, {name} {entry}: {cost}")
    return cost.seconds


def _workspace_for(file: Path, url: str, folder: Path) -> Path:
    definitions = entries_of("_pixels")
    return workspace(
        folder,
        downloads={"m": {"files": {file.name: None}, "urls": [url], "unpack": "medic"}},
        datasets={"m": {"reader": "medic", "path": "data/raw/m", "synthetic": True}},
        studies={"m": {"dataset": "m", "task": "multiclass", "protocol": {"kind": "official"}}},
        encoders={"pixels": {"kind": "pixels"}},
        features={"m": {"dataset": "m", "encoder": "pixels"}},
        models={model: definitions["models", model].value for model in MODELS},
        probes={model: {"study": "m", "model": model, "features": "m"} for model in MODELS},
    )


def _write_archive(file: Path, share: float) -> None:
    members: dict[str, bytes] = {}
    for seed, (split, size) in enumerate(SIZES.items()):
        halves = np.array_split(range(round(size * share)), 2)
        jobs = [delayed(_pictures)(2 * seed + number, len(half)) for number, half in enumerate(halves)]
        first_half, second_half = Parallel(2)(jobs)
        labelled = []
        for number, (content, labels) in enumerate(first_half + second_half):
            path = f"data/{split}/{number}.jpg"
            members[path] = content
            labelled.append((path, labels))
        members[FILES[split]] = label_file(labelled)
    file.write_bytes(archive(members))


def _pictures(seed: int, count: int) -> list[tuple[bytes, dict[str, str]]]:
    random = Random(seed)
    return [picture(random) for _ in range(count)]
