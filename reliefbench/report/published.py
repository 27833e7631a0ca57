"""Published figures beside ours, with a verdict by one rule."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reliefbench.config.models import ModelSettings
from reliefbench.config.params import Params, parse_yaml, validated
from reliefbench.config.studies import Study
from reliefbench.report.formats import Table
from reliefbench.report.references import REFERENCES, Reference
from reliefbench.report.scores import Scores, shown
from reliefbench.store import paths

TOLERANCE = 0.02
PUBLISHED = parse_yaml(Path(__file__).with_name("published.yaml").read_bytes())


def paper_of(params: Params, study: str) -> Reference | None:
    """The paper that a study follows. One on a user's table or on synthetic data may only share a name."""
    if not (known := PUBLISHED["studies"].get(study)):
        return None
    sources = params.sources_of(params.studies[study].dataset)
    own = all(source.reader == "table" for source in sources) and known.get("reader") != "table"
    return None if own or any(source.synthetic for source in sources) else REFERENCES[known["paper"]]


def changes(params: Params, study: str) -> list[str]:
    """The keys of params.yaml by which a study has left its paper's data, targets or protocol."""
    known, ours = PUBLISHED["studies"][study], params.studies[study]
    theirs = validated(Study, known["settings"]) if "settings" in known else None
    reader = theirs.dataset if theirs else known["reader"]
    dataset = params.datasets.get(ours.dataset)
    if not dataset or dataset.reader != reader:
        return [f"studies.{study}.dataset"]
    if not theirs:
        return []
    download = next(
        (d for name, d in params.downloads.items() if paths.raw(name) == Path(dataset.path)), None
    )
    same_files = download and set(download.files.values()) == set(PUBLISHED["data"][reader])
    keys = _differences(_essence(theirs), _essence(ours), f"studies.{study}")
    return [*[f"the files of datasets.{ours.dataset}"] * (not same_files), *keys]


def _essence(study: Study) -> dict[str, Any]:
    """Without what cannot move a baseline's figure on the test part."""
    content = study.model_dump(exclude={"dataset": True, "headline": True, "protocol": {"folds"}})
    return content | {"targets": sorted(study.targets or [])}


def _model_changes(params: Params, figure: dict[str, Any]) -> list[str]:
    theirs = validated(ModelSettings, PUBLISHED["models"][figure["settings"]]).model_dump()
    for section, name, run in params.all_runs():
        if (run.study, run.model) == (figure["study"], figure["model"]):
            if section != "runs":
                return [f"{section}.{name}"]
            return list(_differences(theirs, params.model_for(run).model_dump(), run.model))
    return []


def _differences(theirs: Any, ours: Any, key: str) -> Iterator[str]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for name in theirs | ours:
            yield from _differences(theirs.get(name), ours.get(name), f"{key}.{name}")
    elif theirs != ours:
        yield key


def with_figures(studies: Sequence[Scores]) -> list[Scores]:
    """Those of a workspace's studies that have results, and published figures to set beside them."""
    names = {figure["study"] for figure in PUBLISHED["figures"]}
    return [one for one in studies if one.runs and one.name in names and paper_of(one.params, one.name)]


def _judge(figure: dict[str, Any], study: Scores, versions: Sequence[Params]) -> tuple[str, str]:
    """The verdict, and the note that explains it."""
    caveat = PUBLISHED["caveats"][figure["caveat"]]
    # The metric file's figure, so that the verdict is the same with and without a summary.
    ours = study.runs.get(figure["model"], {}).get("metrics", {}).get("test", {}).get(figure["metric"])
    if ours is None:
        return f"not run: {figure['command']}", caveat["text"]
    if caveat.get("incomparable"):
        return "not comparable", caveat["text"]
    for params in versions:
        if changed := changes(params, study.name) + _model_changes(params, figure):
            stale = " params.yaml no longer has that change: run `dvc repro`." * (params is not study.params)
            return "not comparable", f"This run differs from the paper's in {', '.join(changed)}.{stale}"
    close = round(abs(ours - figure["value"]), 4) <= TOLERANCE
    return "reproduced" if close else "not reproduced", caveat["text"]


def published_table(
    studies: Sequence[Scores], built: Params | None = None, *, only_run: bool = False
) -> Table:
    """`built` holds the settings that the results came from, where params.yaml may have changed since."""
    rows, here = [], {study.name: study for study in with_figures(studies)}
    notes: dict[str, int] = {}
    for figure in PUBLISHED["figures"]:
        study, model, metric, value = (
            here.get(figure["study"]),
            *map(figure.get, ("model", "metric", "value")),
        )
        if not study or (only_run and study.value(model, metric) is None):
            continue
        ours = study.value(model, metric)
        beside = [
            study.value(model, metric.replace("precision", name)) if "precision" in metric else None
            for name in ("recall", "f1")
        ]
        verdict, reason = _judge(figure, study, [study.params, *filter(None, [built])])
        paper = REFERENCES[PUBLISHED["studies"][study.name]["paper"]]
        note = notes.setdefault(f"{paper.short}. {reason}", len(notes) + 1)
        rows.append(
            [
                *(study.name, model, metric, "" if value is None else f"{value:.2f}"),
                shown(ours, exact=study.exact),
                shown(None if ours is None or value is None else ours - value, exact=study.exact, sign="+"),
                *(shown(one, exact=study.exact) for one in (study.section(model, "cv").get(metric), *beside)),
                f"{verdict} ({note})",
            ]
        )
    header = ["study", "model", "metric", "published", "ours", "difference", "cv", "recall", "F1", "verdict"]
    rule = (
        f"Reproduced means that our figure on the test part is within {TOLERANCE} of the published one, "
        "on the paper's data and protocol. cv is that metric cross-validated inside the training part."
    )
    # A study of the user's may be named so, and no study's name holds a dot.
    clashes = any(study.name.casefold() == "published" for study in studies)
    name = "published.figures" if clashes else "published"
    lines = [rule, *(f"({number}) {text}" for text, number in notes.items())]
    return Table(name, "Published against reproduced", header, rows, lines, keys=2)


def marks_table(study: Scores) -> Table:
    """Our models among the published marks of models that we do not run."""
    marks, paper = PUBLISHED["marks"].get(study.name), paper_of(study.params, study.name)
    if not (marks and paper and study.runs) or study.metric != marks["metric"]:
        return study.table("marks", "", [], [])
    rows = [[model, paper.short, f"{value:.3f}"] for model, value in marks["values"].items()]
    rows += [[model, "ours", study.headline(model)] for model in study.runs]
    rows.sort(key=lambda row: -float(row[-1].split()[0]))
    what = "beside published marks, which are not comparable"
    return study.table("marks", what, ["model", "source", study.metric], rows, [marks["note"]], keys=2)
