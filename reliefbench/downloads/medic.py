"""Bringing MEDIC into one layout, from its archive, an unpacked folder or the Parquet files."""

import gzip
import os
import shutil
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reliefbench.config.datasets import Download
from reliefbench.config.params import Params
from reliefbench.downloads.fetch import find, mirrors_of, require_space
from reliefbench.downloads.medic_archive import parquet_files, unpack_archive, unpack_parquet
from reliefbench.downloads.medic_layout import FILES
from reliefbench.errors import ReliefbenchError, log
from reliefbench.store import paths
from reliefbench.store.files import read_json, remove, replacing, sha256, write_json

Checksums = dict[str, str]


def provide(download: Download, raw: Path, images: Path, mirrors: Sequence[Path], scratch: Path) -> None:
    """Leave the images in `images`, out of DVC's sight, and the label files and a receipt in `raw`."""
    checksums = _provide_images(download, images, mirrors, scratch)
    for name in FILES.values():
        with replacing(raw / name) as copy:
            shutil.copyfile(images / name, copy)
    write_json(raw / "checksums.json", checksums)


def restore(params: Params, dataset: str) -> None:
    """Get a dataset's images again if they are gone. DVC brings back `raw` alone, and sees nothing amiss."""
    sources = {Path(source.path) for source in params.sources_of(dataset)}
    for name, download in params.downloads.items():
        raw = paths.raw(name)
        images = paths.images(name)
        if not download.unpack or raw not in sources or _read_receipt(download, images):
            continue
        log.info("%s is not here, as DVC does not keep the images. Getting them again.", images)
        scratch = paths.SCRATCH / "downloads" / name
        checksums = _provide_images(download, images, mirrors_of(params.runtime, name), scratch)
        if checksums != read_json(raw / "checksums.json"):
            _receipt_file(images).unlink()
            raise ReliefbenchError(
                f"These are other files than those in {raw / 'checksums.json'}, from which the results come. "
                "Supply the original files, or rebuild the results from these: "
                f"dvc repro --force --single-item download@{name} && dvc repro"
            )


def _receipt_file(images: Path) -> Path:
    """A receipt says which download the images came from. It is written once they are all in place."""
    return images.with_name(f"{images.name}.json")


def _identity(download: Download) -> dict[str, Any]:
    return {"files": download.files, "local": download.local}


def _read_receipt(download: Download, images: Path) -> dict[str, Any] | None:
    """The receipt of these images, if they are there, whole, and of this download."""
    if not (images.is_dir() and _receipt_file(images).exists()):
        return None
    receipt = read_json(_receipt_file(images))
    if receipt["wanted"] != _identity(download):
        return None
    return receipt


def _provide_images(download: Download, images: Path, mirrors: Sequence[Path], scratch: Path) -> Checksums:
    """Put the images in place unless they are, and return the checksums of what they came from."""
    receipt = _read_receipt(download, images)
    if receipt is None:
        draft = scratch / "unpacking"
        remove(draft)
        scratch.mkdir(parents=True, exist_ok=True)
        # Under `dvc exp run --temp`, DVC_ROOT is the workspace that was copied, and it has the images.
        root = Path(os.environ.get("DVC_ROOT", "")) / images
        receipt = _read_receipt(download, root)
        if receipt is None:
            root, checksums = _lay_out(download, mirrors, scratch, draft)
            receipt = {"wanted": _identity(download), "sha256": checksums}
        _receipt_file(images).unlink(missing_ok=True)
        remove(images)
        images.parent.mkdir(parents=True, exist_ok=True)
        if root.is_relative_to(draft):
            root.rename(images)
        else:
            images.symlink_to(root.resolve(), target_is_directory=True)
        write_json(_receipt_file(images), receipt)
    remove(scratch)  # a downloaded archive would be a second copy of the images
    return receipt["sha256"]


def _lay_out(
    download: Download, mirrors: Sequence[Path], scratch: Path, draft: Path
) -> tuple[Path, Checksums]:
    """The folder that holds the label files and images, and the checksums of what it was made from."""
    ((name, expected),) = download.files.items()
    source = _source_of(download, mirrors, scratch)
    if source.is_dir() and parquet_files(source, "train"):
        return draft, unpack_parquet(source, draft)
    if source.is_dir():
        return _root(source, source), {}

    checksum = sha256(source)
    if expected and checksum != expected:
        raise ReliefbenchError(f"{source}: wrong checksum. Its SHA-256 is {checksum}, expected {expected}.")
    require_space(scratch, source.stat().st_size, f"Unpacking {name}")
    try:
        unpack_archive(source, draft)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        if source.parent == scratch:
            source.unlink()
        raise ReliefbenchError(
            f"{source} is damaged or is no .tar.gz archive ({error}). Get it again."
        ) from None
    return _root(draft, source), {name: checksum}


def _source_of(download: Download, mirrors: Sequence[Path], scratch: Path) -> Path:
    """The user's own archive or folder, or else the archive from a mirror or a URL."""
    if download.local is not None:
        source = Path(download.local).expanduser()
        if not source.exists():
            raise ReliefbenchError(f"`local` names {source}, and there is no such file or folder.")
        return source
    ((name, checksum),) = download.files.items()
    if download.gigabytes:
        log.info("%s is about %s GB, and as much again while it is unpacked.", name, download.gigabytes)
    return find(name, checksum, mirrors, download.urls, scratch, reserve=2e9 * download.gigabytes)


def _root(folder: Path, source: Path) -> Path:
    """The folder itself, or the one inside it, that holds the label files."""
    for candidate in [folder, *sorted(folder.glob("*/"))]:
        if all((candidate / name).is_file() for name in FILES.values()):
            return candidate
    raise ReliefbenchError(f"{source} holds neither {', '.join(FILES.values())} nor MEDIC's Parquet files.")
