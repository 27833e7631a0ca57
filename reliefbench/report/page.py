"""The report as a whole."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reliefbench.config.datasets import Dataset
from reliefbench.config.params import Params
from reliefbench.report import PACKAGES, descriptions, figures
from reliefbench.report.citations import datasets_of
from reliefbench.report.drawing import Figure, as_pdf, as_svg
from reliefbench.report.formats import Table, as_csv, as_markdown
from reliefbench.report.latex import as_latex
from reliefbench.report.published import marks_table, paper_of, published_table
from reliefbench.report.references import Reference, source_of
from reliefbench.report.study import StudyTables
from reliefbench.store import paths

_FOLDER = Path(__file__).parent
_TABLE_FORMATS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}


@dataclass(frozen=True)
class Report:
    """`seen` holds the checksums that were recorded for downloads that have no published one."""

    params: Params
    summaries: dict[str, dict[str, Any]]
    curves: dict[str, list[dict[str, Any]]]
    replays: dict[str, dict[str, Any]]
    seen: dict[str, dict[str, str]]

    def files(self) -> dict[Path, bytes]:
        tables = [self.published]
        for study in self.studies:
            tables += [*study.all(), marks_table(study), *self.replay_tables(study)]
        files = {
            paths.TABLES / f"{table.name}.{suffix}": render(table).encode()
            for table in tables
            for suffix, render in _TABLE_FORMATS.items()
            if table.rows
        }
        for figure in (figure for some in self.figures.values() for figure in some):
            files[paths.FIGURES / f"{figure.name}.svg"] = as_svg(figure).encode()
            files[paths.FIGURES / f"{figure.name}.pdf"] = as_pdf(figure)
        return files | {paths.REPORT: self._html().encode()}

    @cached_property
    def studies(self) -> list[StudyTables]:
        return [StudyTables(self.params, name, summary) for name, summary in self.summaries.items()]

    @cached_property
    def published(self) -> Table:
        return published_table(self.studies)

    @cached_property
    def figures(self) -> dict[str, list[Figure]]:
        """Each study's, with its headlines first."""
        return {
            study.name: [
                figures.headlines(study),
                *figures.score_curves(study),
                *figures.learning_curves(study, self.curves),
                *figures.replays(study, self._replays_of(study)),
            ]
            for study in self.studies
        }

    def replay_tables(self, study: StudyTables) -> list[Table]:
        return [study.replay(name, replay) for name, replay in self._replays_of(study).items()]

    def _replays_of(self, study: StudyTables) -> dict[str, dict[str, Any]]:
        return {name: replay for name, replay in self.replays.items() if replay["study"] == study.name}

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """Those that a study uses."""
        used = {name for study in self.summaries for name in datasets_of(self.params, study)}
        return {name: dataset for name, dataset in self.params.datasets.items() if name in used}

    def link(self, dataset: str) -> str | None:
        source = source_of(dataset, self.datasets[dataset])
        return source.readers.get(self.datasets[dataset].reader) if source else None

    def papers(self) -> list[Reference]:
        papers = filter(None, (paper_of(self.params, study) for study in self.summaries))
        return list({paper.key: paper for paper in papers}.values())

    def checksums(self) -> Table:
        rows = [
            [name, file, digest]
            for name, download in self.params.downloads.items()
            if any(Path(dataset.path).is_relative_to(paths.raw(name)) for dataset in self.datasets.values())
            for file, digest in (download.files | self.seen.get(name, {})).items()
            if digest
        ]
        return Table("", "Checksums", ["download", "file", "SHA-256"], rows, keys=3)

    def _html(self) -> str:
        templates = Environment(
            loader=FileSystemLoader(_FOLDER), autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        templates.globals |= {"as_svg": as_svg, "table_formats": _TABLE_FORMATS}
        script = (_FOLDER / "sorting.js").read_text("utf-8")
        return templates.get_template("page.html").render(
            report=self,
            describing=descriptions,
            marks_table=marks_table,
            versions={package: version(package) for package in PACKAGES},
            script=script,
            # The page may run this script and no other.
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
