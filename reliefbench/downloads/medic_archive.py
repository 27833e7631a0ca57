"""Unpacking MEDIC, from its archive or from its Parquet files, into the archive's layout."""

import gzip
import json
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from tqdm import tqdm

from reliefbench.downloads.fetch import require_space
from reliefbench.downloads.medic_layout import CLASSES, FILES
from reliefbench.errors import ReliefbenchError, quoted
from reliefbench.store.files import sha256, write_text

_PARQUET_SPLITS = {"train": FILES["train"], "dev": FILES["validation"], "test": FILES["test"]}


def unpack_archive(archive: Path, folder: Path) -> None:
    with (
        archive.open("rb") as file,
        tqdm.wrapattr(file, "read", total=archive.stat().st_size, desc="unpacking") as watched,
        gzip.open(watched) as stream,
        tarfile.open(fileobj=stream, mode="r:") as members,
    ):
        for member in members:
            if member.isdir():
                continue
            content = members.extractfile(member) if member.isfile() else None
            if content is None:
                raise ReliefbenchError(f"{archive} is refused: {quoted(member.name)} is a link or a device.")
            with _place(folder, member.name, archive).open("wb") as target:
                shutil.copyfileobj(content, target)
        while stream.read(2**20):  # gzip checks its CRC only at the very end
            pass


def parquet_files(source: Path, split: str) -> list[Path]:
    return sorted([*source.glob(f"{split}-*.parquet"), *source.glob(f"data/{split}-*.parquet")])


def unpack_parquet(source: Path, folder: Path) -> dict[str, str]:
    """Write the images and label files, and return each Parquet file's checksum."""
    files_by_split = {split: parquet_files(source, split) for split in _PARQUET_SPLITS}
    all_files = [file for files in files_by_split.values() for file in files]
    require_space(folder, sum(file.stat().st_size for file in all_files), "Unpacking MEDIC")
    for split, files in files_by_split.items():
        if not files:
            raise ReliefbenchError(f"{source} has no {split}-*.parquet file.")
        rows = [["image_path", *CLASSES]]
        for file in tqdm(files, desc=f"unpacking {split}", unit="file"):
            try:
                rows += _write_images(file, folder)
            except (KeyError, TypeError, ValueError) as error:
                raise ReliefbenchError(f"{file} is not one of MEDIC's Parquet files ({error!r}).") from None
        write_text(folder / _PARQUET_SPLITS[split], "".join("\t".join(row) + "\n" for row in rows))
    return {file.name: sha256(file) for file in all_files}


def _write_images(file: Path, folder: Path) -> Iterator[list[str]]:
    """Write a Parquet file's images, and yield each one's row of the label file."""
    import pyarrow.parquet as pq

    table = pq.ParquetFile(file)
    # The integers count classes in the file's own order, which is not alphabetical.
    metadata = table.schema_arrow.metadata or {}
    features = json.loads(metadata[b"huggingface"])["info"]["features"]
    unlabelled = {None: "", -1: ""}
    class_names = {task: unlabelled | dict(enumerate(features[task]["names"])) for task in CLASSES}
    for batch in table.iter_batches(256, columns=["image", "image_path", *CLASSES]):
        for row in batch.to_pylist():
            _place(folder, row["image_path"], file).write_bytes(row["image"]["bytes"])
            labels = [class_names[task][row[task]] for task in CLASSES]
            yield [row["image_path"], *labels]


def _place(folder: Path, name: str, source: Path) -> Path:
    """Where a member of `source` goes, with its folders made."""
    path = PureWindowsPath(name)  # it splits at both kinds of slash, and knows drives
    if path.anchor or ".." in path.parts:
        raise ReliefbenchError(f"{source} is refused: {quoted(name)} would land outside its folder.")
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name
