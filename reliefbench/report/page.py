"""The report as a whole: its page, its pages of quotations, and the files of its tables and plots."""

from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reliefbench.config.datasets import Dataset
from reliefbench.config.params import Params
from reliefbench.report import PACKAGES
from reliefbench.report.citations import datasets_of
from reliefbench.report.formats import Table, as_csv, as_markdown
from reliefbench.report.latex import as_latex
from reliefbench.report.names import distinct, model_name
from reliefbench.report.overview import overview_table, reproduction_summary
from reliefbench.report.papers import paper_of
from reliefbench.report.plot_cache import chart_files
from reliefbench.report.published import published_table
from reliefbench.report.references import Reference, source_of
from reliefbench.report.scores import Scores
from reliefbench.report.sections import StudySection, study_section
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
        files = {}
        tables = [self.overview, self.published]
        tables += [table for section in self.sections for table in section.tables]
        for table in tables:
            if table.rows:
                for suffix, render in _TABLE_FORMATS.items():
                    files[paths.TABLES / f"{table.name}.{suffix}"] = render(table).encode()

        plots = [plot for section in self.sections for plot in section.plots]
        drawn = chart_files([plot.chart for plot in plots], paths.PLOT_CACHE)
        svgs = {}
        for plot, contents in zip(plots, drawn, strict=True):
            svgs[plot.name] = contents["svg"]
            for suffix, content in contents.items():
                files[paths.FIGURES / f"{plot.name}.{suffix}"] = content

        environment = templates()
        environment.globals |= {"svgs": svgs, "table_formats": list(_TABLE_FORMATS)}
        for study in self.studies:
            quotations = environment.get_template("quotations.html").render(study=study)
            files[paths.QUOTATIONS / f"{study.name}.html"] = quotations.encode()
        versions = {package: version(package) for package in PACKAGES}
        page = environment.get_template("page.html").render(report=self, versions=versions)
        files[paths.REPORT] = page.encode()
        return files

    @cached_property
    def studies(self) -> list[Scores]:
        return [Scores(self.params, name, summary) for name, summary in self.summaries.items()]

    @cached_property
    def sections(self) -> list[StudySection]:
        return [study_section(study, self.curves, self.replays) for study in self.studies]

    @cached_property
    def overview(self) -> Table:
        return overview_table(self.studies)

    @cached_property
    def published(self) -> Table:
        return published_table(self.studies)

    @property
    def reproduction_summary(self) -> str:
        return reproduction_summary(self.studies)

    @property
    def study_links(self) -> dict[str, str]:
        return {name: f"#study-{name}" for name in self.summaries}

    @cached_property
    def model_names(self) -> dict[str, str]:
        return distinct(
            {run.model: model_name(self.params, run.model) for _, _, run in self.params.all_runs()}
        )

    @property
    def inputs(self) -> str:
        """What the studies classify: "texts", "images" or both."""
        kinds = {dataset.input for dataset in self.datasets.values()}
        return " and ".join(f"{kind}s" for kind in ("text", "image") if kind in kinds)

    @property
    def presets_do_better(self) -> bool:
        """Whether the report has studies of the disaster paper, and none of the presets' networks."""
        return bool(self.published.rows) and not self.params.finetunes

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
