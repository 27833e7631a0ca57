"""Write the report and its tables."""

from reliefbench.config.params import Params
from reliefbench.report.formats import FORMATS
from reliefbench.report.page import Report
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_text
from stages import run


def main(params: Params) -> None:
    summaries = {name: read_json(paths.summary(name)) for name in params.studies}
    curves = {name: read_json(paths.curve(name)) for name in params.curves}
    seen = {
        name: read_json(paths.raw(name) / "checksums.json")
        for name, one in params.downloads.items()
        if one.unpack
    }
    report = Report(params, summaries, curves, seen)
    for table in report.tables():
        for suffix, render in FORMATS.items():
            write_text(paths.TABLES / f"{table.name}.{suffix}", render(table))
    write_text(paths.REPORT, report.html())


if __name__ == "__main__":
    run(main)
