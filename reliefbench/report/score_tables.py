"""The tables of scores, which need no more than the metric files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reliefbench.errors import first_few
from reliefbench.report.formats import Cell, Mark, Table
from reliefbench.report.scores import INTERVAL_METHOD, STALE, Scores

MANY_EVENTS = 30
TUNED = Mark("Optimistic: the model's thresholds or settings were chosen on these rows.", "‡")
NARROW_VERDICTS = (
    'A verdict "on these events" (or groups) comes from a test of single examples, because too few events '
    "were held out for a test of events to be significant. It says nothing of other events."
)
CV = Cell("cv", display="CV")
_OTHER_METRICS = {
    "binary": ["precision", "recall", "accuracy"],
    "multilabel": ["micro_precision", "micro_recall", "macro_f1", "hamming_loss"],
    "multiclass": [],
}


def ranking_table(study: Scores) -> Table:
    """The models from the best down, with the main metric on each split and the other test metrics."""
    models = study.runs

    def test_column(metric: str) -> list[str]:
        return [study.text(study.value(model, metric)) for model in models]

    columns: dict[str, Sequence[str]] = {
        study.metric_cell(study.metric): [study.ranked_score(model) for model in models],
        "95% interval": [study.interval(study.section(model)) for model in models],
        "unanswered": [study.unanswered(study.section(model)) for model in models],
        "own group": [study.text(study.section(model, "own_group").get(study.metric)) for model in models],
        "pooled": test_column(f"{study.metric}_pooled"),
        "validation": [_validation_score(study, model) for model in models],
        CV: [study.text(study.section(model, "cv").get(study.metric)) for model in models],
        "without duplicates": [study.text(run.get("without_twins")) for run in models.values()],
    }
    for metric in _OTHER_METRICS[study.settings.task]:
        columns.setdefault(study.metric_cell(metric), test_column(metric))
    cautions = study.cautions_on([study.metric, *_OTHER_METRICS[study.settings.task]])
    return study.table_of_models(columns, cautions + study.resampling_notes)


def _validation_score(study: Scores, model: str) -> Cell:
    scores = study.section(model, "validation")
    return Cell(study.over_seeds(scores, study.metric), [TUNED] if "used_for_tuning" in scores else [])


def against_best_table(study: Scores) -> Table:
    """The paired test of each model against the best."""
    rows: list[list[str]] = []
    for model, run in study.runs.items():
        test = run.get("against_best")
        if test:
            p_value = test["corrected_p_value"]
            p_text = "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
            rows.append(
                [study.model_cell(model), study.text(test["difference"], "+"), p_text, test["verdict"]]
            )
    best = study.model_names.get(study.summary.get("best", ""), "")
    caption = f"{study.metric_name(study.metric)} against {best}"
    notes = [
        "Each row is a paired test against the best model, on the same examples. p has Holm's correction."
    ]
    if any((run.get("against_best") or {}).get("narrow") for run in study.runs.values()):
        notes.append(NARROW_VERDICTS)
    return study.table("against-best", caption, ["model", "difference", Cell("p"), "verdict"], rows, notes)


def targets_table(study: Scores) -> Table:
    """Each model's scores on each multiclass target."""
    metrics = ["weighted_precision", "weighted_recall", "weighted_f1", "macro_f1", "accuracy"]
    rows: list[list[str]] = []
    for target in study.multiclass_targets:
        for model in study.runs:
            scores = study.test_scores(model, target)
            if scores:
                cells = [study.over_seeds(scores, metric) for metric in metrics]
                rows.append([target, study.model_cell(model), *cells, study.interval(scores)])
    interval = Cell(
        f"95% interval of {study.metric}", display=f"95% interval of {study.metric_name(study.metric)}"
    )
    header = ["target", "model", *map(study.metric_cell, metrics), interval]
    return study.table("targets", "Scores for each target", header, rows, [INTERVAL_METHOD], keys=2)


def events_table(study: Scores) -> Table:
    """The main metric on each event. Without a summary it is empty if there are many events."""
    noun = study.event_noun
    scores = {model: _event_scores(study, model) for model in study.runs}
    sizes = {row["event"]: row["examples"] for run in study.runs.values() for row in run.get("events", [])}
    header = [Cell("event", display=noun.capitalize()), *study.model_headings]
    events = dict.fromkeys(event for of_model in scores.values() for event in of_model)
    rows = [[event, *(study.text(scores[model].get(event)) for model in study.runs)] for event in events]
    if sizes:
        header.insert(1, Cell("examples", display="Examples"))
        for row in rows:
            row.insert(1, str(sizes[row[0]]))

    notes = _lowest_score_notes(study, scores)
    left_out = max((study.section(model, "events").get("left_out", 0) for model in study.runs), default=0)
    if left_out:
        notes.append(f"{left_out} {noun}(s) have no positive, and so no score.")
    if any("seed_count" in study.section(model) for model in study.runs):
        notes.append("A model with several seeds has their mean.")
    return study.table(
        "events", f"{study.metric_name(study.metric)} of each {noun}", list(header), rows, notes
    )


def _event_scores(study: Scores, model: str) -> dict[str, float | None]:
    rows = study.runs[model].get("events")
    if rows:
        return {row["event"]: row["score"] for row in rows}
    return study.section(model, "events").get(study.metric, {})


def _lowest_score_notes(study: Scores, scores: dict[str, dict[str, float | None]]) -> list[str]:
    """Name each model's worst event, or count the events that tie for that place."""
    models_by_finding = defaultdict(list)
    for model, of_model in scores.items():
        scored = {event: score for event, score in of_model.items() if score is not None}
        if len(scored) < 2:
            continue
        lowest = min(scored.values())
        worst = [event for event, score in scored.items() if score == lowest]
        if len(worst) == 1:
            finding = f"The worst {study.event_noun} is {study.label_name(worst[0])}"
        else:
            finding = f"{len(worst):,} {study.event_noun}s tie for the lowest score, {study.text(lowest)},"
        models_by_finding[finding].append(study.model_names[model])
    return [f"{finding} for {first_few(models)}." for finding, models in models_by_finding.items()]


def main_scores_table(studies: Sequence[Scores]) -> Table:
    """Each study's main metric under every model."""
    studies = [replace(study, fractions=True) for study in studies]
    headings: dict[str, str] = {}
    for study in studies:
        for model in study.summary["runs"]:
            headings.setdefault(model, Cell(model, display=study.model_names[model]))
    rows: list[list[str]] = []
    for study in studies:
        name = study.name_cell(map(Mark, study.cautions_on([study.metric])))
        scores = [_bare_score(study, model) for model in headings]
        rows.append([name, study.metric_cell(study.metric), *scores])
    caption = "Main metrics on the test set"
    if any(study.synthetic for study in studies):
        caption += " (synthetic data)"
    return Table("main-metrics", caption, ["study", "metric", *headings.values()], rows, keys=2)


def _bare_score(study: Scores, model: str) -> Cell:
    """A main score without the notes on how its model was trained, which the study's own table has."""
    if model not in study.runs:
        return Cell("")
    marks = [Mark(note) for note in study.unanswered_notes(model)]
    if model in study.stale:
        marks.append(STALE)
    return Cell(study.over_seeds(study.section(model), study.metric), marks)
