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
from reliefbench.config.networks import Encoder
from reliefbench.downloads.medic_layout import FILES
from reliefbench.models.features.encoders import encode, encode_in_shards
from reliefbench.store.files import read_json, remove
from reliefbench.workspace.presets import entries_of
from reliefbench.workspace.sample.pictures import label_file, picture
from reliefbench.workspace.sample.texts import archive

SIZES = {"train": 49_353, "validation": 6_157, "test": 15_688}


def _pictures(seed: int, count: int) -> list[tuple[bytes, dict[str, str]]]:
    random = Random(seed)
    return [picture(random) for _ in range(count)]


def _write_archive(file: Path, share: float) -> None:
    members: dict[str, bytes] = {}
    for seed, (split, size) in enumerate(SIZES.items()):
        halves = np.array_split(range(round(size * share)), 2)
        made = Parallel(2)(delayed(_pictures)(2 * seed + i, len(half)) for i, half in enumerate(halves))
        named = {f"data/{split}/{number}.jpg": one for number, one in enumerate(made[0] + made[1])}
        members |= {path: content for path, (content, _) in named.items()}
        members[FILES[split]] = label_file([(path, labels) for path, (_, labels) in named.items()])
    file.write_bytes(archive(members))


def medic(work: Path) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=str(work)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    pixels, models, growing = entries_of("_pixels"), ["pixels-lr", "pixels-svc"], []
    for name, share in (("tenth", 0.1), ("whole", 1.0)):
        if not (file := work / f"{name}.tar.gz").exists():
            _write_archive(file, share)
        url = f"http://127.0.0.1:{server.server_port}"
        folder = workspace(
            work / f"medic-{name}",
            downloads={"m": {"files": {file.name: None}, "urls": [url], "unpack": "medic"}},
            datasets={"m": {"reader": "medic", "path": "data/raw/m", "synthetic": True}},
            studies={"m": {"dataset": "m", "task": "multiclass", "protocol": {"kind": "official"}}},
            encoders={"pixels": {"kind": "pixels"}},
            features={"m": {"dataset": "m", "encoder": "pixels"}},
            models={model: pixels["models", model][0] for model in models},
            probes={model: {"study": "m", "model": model, "features": "m"} for model in models},
        )
        steps = [(step, "m") for step in ("download", "prepare", "features")]
        if name == "whole":
            steps += [
                ("split", "m"),
                ("audit", "m"),
                *(("probe", model) for model in models),
                ("evaluate", "m"),
            ]
        costs = {}
        for step in steps:
            costs[step] = stage(folder, *step)
            print(f"{name}, {' '.join(step)}: {costs[step]}")
        growing.append(costs["prepare", "m"].seconds + costs["features", "m"].seconds)
    print(f"prepare and features: {growing[1] / growing[0]:.1f} times as long for ten times the images")
    print({model: read_json(folder / f"metrics/m/{model}.json")["test"]["weighted_f1"] for model in models})
    server.shutdown()


def features(work: Path) -> None:
    import torch

    from reliefbench.models.neural import frozen, hardware, networks

    random, files = Random(42), [work / f"photo-{number}.jpg" for number in range(128)]
    for file in files:
        file.write_bytes(picture(random, (800, 600))[0])
    inputs = np.array([str(file) for file in files], dtype=object)
    for name in ("resnet50", "dinov2"):
        encoder = Encoder(**entries_of("_images")["encoders", name][0])
        encode(encoder, inputs[:32])  # loads the weights and warms up
        network, blueprint, body, precision = frozen.loaded(encoder)
        batch = hardware.to_device(networks.feed(network, blueprint, inputs).batch(np.arange(32)))
        bare = ours = 0.0
        for _ in range(3):  # in turns, and the best of each, because a shared machine's speed drifts
            start = time.perf_counter()
            with torch.no_grad(), hardware.computing_in(precision):
                for _ in range(len(inputs) // 32):
                    body(**batch).cpu()
            bare = max(bare, len(inputs) / (time.perf_counter() - start))
            remove(work / "shards")
            start = time.perf_counter()
            encode_in_shards(encoder, inputs, work / "shards")
            ours = max(ours, len(inputs) / (time.perf_counter() - start))
        print(f"{name}: {ours:.1f} images/s from files, {bare:.1f} on tensors in memory: {ours / bare:.0%}")
