"""Tables for a paper, of the studies and metrics that its author chose."""

from collections.abc import Sequence

from reliefbench.errors import ReliefbenchError, nearest, quoted
from reliefbench.report.formats import Cell, Table
from reliefbench.report.scores import Scores

# A figure's place in the test section: a metric, or a multiclass target and a metric.
Place = tuple[str, ...]
_NO_METRIC = ("_low", "_high", "_sd", "_count", "_left_out", "too_few_groups")


def choose(studies: list[Scores], names: Sequence[str], metrics: Sequence[str]) -> list[Scores]:
    """The studies named or, where none is, all that have one of the metrics."""
    built = {study.name: study for study in studies if study.runs}
    if not built:
        raise ReliefbenchError("There are no metric files yet. Run `dvc repro`.")
    for name in names:
        if name not in built and any(study.name == name for study in studies):
            raise ReliefbenchError(f"The study {name} has no metric files yet. Run `dvc repro`.")
        if name not in built:
            raise ReliefbenchError(f"There is no study {quoted(name)}. {nearest(name, built)}")
    chosen = [built[name] for name in dict.fromkeys(names or built)]
    known = {study.name: sorted({place[-1] for place in _all_places(study)}) for study in chosen}
    for metric in metrics:
        if not any(metric in some for some in known.values()):
            offered = sorted({one for some in known.values() for one in some})
            raise ReliefbenchError(
                f"No study chosen has the metric {quoted(metric)}. {nearest(metric, offered)}"
            )
    for name in names:
        if not _places(built[name], metrics):
            raise ReliefbenchError(f"{name} has none of these metrics. It has {', '.join(known[name])}.")
    return [study for study in chosen if _places(study, metrics)]


def paper_table(study: Scores, metrics: Sequence[str]) -> Table:
    columns: dict[str, Sequence[str]] = {}
    places, headline = _places(study, metrics), (study.metric,)
    for place in places:
        name = " ".join(place if len(study.multiclass_targets) > 1 else place[-1:])
        if place == headline:
            columns[name] = [study.ranked_headline(model) for model in study.runs]
            columns["95% interval"] = [study.interval(study.section(model)) for model in study.runs]
        else:
            columns[name] = _column(study, place, remarks=headline not in places)
    notes = study.cautions + study.resampling * (headline in places)
    if len(study.runs) > 1:
        tested = headline in places and any(study.as_good_as_the_best(m) is not None for m in study.runs)
        notes.append(
            f"The best is in bold. {f'Only {study.metric} is' if tested else 'No difference is'} tested."
        )
    return study.of_models("", "models on the test part", columns, notes)


def _column(study: Scores, place: Place, *, remarks: bool) -> list[Cell]:
    """A figure that prints as the best does is bold with it."""
    texts = {model: study.over_seeds(study.beside(model, *place), place[-1]) for model in study.runs}
    best = {text for model, text in texts.items() if study.leads(model, *place)}
    return [Cell(text, study.remarks(model) * remarks, best=text in best) for model, text in texts.items()]


def long_table(studies: Sequence[Scores], metrics: Sequence[str]) -> Table:
    """A row for each figure, to four decimals and never in percent, for a program to read."""
    rows = []
    for study in studies:
        for model in study.runs:
            for place in _places(study, metrics):
                beside, metric = study.beside(model, *place), place[-1]
                figures = [beside.get(metric + end) for end in ("", "_low", "_high", "_sd")]
                leads = study.leads(model, *place)
                as_good = (leads or study.as_good_as_the_best(model)) if place == (study.metric,) else None
                notes = [*(mark.meaning for mark in study.remarks(model)), *study.cautions]
                rows.append(
                    [
                        *(study.name, model, "".join(place[:-1]), metric),
                        *("" if figure is None else f"{figure:.4f}" for figure in figures),
                        *("" if said is None else "yes" if said else "no" for said in (leads, as_good)),
                        " ".join(["Synthetic data."] * study.synthetic + notes),
                    ]
                )
    header = "study model target metric value low high sd best not_significantly_worse notes"
    return Table("results", "Results", header.split(), rows, keys=4)


def _places(study: Scores, metrics: Sequence[str]) -> list[Place]:
    """Where a study has each metric. Its headline is the mean over its targets, and stands for them."""
    known = _all_places(study)
    places: list[Place] = []
    for metric in dict.fromkeys(metrics or [study.metric]):
        places += [(metric,)] if (metric,) in known else [place for place in known if place[-1] == metric]
    return places


def _all_places(study: Scores) -> list[Place]:
    places: dict[Place, None] = {}
    for model in study.runs:
        for key, value in study.section(model).items():
            places |= dict.fromkeys([(key, name) for name in value] if isinstance(value, dict) else [(key,)])
    return [p for p in places if not (p[-1].endswith(_NO_METRIC) or p[-1].startswith("resampled_"))]
