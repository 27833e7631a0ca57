"""A blend's run, from the stored scores of its two models."""

from dataclasses import replace

from reliefbench.errors import ReliefbenchError
from reliefbench.models.blend import Blend
from reliefbench.models.thresholds import best_threshold
from reliefbench.runs.result import Result
from reliefbench.studies import MAIN, Experiment


def blend_results(blend: Blend, experiment: Experiment, first: Result, second: Result) -> Result:
    """Mix two runs' stored scores, give `blend` its threshold, and return its result.

    Each partition's threshold comes from its validation set. A fold has none, and takes that of `main`,
    whose validation set is in no fold. Under `seeds` the two runs are mixed seed by seed, going round again
    on the one that has fewer, and the blend keeps the threshold of the first seed.
    """
    firsts = first.each_seed
    seconds = second.each_seed
    by_seed = [
        _mixed(blend, experiment, firsts[seed % len(firsts)], seconds[seed % len(seconds)])
        for seed in range(max(len(firsts), len(seconds)))
    ]
    threshold, result = by_seed[0]
    blend.task_ = experiment.task
    blend.sole_classes_ = []
    blend.threshold_ = threshold
    blend.notes_ = result.notes
    blend.chose_on_validation_ = result.chose_on_validation
    return replace(result, others=tuple(other for _, other in by_seed[1:]))


def _mixed(blend: Blend, experiment: Experiment, first: Result, second: Result) -> tuple[float, Result]:
    """The threshold of `main`, and the result of one seed."""
    if first.scores is None or second.scores is None or not (first.probabilities and second.probabilities):
        raise ReliefbenchError(
            "A blend averages probabilities, and one of its models gives margins. Blend two models that "
            "give probabilities, such as lr and tuned."
        )
    task = experiment.task
    scores = blend.mix(first.scores, second.scores)
    thresholds = {
        partition: best_threshold(task, experiment.codes[rows["row"]], scores[rows.index], experiment.metric)
        for partition, rows in experiment.section("validation").groupby("partition")
    }
    if MAIN not in thresholds:
        raise ReliefbenchError(
            "A blend chooses its threshold on the validation set, and there is none. Give the study a "
            "protocol that has one, such as {kind: holdout, validation: 0.1}."
        )
    row_thresholds = experiment.scored["partition"].map(thresholds).fillna(thresholds[MAIN]).to_numpy(float)
    codes = task.decide(scores, row_thresholds[:, None])
    if task.multiclass:  # the best class needs no threshold, so only the two models can have made choices
        notes = []
        chose_on_validation = first.chose_on_validation or second.chose_on_validation
    else:
        notes = [f"Blend threshold {thresholds[MAIN]}, chosen on the validation set."]
        chose_on_validation = True
    result = Result(codes, scores, probabilities=True, notes=notes, chose_on_validation=chose_on_validation)
    return thresholds[MAIN], result
