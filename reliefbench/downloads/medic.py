"""Bringing MEDIC into one layout, from its archive, an unpacked folder or the Parquet files."""

import gzip
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from tqdm import tqdm

from reliefbench.config.datasets import Download
from reliefbench.config.params import Params
from reliefbench.downloads.fetch import find, mirrors_of, require_space
from reliefbench.downloads.medic_layout import CLASSES, FILES
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.store import paths
from reliefbench.store.files import read_json, remove, replacing, sha256, write_json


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
        raw, images = paths.raw(name), paths.images(name)
        if not download.unpack or raw not in sources or _receipt_of(download, images):
            continue
        log.info("%s is not here, as DVC does not keep the images. Getting them again.", images)
        seen = _provide_images(
            download, images, mirrors_of(params.runtime), paths.SCRATCH / "downloads" / name
        )
        if seen != read_json(raw / "checksums.json"):
            _receipt(images).unlink()
            raise ReliefbenchError(
                f"These are other files than those in {raw / 'checksums.json'}, from which the results come. "
                f"Supply those, or rebuild from these: dvc repro --force download@{name} && dvc repro"
            )


def _receipt(images: Path) -> Path:
    return images.with_name(f"{images.name}.json")


def _wanted(download: Download) -> dict[str, Any]:
    return {"files": download.files, "local": download.local}


def _receipt_of(download: Download, images: Path) -> dict[str, Any] | None:
    """The receipt of these images, if they are there, whole, and of this download."""
    if not (images.is_dir() and _receipt(images).exists()):
        return None
    return receipt if (receipt := read_json(_receipt(images)))["wanted"] == _wanted(download) else None


def _provide_images(
    download: Download, images: Path, mirrors: Sequence[Path], scratch: Path
) -> dict[str, str]:
    """Put the images in place unless they are, and return the checksums of what they came from."""
    if not (receipt := _receipt_of(download, images)):
        draft = scratch / "unpacking"
        remove(draft)
        scratch.mkdir(parents=True, exist_ok=True)
        # Under `dvc exp run --temp` this is the workspace that was copied, less what DVC does not keep.
        root = Path(os.environ.get("DVC_ROOT", "")) / images
        if not (receipt := _receipt_of(download, root)):
            root, seen = _lay_out(download, mirrors, scratch, draft)
            receipt = {"wanted": _wanted(download), "sha256": seen}
        _receipt(images).unlink(missing_ok=True)
        remove(images)
        images.parent.mkdir(parents=True, exist_ok=True)
        if root.is_relative_to(draft):
            root.rename(images)
        else:
            images.symlink_to(root.resolve(), target_is_directory=True)
        write_json(_receipt(images), receipt)
    remove(scratch)  # a downloaded archive would be a second copy of the images
    return receipt["sha256"]


def _lay_out(
    download: Download, mirrors: Sequence[Path], scratch: Path, draft: Path
) -> tuple[Path, dict[str, str]]:
    """The folder that holds the label files and images, and the checksums of what it was made from."""
    ((name, checksum),) = download.files.items()
    if download.local is None:
        if download.gigabytes:
            log.info("%s is about %s GB, and as much again while it is unpacked.", name, download.gigabytes)
        source = find(name, checksum, mirrors, download.urls, scratch, reserve=2e9 * download.gigabytes)
    elif not (source := Path(download.local).expanduser()).exists():
        raise ReliefbenchError(f"`local` names {source}, and there is no such file or folder.")
    if source.is_dir():
        if not (any(source.glob("train-*.parquet")) or any(source.glob("data/train-*.parquet"))):
            return _root(source, source), {}
        return draft, _from_parquet(source, draft)
    seen = sha256(source)
    if checksum and seen != checksum:
        raise ReliefbenchError(f"{source}: wrong checksum. Its SHA-256 is {seen}, expected {checksum}.")
    require_space(scratch, source.stat().st_size, f"Unpacking {name}")
    try:
        _unpack(source, draft)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        if source.parent == scratch:
            source.unlink()
        raise ReliefbenchError(
            f"{source} is damaged or is no .tar.gz archive ({error}). Get it again."
        ) from None
    return _root(draft, source), {name: seen}


def _root(folder: Path, source: Path) -> Path:
    for candidate in [folder, *sorted(folder.glob("*/"))]:
        if all((candidate / name).is_file() for name in FILES.values()):
            return candidate
    raise ReliefbenchError(f"{source} holds neither {', '.join(FILES.values())} nor MEDIC's Parquet files.")


def _place(folder: Path, name: str, source: Path) -> Path:
    parts = PureWindowsPath(name)  # it splits at both kinds of slash, and knows drives
    if parts.anchor or ".." in parts.parts:
        raise ReliefbenchError(f"{source} is refused: {quoted(name)} would land outside its folder.")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name


def _unpack(archive: Path, folder: Path) -> None:
    with (
        archive.open("rb") as file,
        tqdm.wrapattr(file, "read", total=archive.stat().st_size, desc="unpacking") as watched,
        gzip.open(watched) as stream,
        tarfile.open(fileobj=stream, mode="r:") as members,
    ):
        for member in members:
            if member.isdir():
                continue
            if not member.isfile() or not (content := members.extractfile(member)):
                raise ReliefbenchError(f"{archive} is refused: {quoted(member.name)} is a link or a device.")
            with _place(folder, member.name, archive).open("wb") as target:
                shutil.copyfileobj(content, target)
        while stream.read(2**20):  # gzip checks its CRC only at the very end
            pass


def _from_parquet(source: Path, folder: Path) -> dict[str, str]:
    import pyarrow.parquet as pq

    label_files = {Path(name).stem.removeprefix("MEDIC_"): name for name in FILES.values()}
    files = {
        split: sorted([*source.glob(f"{split}-*.parquet"), *source.glob(f"data/{split}-*.parquet")])
        for split in label_files
    }
    require_space(
        folder, sum(file.stat().st_size for some in files.values() for file in some), "Unpacking MEDIC"
    )
    for split, some in files.items():
        if not some:
            raise ReliefbenchError(f"{source} has no {split}-*.parquet file.")
        lines = ["\t".join(["image_path", *CLASSES])]
        for file in tqdm(some, desc=f"unpacking {split}", unit="file"):
            try:
                table = pq.ParquetFile(file)
                # The integers count classes in the file's own order, which is not alphabetical.
                features = json.loads((table.schema_arrow.metadata or {})[b"huggingface"])["info"]["features"]
                names = {
                    task: {None: "", -1: ""} | dict(enumerate(features[task]["names"])) for task in CLASSES
                }
                for batch in table.iter_batches(256, columns=["image", "image_path", *CLASSES]):
                    for row in batch.to_pylist():
                        _place(folder, row["image_path"], file).write_bytes(row["image"]["bytes"])
                        lines.append(
                            "\t".join([row["image_path"], *(names[task][row[task]] for task in CLASSES)])
                        )
            except (KeyError, TypeError, ValueError) as error:
                raise ReliefbenchError(f"{file} is not one of MEDIC's Parquet files ({error!r}).") from None
        (folder / label_files[split]).write_bytes("\n".join([*lines, ""]).encode())
    return {file.name: sha256(file) for some in files.values() for file in some}
