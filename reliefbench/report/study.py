"""One study's tables, from its summary."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reliefbench.errors import first_few
from reliefbench.report.formats import Table

_BESIDE = {
    "binary": ["precision", "recall", "accuracy"],
    "multilabel": ["micro_precision", "micro_recall", "macro_f1", "hamming_loss"],
    "multiclass": [],
}


@dataclass(frozen=True)
class StudyTables:
    name: str
    summary: dict[str, Any]
    percent: bool
    synthetic: bool

    @property
    def metric(self) -> str:
        return self.summary["metric"]

    @property
    def task(self) -> dict[str, Any]:
        return self.summary["task"]

    @cached_property
    def runs(self) -> dict[str, dict[str, Any]]:
        """From the highest headline on the test part down."""
        return dict(
            sorted(self.summary["runs"].items(), key=lambda run: -run[1]["metrics"]["test"][self.metric])
        )

    def figure(self, value: float | None) -> str:
        return "" if value is None else f"{100 * value:.1f}" if self.percent else f"{value:.3f}"

    def interval(self, figures: dict[str, float]) -> str:
        return " to ".join(
            filter(None, (self.figure(figures.get(f"{self.metric}_{end}")) for end in ("low", "high")))
        )

    def all(self) -> list[Table]:
        optional = [self.targets(), self.held_out(), self.calibration()]
        return [self.ranking(), self.labels(), self.parts(), *(table for table in optional if table.rows)]

    def ranking(self) -> Table:
        beside = [name for name in _BESIDE[self.task["kind"]] if name != self.metric]
        sections = [
            name for name in ("validation", "cv") if any(name in run["metrics"] for run in self.runs.values())
        ]
        rows = []
        for model, run in self.runs.items():
            test = run["metrics"]["test"]
            more = [
                *(run["metrics"].get(name, {}).get(self.metric) for name in sections),
                run["without_twins"],
                *map(test.get, beside),
            ]
            rows.append([model, self.figure(test[self.metric]), self.interval(test), *map(self.figure, more)])
        header = ["model", self.metric, "95% interval", *sections, "without twins", *beside]
        notes = [f"{model}: {' '.join(run['notes'])}" for model, run in self.runs.items() if run["notes"]]
        return self._table("", "models on the test part", header, rows, notes)

    def targets(self) -> Table:
        names = ["weighted_precision", "weighted_recall", "weighted_f1", "macro_f1", "accuracy"]
        rows = [
            [target, model, *(self.figure(figures[name]) for name in names), self.interval(figures)]
            for target in self.task["classes"]
            for model, run in self.runs.items()
            if (figures := run["metrics"]["test"].get(target))
        ]
        return self._table(
            "-targets", "each target", ["target", "model", *names, f"95% interval of {self.metric}"], rows
        )

    def labels(self, model: str | None = None) -> Table:
        """Each label's F1 under every model, or its precision, recall and F1 under one."""
        columns = (
            [(model, name) for name in ("precision", "recall", "f1")]
            if model
            else [(m, "f1") for m in self.runs]
        )
        rows = [
            [
                row["label"],
                str(row["support"]),
                *(self.figure(self.runs[m]["labels"][i][name]) for m, name in columns),
            ]
            for i, row in enumerate(next(iter(self.runs.values()))["labels"])
        ]
        header = ["label", "support", *(name if model else m for m, name in columns)]
        return self._table("-labels", "each label" if model else "F1 of each label", header, rows)

    def held_out(self) -> Table:
        first = next(iter(self.runs.values()))["held_out"]
        rows = [
            [
                row["held_out"],
                str(row["examples"]),
                *(self.figure(run["held_out"][i]["score"]) for run in self.runs.values()),
            ]
            for i, row in enumerate(first if len(first) > 1 else [])
        ]
        return self._table(
            "-held-out", f"{self.metric} of each held-out set", ["held out", "examples", *self.runs], rows
        )

    def calibration(self) -> Table:
        rows = [
            [
                model,
                self.figure(
                    sum(b["count"] * abs(b["probability"] - b["observed"]) for b in bins)
                    / sum(b["count"] for b in bins)
                ),
            ]
            for model, run in self.runs.items()
            if (bins := run["calibration"])
        ]
        note = "The mean gap between a probability and how often it came true, over ten bins."
        return self._table(
            "-calibration", "calibration", ["model", "expected calibration error"], rows, [note]
        )

    def parts(self) -> Table:
        parts = self.summary["audit"]["parts"]
        rows = [["(all examples)", *(str(part["examples"]) for part in parts.values())]]
        rows += [
            [label, *(str(part["positives"][label]) for part in parts.values())]
            for label in parts["train"]["positives"]
        ]
        return Table(
            f"{self.name}-audit",
            f"{self._subject}: positives in each part",
            ["label", *parts],
            rows,
            self.findings(),
        )

    def findings(self) -> list[str]:
        audit = self.summary["audit"]
        lines, repeats = [], audit["repeats"]
        for part, twins in audit["twins"].items():
            near = f", and {twins['near']:,} once case, spaces and URLs are set aside"
            lines.append(
                f"Of {twins['examples']:,} {part} examples, {twins['exact']:,} have an exact twin in training"
                f"{near * (self.task['input'] == 'text')}. "
                f"{twins['conflicting']:,} have one with other labels."
            )
        lines.append(
            f"The {repeats['examples']:,} examples hold {repeats['distinct']:,} distinct inputs, "
            f"{repeats['conflicting']:,} of them with conflicting labels."
        )
        for gap in audit["no_positive"]:
            lines.append(
                f"No positive in {gap['partition']}'s {gap['part']} part: {first_few(gap['labels'])}."
            )
        return lines + [f"Rows {reason} ({count:,})." for reason, count in self.summary["counts"].items()]

    def matrices(self, model: str) -> list[Table]:
        cells: dict[str, dict[tuple[str, str], int]] = {}
        for row in self.runs[model]["confusion"]:
            cells.setdefault(row["target"], {})[row["actual"], row["predicted"]] = row["count"]
        tables = []
        for target, counts in cells.items():
            classes = self.task["classes"].get(target, ["no", "yes"])
            rows = [[actual, *(str(counts.get((actual, said), 0)) for said in classes)] for actual in classes]
            tables.append(
                Table(
                    "",
                    f"Confusion: {target}",
                    ["actual \N{DOWNWARDS ARROW} predicted \N{RIGHTWARDS ARROW}", *classes],
                    rows,
                )
            )
        return tables

    @property
    def _subject(self) -> str:
        return self.name + " (synthetic data)" * self.synthetic

    def _table(
        self, suffix: str, what: str, header: list[str], rows: list[list[str]], notes: Any = ()
    ) -> Table:
        return Table(
            self.name + suffix,
            f"{self._subject}: {what}{', in percent' * self.percent}",
            header,
            rows,
            list(notes),
        )
