"""Score the shipped `needs` beside its words as filters, and compare it with the rebuilt weights."""

import schemas
from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.datasets.prepared import read_prepared
from reliefbench.evaluation.needs_evidence import differences, evidence
from reliefbench.models.codebooks.trained import Trained
from reliefbench.store import paths
from reliefbench.store.files import write_json
from stages import run


def main(params: Params, name: str) -> None:
    entry = params.codebooks[name]
    english, sent = (read_prepared(dataset, schemas).table for dataset in (entry.english, entry.sent))
    rebuilt = Trained.load(paths.codebook_weights(name))
    with parallel.using(params.runtime.jobs):
        scores = evidence(english, sent) | {"rebuild": differences(rebuilt, english, sent)}
    write_json(paths.codebook_evidence(name), scores)


if __name__ == "__main__":
    run(main)
