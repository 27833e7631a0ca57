"""Write the report, with its tables, its figures and its pages of quotations."""

from reliefbench import parallel
from reliefbench.config.params import Params
from reliefbench.report.names import warn_of_unused_names
from reliefbench.report.page import Report
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_bytes
from stages import run


def main(params: Params) -> None:
    warn_of_unused_names(params)
    summaries = {name: read_json(paths.summary(name)) for name in params.studies}
    curves = {name: read_json(paths.curve(name)) for name in params.curves}
    replays = {name: read_json(paths.replay(name)) for name in params.replays}
    checksums = {
        name: read_json(paths.raw(name) / "checksums.json")
        for name, download in params.downloads.items()
        if download.unpack
    }
    for folder in (paths.TABLES, paths.FIGURES, paths.QUOTATIONS):  # DVC wants them even with no study
        folder.mkdir(parents=True, exist_ok=True)
    with parallel.using(params.runtime.jobs):
        files = Report(params, summaries, curves, replays, checksums).files()
    for file, content in files.items():
        write_bytes(file, content)


if __name__ == "__main__":
    run(main)
