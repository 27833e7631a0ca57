"""Join two datasets into one, whose own split trains on the first and tests on the second."""

import schemas
from reliefbench.config.params import Params
from reliefbench.datasets.prepared import read_prepared, write_prepared
from reliefbench.datasets.transfer import join
from reliefbench.errors import log_counts
from stages import run


def main(params: Params, name: str) -> None:
    pair = params.transfers[name]
    joined = join(read_prepared(pair.train, schemas), read_prepared(pair.test, schemas))
    write_prepared(name, joined, schemas)
    log_counts(
        f"{name}: {len(joined.table):,} rows, with the labels {', '.join(joined.labels)}", joined.counts
    )


if __name__ == "__main__":
    run(main)
