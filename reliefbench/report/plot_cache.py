"""The cache of drawn charts, with which a report draws only those that have changed."""

from importlib.metadata import version
from pathlib import Path

from reliefbench import parallel
from reliefbench.report.charts import Chart
from reliefbench.store.files import fingerprint, remove, write_bytes

FORMATS = ("svg", "pdf")


class PlotCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()  # a helper process may have another current folder
        self._drawer = fingerprint(version("matplotlib"), Path(__file__).with_name("drawing.py"))
        self._in_use: set[Path] = set()

    def drawn(self, chart: Chart) -> dict[str, bytes]:
        """A chart's file in each format."""
        files = self._files_of(chart)
        if self._is_missing(chart):
            from reliefbench.report.drawing import draw

            for suffix, content in draw(chart, FORMATS).items():
                write_bytes(files[suffix], content)
        self._in_use.update(files.values())
        return {suffix: file.read_bytes() for suffix, file in files.items()}

    def draw_missing(self, charts: list[Chart]) -> None:
        """Draw the charts that are not in the cache, on all cores."""
        parallel.spread(self.drawn, filter(self._is_missing, charts), heavy=True, may_fork=True)

    def _files_of(self, chart: Chart) -> dict[str, Path]:
        key = fingerprint([self._drawer, repr(chart)])
        return {suffix: self._folder / f"{key}.{suffix}" for suffix in FORMATS}

    def _is_missing(self, chart: Chart) -> bool:
        return not all(file.exists() for file in self._files_of(chart).values())

    def drop_unused(self) -> None:
        for unused in set(self._folder.glob("*")) - self._in_use:
            remove(unused)
