"""Published scores beside ours, with a verdict by one rule."""

from collections.abc import Sequence
from dataclasses import dataclass

from reliefbench.config.params import Params
from reliefbench.report.formats import NOT_RUN, Cell, Mark, Table
from reliefbench.report.papers import PUBLISHED, model_changes, paper_of, study_changes
from reliefbench.report.references import REFERENCES
from reliefbench.report.score_tables import CV
from reliefbench.report.scores import Scores, score_text

TOLERANCE = 0.02
REPRODUCED = "reproduced"
NOT_REPRODUCED = "not reproduced"
NOT_COMPARABLE = "not comparable"
OUT_OF_DATE = "out of date"


@dataclass(frozen=True)
class PublishedScore:
    """An entry under `scores` in published.yaml. `command` builds our run of it."""

    study: str
    model: str
    metric: str
    value: float | None
    caveat: str
    command: str
    settings: str = ""


@dataclass(frozen=True)
class Reproduction:
    """A published score, the study that attempts it, our verdict, and the reason to give with that."""

    published: PublishedScore
    study: Scores
    verdict: str
    reason: str


def reproductions(studies: Sequence[Scores]) -> list[Reproduction]:
    """A verdict on each published score of the studies that have results."""
    attempted = {study.name: study for study in studies if study.runs and paper_of(study.params, study.name)}
    scores = [PublishedScore(**entry) for entry in PUBLISHED["scores"]]
    return [_judge(score, attempted[score.study]) for score in scores if score.study in attempted]


def _judge(published: PublishedScore, study: Scores) -> Reproduction:
    caveat = PUBLISHED["caveats"][published.caveat]
    # The metric file's score, so that the verdict is the same with and without a summary.
    ours = study.runs.get(published.model, {}).get("metrics", {}).get("test", {}).get(published.metric)
    if ours is None:
        return Reproduction(published, study, f"{NOT_RUN}: {published.command}", caveat["text"])
    if published.model in study.stale:
        return Reproduction(published, study, OUT_OF_DATE, "There is no verdict until `dvc repro` has run.")
    if caveat.get("incomparable") or published.value is None:
        return Reproduction(published, study, NOT_COMPARABLE, caveat["text"])
    changes = _changes(study.params, published)
    if changes:
        reason = f"This run differs from the paper's in {', '.join(changes)}."
        return Reproduction(published, study, NOT_COMPARABLE, reason)
    is_close = round(abs(ours - published.value), 4) <= TOLERANCE
    return Reproduction(published, study, REPRODUCED if is_close else NOT_REPRODUCED, caveat["text"])


def _changes(params: Params, published: PublishedScore) -> list[str]:
    of_model = model_changes(params, published.study, published.model, published.settings)
    return study_changes(params, published.study) + of_model


def published_table(studies: Sequence[Scores]) -> Table:
    """A row for each published score, whose verdict carries its caveat as a footnote."""
    header = ["study", "model", "metric", "published", "ours", "verdict", "recall", "F1", "difference", CV]
    rule = (
        f"Reproduced means that our score on the test set is within {TOLERANCE} of the published one, "
        "on the paper's data and protocol. CV is the same metric, cross-validated inside the training set."
    )
    # A user's study may have this name too, and no study's name holds a dot.
    clashes = any(study.name.casefold() == "published" for study in studies)
    name = "published.figures" if clashes else "published"
    rows = [_row(reproduction) for reproduction in reproductions(studies)]
    return Table(name, "Our scores beside the published ones", header, rows, [rule], keys=2)


def _row(reproduction: Reproduction) -> list[str]:
    study = reproduction.study
    published = reproduction.published
    ours = study.value(published.model, published.metric)
    difference = None if ours is None or published.value is None else ours - published.value
    # A high precision can hide a very low recall.
    recall = f1 = None
    if "precision" in published.metric:
        recall = study.value(published.model, published.metric.replace("precision", "recall"))
        f1 = study.value(published.model, published.metric.replace("precision", "f1"))
    cross_validated = study.section(published.model, "cv").get(published.metric)
    paper = REFERENCES[PUBLISHED["studies"][study.name]["paper"]]
    return [
        study.name_cell(),
        study.model_cell(published.model),
        study.metric_cell(published.metric),
        "" if published.value is None else f"{published.value:.2f}",
        score_text(ours, exact=study.exact),
        Cell(reproduction.verdict, [Mark(f"{paper.short}. {reproduction.reason}")]),
        score_text(recall, exact=study.exact),
        score_text(f1, exact=study.exact),
        score_text(difference, exact=study.exact, sign="+"),
        score_text(cross_validated, exact=study.exact),
    ]


def marks_table(study: Scores) -> Table:
    """Our models among the published scores of models that we do not run."""
    marks = PUBLISHED["marks"].get(study.name)
    paper = paper_of(study.params, study.name)
    if not (marks and paper and study.runs) or study.metric != marks["metric"]:
        return study.table("marks", "", [], [])
    rows = [[model, paper.short, f"{value:.3f}"] for model, value in marks["values"].items()]
    rows += [[study.model_cell(model), "ours", study.main_score(model)] for model in study.runs]
    rows.sort(key=lambda row: -float(row[-1].split()[0]))
    caption = "Our scores beside published ones, which are not strictly comparable"
    header = ["model", "source", study.metric_cell(study.metric)]
    return study.table("marks", caption, header, rows, [marks["note"]], keys=2)
