"""Read a dataset's source files into one table."""

from reliefbench.datasets import read_dataset
from reliefbench.frame import parallel
from reliefbench.frame.errors import log_counts
from reliefbench.frame.params import Params
from schemas.prepared import write_prepared
from stages import run


def main(params: Params, name: str) -> None:
    with parallel.using(params.runtime.jobs):
        prepared = read_dataset(params.datasets[name])
    write_prepared(name, prepared)
    log_counts(f"{name}: {len(prepared.table):,} rows", prepared.counts)


if __name__ == "__main__":
    run(main)
