"""Join two datasets into one, whose own split trains on the first and tests on the second."""

from reliefbench.datasets.transfer import join
from reliefbench.frame.errors import log_counts
from reliefbench.frame.params import Params
from schemas.prepared import read_prepared, write_prepared
from stages import run


def main(params: Params, name: str) -> None:
    pair = params.transfers[name]
    joined = join(read_prepared(pair.train), read_prepared(pair.test))
    write_prepared(name, joined)
    log_counts(
        f"{name}: {len(joined.table):,} rows, with the labels {', '.join(joined.labels)}", joined.counts
    )


if __name__ == "__main__":
    run(main)
