"""Count a study's labels, and find the scored examples that have a near-duplicate in training."""

import schemas
from reliefbench.config.params import Params
from reliefbench.errors import first_few, log
from reliefbench.studies import MAIN
from reliefbench.studies.audit import audit
from reliefbench.studies.study_files import read_experiment, write_audit
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name, schemas)
    duplicates, findings = audit(experiment)
    write_audit(name, experiment, duplicates, findings, schemas)

    leaks = findings["twins"]["test"]
    log.info(
        f"{name}: {leaks['near']:,} of {leaks['examples']:,} test examples have a near-duplicate in training "
        f"({leaks['exact']:,} exact, {leaks['conflicting']:,} with other labels)"
    )
    for absence in findings["no_positive"]:
        if absence["partition"] == MAIN:
            log.warning(
                "warning: no example in the %s set has %s", absence["part"], first_few(absence["labels"])
            )


if __name__ == "__main__":
    run(main)
