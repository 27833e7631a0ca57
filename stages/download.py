"""Get a dataset's files from a mirror or a URL, and hold them to their checksums."""

from reliefbench.config.params import Params
from reliefbench.downloads import medic
from reliefbench.downloads.fetch import Unreachable, fetch, mirrors_of
from reliefbench.store import paths
from reliefbench.store.files import remove, write_text
from stages import run


def main(params: Params, name: str) -> None:
    download = params.downloads[name]
    raw = paths.raw(name)
    scratch = paths.SCRATCH / "downloads" / name
    mirrors = mirrors_of(params.runtime, name)
    try:
        if download.unpack:
            medic.provide(download, raw, paths.images(name), mirrors, scratch)
            return
        for file, checksum in download.files.items():
            fetch(raw, file, str(checksum), mirrors, download.urls_of(file), scratch)
    except Unreachable:
        write_text(paths.UNREACHABLE, name)
        raise
    wanted = [raw / file for file in download.files]
    for path in list(raw.rglob("*")):
        if not any(file.is_relative_to(path) for file in wanted):
            remove(path)
    remove(scratch)


if __name__ == "__main__":
    run(main)
