"""Get a dataset's files from a mirror or a URL, and hold them to their checksums."""

from reliefbench.config.params import Params
from reliefbench.downloads.fetch import Unreachable, mirrors_of
from reliefbench.downloads.provision import provide, remove_other_files
from reliefbench.store import paths
from reliefbench.store.files import write_text
from stages import run


def main(params: Params, name: str) -> None:
    download = params.downloads[name]
    try:
        provide(name, download, mirrors_of(params.runtime, name))
    except Unreachable:
        write_text(paths.UNREACHABLE, name)
        raise
    remove_other_files(name, download)


if __name__ == "__main__":
    run(main)
