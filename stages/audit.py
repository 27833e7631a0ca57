"""Count a study's labels, and find the scored examples that have a twin in training."""

import schemas
from reliefbench.config.params import Params
from reliefbench.errors import first_few, log
from reliefbench.studies import MAIN
from reliefbench.studies.audit import audit
from reliefbench.studies.study_files import read_experiment, write_audit
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name, schemas)
    twins, findings = audit(experiment)
    write_audit(name, experiment, twins, findings, schemas)
    line = (
        "{near:,} of {examples:,} test examples have a twin in training ({exact:,} exact, "
        "{conflicting:,} with other labels)"
    )
    log.info("%s: %s", name, line.format(**findings["twins"]["test"]))
    for gap in findings["no_positive"]:
        if gap["partition"] == MAIN:
            log.warning("warning: no positive in the %s part: %s", gap["part"], first_few(gap["labels"]))


if __name__ == "__main__":
    run(main)
