"""Fit the weights of the built-in codebook. A release ships a copy of the result."""

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.datasets.prepared import read_prepared
from reliefbench.runs.needs_training import train_needs
from reliefbench.store import paths
from reliefbench.store.files import replacing
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.codebooks[name]
    tables = [read_prepared(dataset, schemas).table for dataset in (entry.english, entry.sent, entry.tweets)]
    with parallel.using(params.runtime.jobs):
        trained = train_needs(*tables)
    with replacing(paths.codebook_weights(name)) as draft, draft.open("wb") as file:
        trained.save(file)


if __name__ == "__main__":
    run(main)
