"""The one rule for a file that a user names as a command's output.

A command replaces such a file only if reliefbench wrote it and nobody has changed it since. To know
that, it keeps the SHA-256 of each output in a hidden folder beside it. So the rule holds for every
format, needs no workspace, and moves with the folder. Wherever a record is missing, the file is kept.
"""

import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import replacing, sha256, write_text

RECORDS_FOLDER = ".reliefbench-outputs"


@contextmanager
def writing_output(
    path: Path, *, inputs: Iterable[Path] = (), force: bool = False, private: bool = False
) -> Iterator[Path]:
    """Yield a draft to write, which becomes `path` once it is complete, unless that would lose work.

    The rule is checked on entry and again on exit, since someone may save the file in between. `force`
    overrides it, but never for one of the command's `inputs`. Only its owner may read a `private` file.
    """
    require_replaceable(path, inputs=inputs, force=force)
    with replacing(path, private=private) as draft:
        yield draft
        checksum = sha256(draft)
        require_replaceable(path, force=force)
    _record(path, checksum)


def require_replaceable(path: Path, *, inputs: Iterable[Path] = (), force: bool = False) -> None:
    """Stop if `writing_output` would refuse `path`. A command calls this before its long work."""
    if path.exists() and not path.is_file():
        raise ReliefbenchError(f"{path} is a folder or a device. Give --output the name of a file.")
    if path.exists() and any(other.exists() and other.samefile(path) for other in inputs):
        raise ReliefbenchError(f"{path} is the input, and would be overwritten. Name another --output.")
    if force:
        return
    reason = _reason_to_keep(path)
    if reason:
        raise ReliefbenchError(
            f"{path} {reason}, so it was left as it is. Name another --output, "
            "or add --force to replace it and lose what it holds."
        )


def _reason_to_keep(path: Path) -> str | None:
    if path.is_symlink():
        return "is a link to another file"
    if not path.exists():
        return None
    status = path.stat()
    if not status.st_mode & stat.S_IWUSR:
        return "is read-only"
    if status.st_size == 0:  # such as a temporary file that a program made for us to fill
        return None
    try:
        recorded = _record_of(path).read_bytes()
    except OSError:
        return "already exists, and reliefbench has no record of writing it"
    if recorded != sha256(path).encode():
        return "has been changed since reliefbench wrote it"
    return None


def _record(path: Path, checksum: str) -> None:
    record = _record_of(path)
    # The output is whole by now. Without its record, the next run merely asks for --force.
    with suppress(OSError):
        write_text(record, checksum)
        write_text(record.with_name(".gitignore"), "*\n")


def _record_of(path: Path) -> Path:
    return path.parent / RECORDS_FOLDER / f"{path.name}.sha256"
