"""A study's scores and their tables, which need no more than its metric files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from reliefbench.config.params import Params
from reliefbench.config.studies import Study
from reliefbench.report.formats import Cell, Mark, Table

Run = dict[str, Any]
MANY_TWINS = 0.05
MANY_EVENTS = 30
AS_GOOD = Mark("Not significantly worse than the best: a paired test, with Holm's correction, at 0.05.", "†")
TUNED = Mark("Optimistic: the model's thresholds or settings were chosen on these rows.", "‡")
FEW_GROUPS = Mark("Too few groups were held out for this interval to be more than rough.")
_BESIDE = {
    "binary": ["precision", "recall", "accuracy"],
    "multilabel": ["micro_precision", "micro_recall", "macro_f1", "hamming_loss"],
    "multiclass": [],
}


def shown(value: float | None, *, exact: bool, percent: bool = False, sign: str = "") -> str:
    """To three decimals. One already rounded to a fourth decimal of 5 could go either way, and keeps it."""
    if value is None:
        return ""
    decimals = 3 + (not exact and round(value * 10_000) % 10 == 5)
    return f"{100 * value:{sign}.{decimals - 2}f}" if percent else f"{value:{sign}.{decimals}f}"


def with_rounding_note(text: str) -> str:
    """Tables, and why some of their figures have a decimal more than others."""
    note = "A metric file has four decimals. Where the last is 5 it stays, so that nothing is rounded twice."
    return f"{text}\n{note}\n" if re.search(r"\d\.\d{3}5\s", text) else text


@dataclass(frozen=True)
class Scores:
    """`summary` is what `evaluate` wrote, or as little of it as the runs' `metrics`."""

    params: Params
    name: str
    summary: dict[str, Any]
    fractions: bool = False  # even where the study's paper prints percent

    @property
    def settings(self) -> Study:
        return self.params.studies[self.name]

    @property
    def metric(self) -> str:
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
        """Whether the figures are unrounded, as a metric file's are not."""
        return all("figures" in run for run in self.summary["runs"].values())

    @cached_property
    def runs(self) -> dict[str, Run]:
        """From the highest headline on the test part down."""
        order = sorted(self.summary["runs"], key=lambda model: -self.section(model).get(self.metric, 0))
        return {model: self.summary["runs"][model] for model in order}

    def section(self, model: str, name: str = "test") -> dict[str, Any]:
        run = self.summary["runs"].get(model, {})
        return run.get("figures" if self.exact else "metrics", {}).get(name, {})

    def figure(self, value: float | None, sign: str = "") -> str:
        return shown(value, exact=self.exact, percent=self.percent, sign=sign)

    def interval(self, figures: dict[str, Any]) -> Cell:
        ends = filter(None, (self.figure(figures.get(f"{self.metric}_{end}")) for end in ("low", "high")))
        return Cell(" to ".join(ends), [FEW_GROUPS] * ("too_few_groups" in figures))

    def over_seeds(self, figures: dict[str, Any], metric: str) -> str:
        return " ± ".join(filter(None, (self.figure(figures.get(key)) for key in (metric, f"{metric}_sd"))))

    def remarks(self, model: str) -> list[Mark]:
        """What belongs beside a model's score, wherever that stands."""
        seeds = self.section(model).get("seed_count")
        notes = [
            *self.runs[model].get("notes", ()),
            *[f"A mean over {seeds} seeds; ± is their deviation."] * bool(seeds),
        ]
        return [Mark(" ".join(notes))] if notes else []

    def as_good_as_the_best(self, model: str) -> bool | None:
        """None for the best itself, and where no paired test is at hand."""
        return not against["worse"] if (against := self.runs[model].get("against_best")) else None

    def headline(self, model: str) -> Cell:
        if model not in self.runs:
            return Cell("")
        return Cell(self.over_seeds(self.section(model), self.metric), self.remarks(model))

    def ranked_headline(self, model: str) -> Cell:
        cell, leads = self.headline(model), self.leads(model, self.metric)
        as_good = bool(self.as_good_as_the_best(model)) and not leads
        return Cell(cell, [*[AS_GOOD] * as_good, *cell.marks], best=leads)

    def leads(self, model: str, *place: str) -> bool:
        values = {one: found for one in self.runs if (found := self.value(one, *place)) is not None}
        best = min if place[-1] == "hamming_loss" else max
        return len(values) > 1 and values.get(model) == best(values.values())

    def value(self, model: str, *place: str) -> float | None:
        """A figure on the test part. Its place is a metric, or a multiclass target and a metric."""
        return self.beside(model, *place).get(place[-1])

    def beside(self, model: str, *place: str) -> dict[str, Any]:
        """The figures among which one stands, its interval and deviation with them."""
        return self.section(model).get(place[0], {}) if place[1:] else self.section(model)

    @cached_property
    def twins_warning(self) -> str:
        twins = self.summary.get("audit", {}).get("twins", {}).get("test")
        if not twins or twins["near"] < MANY_TWINS * twins["examples"]:
            return ""
        return (
            f"{twins['near']:,} of {twins['examples']:,} test examples have a twin in training, "
            "so a model can score by remembering."
        )

    @cached_property
    def cautions(self) -> list[str]:
        """What a reader must know of all the study's scores."""
        left_out = max((self.section(model).get("parts_left_out", 0) for model in self.runs), default=0)
        unnamed = [f"The mean leaves out {left_out} held-out set(s) with no positive."] * bool(left_out)
        return list(filter(None, [self.twins_warning, *self.summary.get("caveats", unnamed)]))

    @property
    def resampling(self) -> list[str]:
        return list(filter(None, [self.summary.get("resampling", {}).get("note")]))

    def ranking(self) -> Table:
        def of_tests(metric: str) -> list[str]:
            return [self.figure(self.value(model, metric)) for model in self.runs]

        def validation(model: str) -> Cell:
            figures = self.section(model, "validation")
            # The metric files of release 0.1 lack the key.
            chosen = any("on the validation part" in note for note in self.runs[model].get("notes", ()))
            marks = [TUNED] * ("used_for_tuning" in figures or chosen)
            return Cell(self.over_seeds(figures, self.metric), marks)

        columns: dict[str, Sequence[str]] = {
            self.metric: [self.ranked_headline(model) for model in self.runs],
            "95% interval": [self.interval(self.section(model)) for model in self.runs],
            "pooled": of_tests(f"{self.metric}_pooled"),
            "validation": [validation(model) for model in self.runs],
            "cv": [self.figure(self.section(model, "cv").get(self.metric)) for model in self.runs],
            "without twins": [self.figure(run.get("without_twins")) for run in self.runs.values()],
        }
        columns |= {name: of_tests(name) for name in _BESIDE[self.settings.task] if name != self.metric}
        return self.of_models("", "models on the test part", columns, [*self.cautions, *self.resampling])

    def against_best(self) -> Table:
        rows = [
            [model, self.figure(one["difference"], "+"), _p_value(one["corrected_p_value"]), one["verdict"]]
            for model, run in self.runs.items()
            if (one := run.get("against_best"))
        ]
        note = "A paired test of each model against the best, on the same rows. p has Holm's correction."
        what = f"{self.metric} against {self.summary.get('best')}, the best"
        return self.table("against-best", what, ["model", "difference", "p", "verdict"], rows, [note])

    def targets(self) -> Table:
        names = ["weighted_precision", "weighted_recall", "weighted_f1", "macro_f1", "accuracy"]
        rows = [
            [target, model, *(self.over_seeds(figures, name) for name in names), self.interval(figures)]
            for target in self.multiclass_targets
            for model in self.runs
            if (figures := self.section(model).get(target))
        ]
        header = ["target", "model", *names, f"95% interval of {self.metric}"]
        return self.table("targets", "each target", header, rows, keys=2)

    @cached_property
    def multiclass_targets(self) -> list[str]:
        found = (k for model in self.runs for k, v in self.section(model).items() if isinstance(v, dict))
        return list(self.summary.get("task", {}).get("classes") or dict.fromkeys(found))

    def events(self, *, brief: bool = False) -> Table:
        """Each event's headline. Of many events, a `brief` table has only each model's worst."""
        files = {model: self.section(model, "events") for model in self.runs}
        worst = {model: next(iter(one["worst"])) for model, one in files.items() if one.get("worst")}
        listed = {model: run.get("events", []) for model, run in self.runs.items()}
        scores = {
            model: {row["event"]: row["score"] for row in listed[model]}
            or one.get(self.metric, one.get("worst", {}))
            for model, one in files.items()
        }
        sizes = {row["event"]: str(row["examples"]) for rows in listed.values() for row in rows}
        count = max((one.get("count", 0) for one in files.values()), default=0)
        only_worst = count > MANY_EVENTS and (brief or not sizes)
        names = (
            sorted(set(worst.values()))
            if only_worst
            else dict.fromkeys(e for s in scores.values() for e in s)
        )
        rows = [
            [
                name,
                *[sizes.get(name, "")] * bool(sizes),
                *(self.figure(scores[m].get(name)) for m in self.runs),
            ]
            for name in names
        ]
        notes = [
            f"The worst event for {', '.join(model for model in worst if worst[model] == event)}: {event}."
            for event in dict.fromkeys(worst.values())
        ]
        if left_out := max((one.get("left_out", 0) for one in files.values()), default=0):
            notes.append(f"{left_out} event(s) have no positive, and so no score.")
        what = f"{self.metric} of {f'the worst of {count:,} events' if only_worst else 'each event'}"
        return self.table(
            "events", what, ["event", *["examples"] * bool(sizes), *self.model_headings], rows, notes
        )

    @property
    def model_headings(self) -> list[str]:
        return [Cell(model, self.remarks(model)) for model in self.runs]

    def of_models(self, kind: str, what: str, columns: dict[str, Sequence[str]], notes: list[str]) -> Table:
        """A row for each model, without the columns that are empty."""
        columns = {name: cells for name, cells in columns.items() if any(cells)}
        rows = [list(row) for row in zip(self.runs, *columns.values(), strict=True)]
        return self.table(kind, what, ["model", *columns], rows, notes)

    def table(
        self,
        kind: str,
        what: str,
        header: list[str],
        rows: list[list[str]],
        notes: Iterable[str] = (),
        *,
        keys: int = 1,
        scores: bool = True,
    ) -> Table:
        title = f"{self.subject}: {what}{', in percent' * (self.percent and scores)}"
        return Table(self.file_name(kind), title, header, rows, list(notes), keys)

    @property
    def subject(self) -> str:
        return self.name + " (synthetic data)" * self.synthetic

    def file_name(self, kind: str) -> str:
        """A name that another study could claim is joined with a dot, which no study's name holds."""
        if not kind:
            return self.name
        name, others = f"{self.name}-{kind}".casefold(), self.params.studies.keys() - {self.name}
        longer = (other.casefold() for other in others if len(other) > len(self.name))
        claimed = any(f"{name}-".startswith(f"{other}-") for other in longer)
        return f"{self.name}{'.' if claimed else '-'}{kind}"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def headline_table(studies: Sequence[Scores], models: Sequence[str] = ()) -> Table:
    """Each study's headline under some models, or under all that were run."""
    models = models or list(dict.fromkeys(model for study in studies for model in study.summary["runs"]))
    studies = [replace(study, fractions=True) for study in studies]
    rows = [
        [Cell(study.name, map(Mark, study.cautions)), study.metric, *map(study.headline, models)]
        for study in studies
    ]
    synthetic = " (synthetic data)" * any(study.synthetic for study in studies)
    header = ["study", "metric", *models]
    return Table("headlines", f"Headlines on the test part{synthetic}", header, rows, keys=2)
