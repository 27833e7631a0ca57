"""A study's scores, and the cells and tables that show them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reliefbench.config.params import Params
from reliefbench.config.studies import Study
from reliefbench.evaluation.stored_scores import sign_of
from reliefbench.report.formats import Cell, Mark, Table
from reliefbench.report.names import NAMES, distinct, metric_name, model_name, plain_name, with_shown_paths
from reliefbench.report.papers import follows_its_paper

# A run's entry in a study's summary, and one section of its scores, such as `test`.
Run = dict[str, Any]
Section = dict[str, Any]

BASELINE = "majority"
MANY_DUPLICATES = 0.05
AS_GOOD = Mark("Not significantly worse than the best: a paired test, with Holm's correction, at 0.05.", "†")
FEW_GROUPS = Mark("Too few groups were held out for this interval to be more than rough.")
STALE = Mark("Out of date: this result is from other settings, code or data. Run `dvc repro`.", "(stale)")
OFF_DIAGONAL = "A score is the mean over all pairs of a group to train on and another group to test on."
INTERVAL_METHOD = (
    "An interval is an expanded percentile bootstrap interval (Hesterberg 2015). Where true positives or "
    "errors are few, as with rare labels, it is a Bayesian bootstrap interval (Rubin 1981) with added "
    "pseudo-counts, which is wider."
)
CALIBRATION_NOTE = (
    "The calibration error is the top-label expected calibration error, over ten bins: the mean gap between "
    "the probability of a model's likeliest answer and how often that answer is right. Lower is better. "
    "With several labels or targets, it is the mean of their errors."
)
# The verdicts of a test that could have found a difference, and found none.
_NO_DIFFERENCE = ("within noise", "same predictions")


def score_text(value: float | None, *, exact: bool, percent: bool = False, sign: str = "") -> str:
    """A score to three decimals.

    A score that is not `exact` has been rounded to four. If the fourth is 5 it could go either way, so it
    stays.
    """
    if value is None:
        return ""
    ambiguous = not exact and round(value * 10_000) % 10 == 5
    decimals = 4 if ambiguous else 3
    if percent:
        return f"{100 * value:{sign}.{decimals - 2}f}"
    return f"{value:{sign}.{decimals}f}"


def with_rounding_note(text: str) -> str:
    """Add to some tables the reason why a score has one more decimal than others, if any has."""
    if not re.search(r"\d\.\d{3}5\s", text):
        return text
    return f"{text}\nA score keeps a fourth decimal of 5, so that it is not rounded twice.\n"


@dataclass(frozen=True)
class Scores:
    """The results of one study.

    `summary` is what the stage `evaluate` wrote, or only `{"runs": {model: {"metrics": ...}}}` where the
    metric files are all that there is. `fractions` shows scores from 0 to 1 even where the study's paper
    prints percent. `stale` has the models whose results are out of date.
    """

    params: Params
    name: str
    summary: dict[str, Any]
    fractions: bool = False
    stale: frozenset[str] = frozenset()

    @property
    def settings(self) -> Study:
        return self.params.studies[self.name]

    @property
    def metric(self) -> str:
        """The main metric."""
        return self.settings.metric

    @cached_property
    def percent(self) -> bool:
        sources = self.params.sources_of(self.settings.dataset)
        return not self.fractions and all(source.reader == "medic" for source in sources)

    @cached_property
    def synthetic(self) -> bool:
        return any(source.synthetic for source in self.params.sources_of(self.settings.dataset))

    @cached_property
    def exact(self) -> bool:
        """Whether the scores are unrounded, which a metric file's are not."""
        return all("figures" in run for run in self.summary["runs"].values())

    @cached_property
    def runs(self) -> dict[str, Run]:
        """Each model's run, from the best main metric on the test set down."""
        order = sorted(self.summary["runs"], key=lambda model: -self.section(model).get(self.metric, 0))
        return {model: self.summary["runs"][model] for model in order}

    def section(self, model: str, name: str = "test") -> Section:
        """One section of a model's scores, which is empty if the model has none."""
        run = self.summary["runs"].get(model, {})
        return run.get("figures" if self.exact else "metrics", {}).get(name, {})

    def test_scores(self, model: str, target: str = "") -> Section:
        """A model's scores on the test set: those of the whole study, or of one multiclass target."""
        return self.section(model).get(target, {}) if target else self.section(model)

    def value(self, model: str, metric: str, target: str = "") -> float | None:
        return self.test_scores(model, target).get(metric)

    def leads(self, model: str, metric: str, target: str = "") -> bool:
        """Whether a model has the best test score of two or more."""
        values = [self.value(other, metric, target) for other in self.runs]
        known = [value for value in values if value is not None]
        best = max if sign_of(metric) > 0 else min
        return len(known) > 1 and self.value(model, metric, target) == best(known)

    def as_good_as_the_best(self, model: str) -> bool | None:
        """The paired test's answer. It is None for the best model, and where no test could tell."""
        test = self.runs[model].get("against_best")
        if not test:
            return None
        if test["worse"]:
            return False
        return True if test["verdict"] in _NO_DIFFERENCE else None

    @cached_property
    def multiclass_targets(self) -> list[str]:
        classes = self.summary.get("task", {}).get("classes")
        if classes:
            return list(classes)
        entries = (entry for model in self.runs for entry in self.section(model).items())
        return list(dict.fromkeys(key for key, value in entries if isinstance(value, dict)))

    # What a reader must know.

    @cached_property
    def duplicates_warning(self) -> str:
        audited = self.summary.get("audit", {}).get("twins", {})
        duplicates = audited.get("test") or self.summary.get("near_duplicates")
        if not duplicates or duplicates["near"] < MANY_DUPLICATES * duplicates["examples"]:
            return ""
        return (
            f"{duplicates['near']:,} of {duplicates['examples']:,} test examples have a near-duplicate in "
            "the training set, so a model can score by remembering."
        )

    @cached_property
    def cautions(self) -> list[str]:
        """The warnings that apply to all of the study's scores."""
        cautions = [self.duplicates_warning] if self.duplicates_warning else []
        if self.settings.protocol.kind == "each-group":
            cautions.insert(0, OFF_DIAGONAL)
        if "caveats" in self.summary:
            return cautions + self.summary["caveats"]
        left_out = max((self.section(model).get("parts_left_out", 0) for model in self.runs), default=0)
        if left_out:
            cautions.append(f"The mean leaves out {left_out} held-out set(s) with no positive.")
        return cautions

    def cautions_on(self, metrics: Iterable[str]) -> list[str]:
        """The warnings for a table that shows these metrics."""
        by_metric = self.summary.get("caveats_by_metric", {}) | {"calibration_error": CALIBRATION_NOTE}
        return self.cautions + [by_metric[metric] for metric in dict.fromkeys(metrics) if metric in by_metric]

    @property
    def resampling_notes(self) -> list[str]:
        note = self.summary.get("resampling", {}).get("note")
        return [note, INTERVAL_METHOD] if note else [INTERVAL_METHOD]

    def remarks(self, model: str) -> list[Mark]:
        """The footnote on a model's scores, if it has one."""
        notes = [with_shown_paths(self.params, note) for note in self.runs[model].get("notes", ())]
        notes += self.unanswered_notes(model)
        seeds = self.section(model).get("seed_count")
        if seeds:
            notes.append(f"A mean over {seeds} seeds; ± is their standard deviation.")
        return [Mark(" ".join(notes))] if notes else []

    def first_seed_notes(self, models: Iterable[str]) -> list[str]:
        """The note for what is not a mean over seeds: scores by label, curves and mistakes."""
        seeded = [self.model_names[model] for model in models if "seed_count" in self.section(model)]
        return [f"This shows the first seed alone of {'; '.join(seeded)}."] if seeded else []

    def unanswered_notes(self, model: str) -> list[str]:
        """What every table must say of a model that left examples unanswered."""
        scores = self.section(model)
        if not scores.get("unanswered_rate"):
            return []
        return [f"{self.unanswered(scores)} of the test examples are unanswered, and count as errors."]

    # Names.

    @cached_property
    def shipped_words(self) -> dict[str, str]:
        """The study's entry in names.yaml, unless its settings are no longer those that it describes."""
        if follows_its_paper(self.params, self.name):
            return NAMES["studies"].get(self.name, {})
        return {}

    @property
    def display_name(self) -> str:
        own_name = self.params.display_names.studies.get(self.name)
        return own_name or self.shipped_words.get("name") or plain_name(self.name)

    def metric_name(self, metric: str) -> str:
        return metric_name(self.params, metric)

    def label_name(self, label: str) -> str:
        """The display name of a label, a class or an event."""
        return self.params.display_names.labels.get(label, label)

    @property
    def subject(self) -> str:
        """The study as the titles of its tables name it."""
        return f"{self.display_name} (synthetic data)" if self.synthetic else self.display_name

    @cached_property
    def model_names(self) -> dict[str, str]:
        models = [*self.params.models_of(self.name), *self.summary["runs"]]
        return distinct({model: model_name(self.params, model) for model in models})

    @property
    def event_noun(self) -> str:
        """What the dataset's groups are. The tweets are grouped by the search that found them."""
        sources = self.params.sources_of(self.settings.dataset)
        return "search keyword" if all(source.reader == "tweets" for source in sources) else "event"

    def file_name(self, kind: str) -> str:
        """The stem of a table's or a plot's files.

        A name that another study could claim is joined with a dot, which no study's name holds.
        """
        if not kind:
            return self.name
        name = f"{self.name}-{kind}-".casefold()
        longer = [other.casefold() for other in self.params.studies if len(other) > len(self.name)]
        is_claimed = any(name.startswith(f"{other}-") for other in longer)
        return f"{self.name}.{kind}" if is_claimed else f"{self.name}-{kind}"

    # Cells.

    def text(self, value: float | None, sign: str = "") -> str:
        return score_text(value, exact=self.exact, percent=self.percent, sign=sign)

    def with_deviation(self, score: float | None, deviation: float | None) -> str:
        if deviation is None:
            return self.text(score)
        return f"{self.text(score)} ± {self.text(deviation)}"

    def over_seeds(self, scores: Section, metric: str) -> str:
        return self.with_deviation(scores.get(metric), scores.get(f"{metric}_sd"))

    def interval(self, scores: Section) -> Cell:
        """The 95% interval of the main metric."""
        low = scores.get(f"{self.metric}_low")
        high = scores.get(f"{self.metric}_high")
        if low is None or high is None:
            return Cell("")
        marks = [FEW_GROUPS] if "too_few_groups" in scores else []
        return Cell(f"{self.text(low)} to {self.text(high)}", marks)

    def unanswered(self, scores: Section) -> str:
        """The share of examples without an answer, where a run's entry allows any."""
        rate = scores.get("unanswered_rate")
        if rate is None:
            return ""
        return f"{rate:.2%}" if 0 < rate < 0.001 else f"{rate:.1%}"

    def main_score(self, model: str) -> Cell:
        return Cell(self.over_seeds(self.section(model), self.metric), self.remarks(model))

    def ranked_score(self, model: str) -> Cell:
        """The main score, in bold if it is the best, and with a dagger if it is not significantly worse."""
        score = self.main_score(model)
        is_best = self.leads(model, self.metric)
        if self.as_good_as_the_best(model) and not is_best:
            return Cell(score, [AS_GOOD, *score.marks])
        return Cell(score, score.marks, best=is_best)

    def name_cell(self, marks: Iterable[Mark] = ()) -> Cell:
        return Cell(self.name, marks, display=self.display_name)

    def metric_cell(self, metric: str) -> Cell:
        return Cell(metric, display=self.metric_name(metric))

    def label_cell(self, label: str) -> Cell:
        """A label with its display name. A cell that has one already stays as it is."""
        return label if isinstance(label, Cell) else Cell(label, display=self.label_name(label))

    def model_cell(self, model: str, marks: Iterable[Mark] = ()) -> Cell:
        if model in self.stale:
            marks = [STALE, *marks]
        return Cell(model, marks, display=self.model_names.get(model) or model_name(self.params, model))

    def essential_cell(self, model: str) -> Cell:
        """A model's name with its essential notes. The main table has its other notes."""
        return self.model_cell(model, map(Mark, self.unanswered_notes(model)))

    @property
    def model_headings(self) -> list[str]:
        """The headings of a table with a column for each model."""
        return [self.essential_cell(model) for model in self.runs]

    # Tables.

    def table(
        self,
        kind: str | None,
        caption: str,
        header: list[str],
        rows: list[list[str]],
        notes: Iterable[str] = (),
        *,
        keys: int = 1,
        has_scores: bool = True,
    ) -> Table:
        """A table of this study. `kind` ends the name of its files, and with None it has no files.

        A plain string in one of the first `keys` columns is taken for a label, and gets its display name.
        """
        if self.percent and has_scores:
            caption += ", in percent"
        name = "" if kind is None else self.file_name(kind)
        rows = [[*map(self.label_cell, row[:keys]), *row[keys:]] for row in rows]
        return Table(name, caption, header, rows, list(notes), keys, self.subject)

    def table_of_models(self, columns: dict[str, Sequence[str]], notes: list[str]) -> Table:
        """The study's main table, with a row for each model. Empty columns are left out."""
        columns = {heading: cells for heading, cells in columns.items() if any(cells)}
        models = map(self.model_cell, self.runs)
        rows = [list(row) for row in zip(models, *columns.values(), strict=True)]
        return self.table("", "Models on the test set", ["model", *columns], rows, notes)
