"""Encode each text or image of a dataset, once for all the models that use this encoder."""

from pathlib import Path

from reliefbench.encoding.encoders import encode_in_shards, pinned
from reliefbench.frame import parallel, paths
from reliefbench.frame.files import fingerprint, remove, scratch_folder
from reliefbench.frame.params import Params
from schemas.features import write_features
from schemas.prepared import read_prepared
from stages import run

CODE = [Path("reliefbench", name) for name in ("encoding", "neural", "images.py")]


def main(params: Params, name: str) -> None:
    entry = params.features[name]
    table, encoder = read_prepared(entry.dataset).table, pinned(params.encoders[entry.encoder])
    key = fingerprint(
        encoder.model_dump(), paths.prepared(entry.dataset), paths.PINS, paths.EXTRA_PINS, *CODE
    )
    scratch = scratch_folder(paths.SCRATCH / "shards" / name, key)
    inputs = table["text" if encoder.kind == "text" else "image"].to_numpy(dtype=object)
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        vectors = encode_in_shards(encoder, inputs, scratch)
    write_features(name, table["id"], vectors, encoder.model_dump())
    remove(scratch)


if __name__ == "__main__":
    run(main)
