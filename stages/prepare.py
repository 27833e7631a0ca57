"""Read a dataset's source files into one table."""

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.datasets import read_dataset
from reliefbench.datasets.prepared import write_prepared
from reliefbench.downloads import medic
from reliefbench.errors import log_counts
from reliefbench.tables.advice import settings_under
from stages import run


def main(params: Params, name: str) -> None:
    medic.restore(params, name)
    with parallel.using(params.runtime.jobs), settings_under(f"datasets.{name}.columns"):
        prepared = read_dataset(params.datasets[name])
    write_prepared(name, prepared, schemas)
    log_counts(f"{name}: {len(prepared.table):,} rows", prepared.counts)


if __name__ == "__main__":
    run(main)
