"""Read a dataset's source files into one table."""

from pathlib import Path

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.datasets import read_dataset
from reliefbench.datasets.prepared import write_prepared
from reliefbench.downloads import medic
from reliefbench.errors import log_counts
from reliefbench.pipeline.tracking import sources_of, track_images
from reliefbench.pipeline.watched import watch
from reliefbench.store import paths
from reliefbench.tables.advice import settings_under
from stages import run


def main(params: Params, name: str) -> None:
    dataset = params.datasets[name]
    medic.restore(params, name)
    with parallel.using(params.runtime.jobs), settings_under(f"datasets.{name}.columns"):
        prepared = read_dataset(dataset)

    # dvc.yaml names the dataset's path, but a table's images may lie anywhere.
    images = []
    if dataset.columns and dataset.columns.image and not dataset.columns.class_folders:
        images = [Path(image) for image in prepared.table["image"]]
    watch(paths.watched_images(name), images)
    track_images(images, sources_of(params))

    write_prepared(name, prepared, schemas)
    log_counts(f"{name}: {len(prepared.table):,} rows", prepared.counts)


if __name__ == "__main__":
    run(main)
