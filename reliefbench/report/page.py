"""The report as a whole. page.html says what it shows, and each table and plot in it also becomes files."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reliefbench.config.datasets import Dataset
from reliefbench.config.params import Params
from reliefbench.report import PACKAGES
from reliefbench.report.charts import Plot
from reliefbench.report.citations import datasets_of
from reliefbench.report.formats import Table, as_csv, as_markdown
from reliefbench.report.latex import as_latex
from reliefbench.report.papers import paper_of
from reliefbench.report.plot_cache import FORMATS, PlotCache
from reliefbench.report.references import Reference, source_of
from reliefbench.report.scores import Scores
from reliefbench.report.templates import templates
from reliefbench.store import paths

_TABLE_FORMATS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


@dataclass(frozen=True)
class Report:
    """A workspace's report, from the summaries of its studies, curves and replays, each by its name.

    `recorded_checksums` has those of the downloads that have no published checksum.
    """

    params: Params
    summaries: dict[str, dict[str, Any]]
    curves: dict[str, list[dict[str, Any]]]
    replays: dict[str, dict[str, Any]]
    recorded_checksums: dict[str, dict[str, str]]

    def files(self) -> dict[Path, bytes]:
        """The content of every file of the report. Only those under `paths.QUOTATIONS` quote a message."""
        files: dict[Path, bytes] = {}
        plots: list[Plot] = []
        environment = templates()
        environment.globals |= {
            "save_table": partial(_save_table, files),
            "save_plot": partial(_keep_for_drawing, plots),
            "table_formats": list(_TABLE_FORMATS),
        }
        studies = [Scores(self.params, name, summary) for name, summary in self.summaries.items()]
        for study in studies:
            quotations = environment.get_template("quotations.html").render(study=study)
            files[paths.QUOTATIONS / f"{study.name}.html"] = quotations.encode()
        versions = {package: version(package) for package in PACKAGES}
        page = environment.get_template("page.html").render(report=self, studies=studies, versions=versions)
        return files | _with_plots(page, plots)

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """The datasets that a study uses."""
        used = {name for study in self.summaries for name in datasets_of(self.params, study)}
        return {name: dataset for name, dataset in self.params.datasets.items() if name in used}

    def source_url(self, dataset: str) -> str | None:
        source = source_of(dataset, self.datasets[dataset])
        return source.readers.get(self.datasets[dataset].reader) if source else None

    @property
    def papers(self) -> list[Reference]:
        papers = [paper_of(self.params, study) for study in self.summaries]
        return list({paper.key: paper for paper in papers if paper}.values())

    @cached_property
    def checksums(self) -> Table:
        rows = []
        for name, download in self.params.downloads.items():
            if any(Path(dataset.path).is_relative_to(paths.raw(name)) for dataset in self.datasets.values()):
                digests = download.files | self.recorded_checksums.get(name, {})
                rows += [[name, file, digest] for file, digest in digests.items() if digest]
        return Table("", "Checksums", ["download", "file", "SHA-256"], rows, keys=3)


def _save_table(files: dict[Path, bytes], table: Table) -> None:
    if table.name and table.rows:
        for suffix, render in _TABLE_FORMATS.items():
            files[paths.TABLES / f"{table.name}.{suffix}"] = render(table).encode()


def _keep_for_drawing(plots: list[Plot], plot: Plot) -> int:
    """Return the number that holds the plot's place in the page."""
    plots.append(plot)
    return len(plots)


def _with_plots(page: str, plots: list[Plot]) -> dict[Path, bytes]:
    """The plots' files, and the page with each one's SVG in its place."""
    cache = PlotCache(paths.PLOT_CACHE)
    cache.draw_missing([plot.chart for plot in plots])
    files: dict[Path, bytes] = {}
    for number, plot in enumerate(plots, 1):
        drawn = cache.drawn(plot.chart)
        files |= {paths.FIGURES / f"{plot.name}.{suffix}": drawn[suffix] for suffix in FORMATS}
        # A user's words cannot match, since their quotation marks are escaped.
        page = page.replace(f';base64,{number}"', f';base64,{b64encode(drawn["svg"]).decode()}"')
    cache.drop_unused()
    return files | {paths.REPORT: page.encode()}
