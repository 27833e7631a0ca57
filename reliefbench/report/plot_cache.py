"""The cache of drawn charts, with which a report draws only those that have changed."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from reliefbench.report.charts import Chart
from reliefbench.store.files import fingerprint, remove, write_bytes

FORMATS = ("svg", "pdf")
_DRAWING_CODE = Path(__file__).with_name("drawing.py")


def chart_files(charts: Sequence[Chart], cache: Path) -> list[dict[str, bytes]]:
    """Return each chart's file in each format, and draw only the charts that the cache lacks.

    The folder `cache` is left with these charts and no others.
    """
    drawer = fingerprint(version("matplotlib"), _DRAWING_CODE)
    in_use: set[Path] = set()
    contents = []
    for chart in charts:
        key = fingerprint([drawer, repr(chart)])
        files = {suffix: cache / f"{key}.{suffix}" for suffix in FORMATS}
        if not all(file.exists() for file in files.values()):
            from reliefbench.report.drawing import draw

            for suffix, content in draw(chart, FORMATS).items():
                write_bytes(files[suffix], content)
        contents.append({suffix: file.read_bytes() for suffix, file in files.items()})
        in_use.update(files.values())
    for unused in set(cache.glob("*")) - in_use:
        remove(unused)
    return contents
