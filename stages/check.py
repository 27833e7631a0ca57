"""Refuse a params.yaml that cannot work, clear away what it no longer holds, and stamp every stage."""

from reliefbench.config.params import Params
from reliefbench.pipeline.digests import visible_files
from reliefbench.pipeline.stage_stamps import dependencies_of, stamps_of, write_stamps
from reliefbench.pipeline.stale_files import prune
from reliefbench.pipeline.stamps import Stamper
from reliefbench.pipeline.tracking import require_sources, sources_of, track
from reliefbench.pipeline.watched import remove_broken_links, watch, watch_library
from reliefbench.runs.model_checks import check_models
from reliefbench.store import paths
from stages import run


def main(params: Params) -> None:
    check_models(params, paths.SCRATCH / "checked")
    require_sources(params)
    prune(params)

    dependencies = dependencies_of(params)
    stamper = Stamper()
    write_stamps(stamps_of(dependencies, stamper))
    stamper.save_cache()

    model_inputs = {path for stage in dependencies.values() for path in stage.files}
    remove_broken_links()
    watch_library()
    watch(paths.WATCHED_OWN, stamper.own_modules().values(), in_git=True)
    watch(paths.WATCHED_FILES, [file for path in model_inputs for file in visible_files(path)])

    sources = sources_of(params)
    track([*sources, *model_inputs], sources)


if __name__ == "__main__":
    run(main)
