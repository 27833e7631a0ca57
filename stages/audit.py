"""Count a study's labels, and find the scored examples that have a twin in training."""

from reliefbench.audit import audit
from reliefbench.frame.errors import first_few, log
from reliefbench.frame.params import Params
from reliefbench.studies import MAIN
from schemas.results import write_audit
from schemas.studies import read_experiment
from stages import run


def main(params: Params, name: str) -> None:
    experiment = read_experiment(name)
    twins, findings = audit(experiment)
    write_audit(name, experiment, twins, findings)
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
