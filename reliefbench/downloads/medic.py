"""Bringing MEDIC into one layout, from its archive, an unpacked folder or the Parquet files."""

import gzip
import json
import shutil
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from tqdm import tqdm

from reliefbench.config.datasets import Download
from reliefbench.downloads.fetch import find, require_space
from reliefbench.downloads.medic_layout import CLASSES, FILES
from reliefbench.errors import ReliefbenchError, log, quoted
from reliefbench.store.files import read_json, remove, replacing, sha256, write_json


def provide(download: Download, raw: Path, images: Path, mirrors: Sequence[Path], scratch: Path) -> None:
    """Leave the images in `images`, out of DVC's sight, and the label files and a receipt in `raw`."""
    receipt = images.with_name(f"{images.name}.json")
    wanted = {"files": download.files, "local": download.local}
    if not (images.is_dir() and receipt.exists() and read_json(receipt)["wanted"] == wanted):
        draft = scratch / "unpacking"
        remove(draft)
        scratch.mkdir(parents=True, exist_ok=True)
        root, seen = _lay_out(download, mirrors, scratch, draft)
        receipt.unlink(missing_ok=True)
        remove(images)
        images.parent.mkdir(parents=True, exist_ok=True)
        if root.is_relative_to(draft):
            root.rename(images)
        else:
            images.symlink_to(root.resolve(), target_is_directory=True)
        write_json(receipt, {"wanted": wanted, "sha256": seen})
    remove(scratch)  # a downloaded archive would be a second copy of the images
    for name in FILES.values():
        with replacing(raw / name) as copy:
            shutil.copyfile(images / name, copy)
    write_json(raw / "checksums.json", read_json(receipt)["sha256"])


def _lay_out(
    download: Download, mirrors: Sequence[Path], scratch: Path, draft: Path
) -> tuple[Path, dict[str, str]]:
    """The folder that holds the label files and images, and the checksums of what it was made from."""
    ((name, checksum),) = download.files.items()
    if download.local is None:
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
