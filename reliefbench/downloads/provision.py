"""Bringing all the files of one entry under `downloads` into its folder."""

from collections.abc import Sequence
from pathlib import Path

from reliefbench.config.datasets import Download
from reliefbench.downloads import medic
from reliefbench.downloads.fetch import fetch
from reliefbench.store import paths
from reliefbench.store.files import remove


def provide(name: str, download: Download, mirrors: Sequence[Path]) -> None:
    """Put a download's files into its folder, unless they are there."""
    raw = paths.raw(name)
    scratch = paths.SCRATCH / "downloads" / name
    if download.unpack:
        medic.provide(download, raw, paths.images(name), mirrors, scratch)
        return
    for file, checksum in download.files.items():
        fetch(raw, file, str(checksum), mirrors, download.urls_of(file), scratch)
    remove(scratch)


def remove_other_files(name: str, download: Download) -> None:
    """Delete what an earlier list of files left in a download's folder, which DVC would count as its own."""
    if download.unpack:
        return
    raw = paths.raw(name)
    wanted = [raw / file for file in download.files]
    for path in list(raw.rglob("*")):
        if not any(file.is_relative_to(path) for file in wanted):
            remove(path)
