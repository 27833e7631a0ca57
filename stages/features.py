"""Encode each text or image of a dataset, once for all the models that use this encoder."""

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.datasets.prepared import read_prepared
from reliefbench.downloads import medic
from reliefbench.models.features.encoders import encode_in_shards, pinned
from reliefbench.pipeline.packages import read_stamp
from reliefbench.runs.run_files import write_features
from reliefbench.store import paths
from reliefbench.store.files import fingerprint, remove, scratch_folder
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.features[name]
    medic.restore(params, entry.dataset)
    table = read_prepared(entry.dataset, schemas).table
    encoder = pinned(params.encoders[entry.encoder])
    key = fingerprint([encoder.model_dump(), read_stamp("features", name)], paths.prepared(entry.dataset))
    scratch = scratch_folder(paths.SCRATCH / "shards" / name, key)
    inputs = table[encoder.input].to_numpy(dtype=object)
    with parallel.using(params.runtime.jobs, params.runtime.cluster):
        vectors = encode_in_shards(encoder, inputs, scratch)
    write_features(name, table["id"], vectors, encoder.model_dump(), schemas)
    remove(scratch)


if __name__ == "__main__":
    run(main)
