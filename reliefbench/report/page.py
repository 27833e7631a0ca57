"""The report as a whole."""

import math
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reliefbench.config.params import Params
from reliefbench.report import PACKAGES
from reliefbench.report.charts import Chart
from reliefbench.report.formats import Table
from reliefbench.report.published import PUBLISHED, published_table
from reliefbench.report.study import StudyTables


@dataclass(frozen=True)
class Report:
    """`seen` holds the checksums that were recorded for downloads that have no published one."""

    params: Params
    summaries: dict[str, dict[str, Any]]
    curves: dict[str, list[dict[str, Any]]]
    seen: dict[str, dict[str, str]]

    @cached_property
    def studies(self) -> list[StudyTables]:
        studies = []
        for name, summary in self.summaries.items():
            sources = self.params.sources_of(self.params.studies[name].dataset)
            percent, synthetic = all(s.reader == "medic" for s in sources), any(s.synthetic for s in sources)
            studies.append(StudyTables(name, summary, percent, synthetic))
        return studies

    def published(self) -> Table:
        real = [study for study in self.studies if not study.synthetic]
        metrics = {(s.name, model): run["metrics"] for s in real for model, run in s.runs.items()}
        return published_table(metrics)

    def tables(self) -> list[Table]:
        return [
            *filter(lambda table: table.rows, [self.published()]),
            *(t for s in self.studies for t in s.all()),
        ]

    def charts(self, study: StudyTables) -> list[Chart]:
        def of_runs(key: str) -> dict[str, Any]:
            return {model: run[key] for model, run in study.runs.items()}

        charts = [
            Chart("Precision against recall", "recall", "precision", of_runs("precision_recall")),
            Chart("Calibration", "probability", "observed", of_runs("calibration"), diagonal=True),
        ]
        return [chart for chart in charts if chart.lines()]

    def learning_curves(self, study: StudyTables) -> list[Chart]:
        series: dict[str, dict[str, list[dict[str, Any]]]] = {}
        for name, curve in self.params.curves.items():
            for point in self.curves[name] if curve.study == study.name else []:
                series.setdefault(point["metric"], {}).setdefault(
                    f"{curve.model}, {point['part']}", []
                ).append(point)
        largest = max(
            (point["size"] for lines in series.values() for line in lines.values() for point in line),
            default=1,
        )
        step = 5 * 10 ** max(len(str(largest)) - 2, 0)
        widest = math.ceil(largest / step) * step
        return [
            Chart(f"Learning curves: {metric}", "size", "score", lines, widest, paired=True)
            for metric, lines in series.items()
        ]

    def checksums(self) -> Table:
        files = {
            name: download.files | self.seen.get(name, {}) for name, download in self.params.downloads.items()
        }
        rows = [
            [name, file, digest] for name, some in files.items() for file, digest in some.items() if digest
        ]
        return Table("", "Checksums", ["download", "file", "SHA-256"], rows)

    def html(self) -> str:
        loader = FileSystemLoader(Path(__file__).parent)
        templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        versions = {package: version(package) for package in PACKAGES}
        return templates.get_template("page.html").render(
            report=self, citations=PUBLISHED["citations"], versions=versions
        )
