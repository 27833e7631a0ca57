"""What lies behind a study's scores: its labels, its audit and its models' mistakes."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from reliefbench.errors import first_few
from reliefbench.report.formats import Table
from reliefbench.report.scores import Scores

_MOST_GAPS = 10


class StudyTables(Scores):
    """Unlike its scores, these need the study's whole summary."""

    @property
    def task(self) -> dict[str, Any]:
        return self.summary["task"]

    def all(self) -> list[Table]:
        tables = [self.ranking(), self.against_best(), self.targets(), self.events(), self.held_out()]
        return [table for table in (*tables, self.labels(), self.parts(), self.calibration()) if table.rows]

    def labels(self) -> Table:
        rows = [
            [same[0]["label"], str(same[0]["support"]), *(self.figure(row["f1"]) for row in same)]
            for same in zip(*(run["labels"] for run in self.runs.values()), strict=True)
        ]
        return self.table("labels", "F1 of each label", ["label", "support", *self.model_headings], rows)

    def labels_under(self, model: str) -> Table:
        counts, figures = ["support", "missed", "false_alarms"], ["precision", "recall", "f1"]
        rows = [
            [
                row["label"],
                *(str(row[name]) for name in counts),
                *(self.figure(row[name]) for name in figures),
            ]
            for row in self.runs[model]["labels"]
        ]
        return self.table("", f"each label under {model}", ["label", *counts, *figures], rows)

    def held_out(self) -> Table:
        rows = [
            [same[0]["held_out"], str(same[0]["examples"]), *(self.figure(row["score"]) for row in same)]
            for same in zip(*(run["held_out"] for run in self.runs.values()), strict=True)
        ]
        header = ["held out", "examples", *self.model_headings]
        return self.table("held-out", f"{self.metric} of each held-out set", header, rows * (len(rows) > 1))

    @property
    def holds_out_its_events(self) -> bool:
        """Then `held_out` says what `events` does."""
        run = next(iter(self.runs.values()))
        return {row["held_out"] for row in run["held_out"]} == {row["event"] for row in run["events"]}

    def replay(self, name: str, replay: dict[str, Any]) -> Table:
        cells = {
            (point["method"], point["labels"]): " ± ".join(
                filter(None, map(self.figure, (point["score"], point["deviation"])))
            )
            for point in replay["points"]
        }
        counts = sorted({labels for _, labels in cells})
        rows = [
            [method, *(cells.get((method, labels), "") for labels in counts)]
            for method in dict.fromkeys(method for method, _ in cells)
        ]
        what = (
            f"{replay['metric']} of {replay['model']} on the {replay['part']} events, by new labels an event"
        )
        table = self.table("", what, ["method", *map(str, counts)], rows, replay["notes"])
        return replace(table, name=f"{name}.replay")

    def calibration(self) -> Table:
        errors = {model: run["calibration_error"] for model, run in self.runs.items()}
        rows = [[model, self.figure(error)] for model, error in errors.items() if error is not None]
        note = "The mean gap between a probability and how often it came true, over ten bins."
        return self.table("calibration", "calibration", ["model", "expected calibration error"], rows, [note])

    def parts(self) -> Table:
        parts = self.summary["audit"]["parts"]
        rows = [["(all examples)", *(str(part["examples"]) for part in parts.values())]]
        rows += [
            [label, *(str(part["positives"][label]) for part in parts.values())]
            for label in parts["train"]["positives"]
        ]
        header = ["label", *parts]
        return self.table("audit", "positives in each part", header, rows, self.findings(), scores=False)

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
        lines += [
            f"No positive in {gap['partition']}'s {gap['part']} part: {first_few(gap['labels'])}."
            for gap in audit["no_positive"][:_MOST_GAPS]
        ]
        if more := audit["no_positive"][_MOST_GAPS:]:
            lines.append(f"{len(more):,} more parts lack some label's positives.")
        odd, changed = [], []
        for reason, count in self.summary["counts"].items():
            # The reader keeps rows that the study may then leave out, so "kept" would be untrue of them.
            if found := re.fullmatch("kept(, [^:]*)?: (.*)", reason):
                odd.append(f"{found[2]} ({count:,}{found[1] or ''})")
            else:
                changed.append(f"Rows {reason} ({count:,}).")
        source = [f"Odd rows in the source, before the study chose its own: {'; '.join(odd)}."] * bool(odd)
        return lines + source + changed

    def confusions(self, model: str) -> list[tuple[Table, bool]]:
        """Each target's table, and whether it is a matrix. With many classes it is a list."""
        cells: dict[str, Counter[tuple[str, str]]] = {}
        for row in self.runs[model]["confusion"]:
            cells.setdefault(row["target"], Counter())[row["actual"], row["predicted"]] = row["count"]
        tables = []
        for target, counts in cells.items():
            if target in self.summary["confusion_cut"]:
                rows = [[*pair, str(count)] for pair, count in counts.most_common()]
                header = ["actual", "predicted", "examples"]
                tables.append((Table("", f"Commonest confusions: {target}", header, rows, keys=2), False))
            else:
                classes = self.task["classes"].get(target, ["no", "yes"])
                rows = [[actual, *(str(counts[actual, said]) for said in classes)] for actual in classes]
                corner = "actual \N{DOWNWARDS ARROW} predicted \N{RIGHTWARDS ARROW}"
                tables.append((Table("", f"Confusion: {target}", [corner, *classes], rows), True))
        return tables
