"""The cache of drawn charts, with which a report draws only those that have changed."""

from importlib.metadata import version
from pathlib import Path

from reliefbench.report.charts import Chart
from reliefbench.store.files import fingerprint, remove, write_bytes

FORMATS = ("svg", "pdf")


class PlotCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._drawer = fingerprint(version("matplotlib"), Path(__file__).with_name("drawing.py"))
        self._in_use: set[Path] = set()

    def drawn(self, chart: Chart) -> dict[str, bytes]:
        """A chart's file in each format."""
        key = fingerprint([self._drawer, repr(chart)])
        files = {suffix: self._folder / f"{key}.{suffix}" for suffix in FORMATS}
        if not all(file.exists() for file in files.values()):
            from reliefbench.report.drawing import draw

            for suffix, content in draw(chart, FORMATS).items():
                write_bytes(files[suffix], content)
        self._in_use.update(files.values())
        return {suffix: file.read_bytes() for suffix, file in files.items()}

    def drop_unused(self) -> None:
        for unused in set(self._folder.glob("*")) - self._in_use:
            remove(unused)
