"""Fetching one file from the first source that has it right."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from reliefbench.config.settings import Runtime
from reliefbench.downloads.transfer import Failure, download, draft_of, size_of, verify
from reliefbench.errors import ReliefbenchError
from reliefbench.store.files import replacing, sha256


class Unreachable(ReliefbenchError):
    """No source gave a file at all, as opposed to giving a wrong one."""


def mirrors_of(runtime: Runtime) -> list[Path]:
    folders = [*os.environ.get("RELIEFBENCH_MIRROR", "").split(os.pathsep), *runtime.mirrors]
    return [Path(folder).expanduser() for folder in folders if folder]


def require_space(folder: Path, needed: float, purpose: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ReliefbenchError(
            f"{purpose} needs {needed / 1e9:.1f} GB in {folder}, and {free / 1e9:.1f} GB is free. "
            "Make room first."
        )


def fetch(target: Path, checksum: str, mirrors: Sequence[Path], urls: Sequence[str], scratch: Path) -> None:
    """Put the file with that SHA-256 at `target`, unless it is there already."""
    if target.is_file() and sha256(target) == checksum:
        return
    source = find(target.name, checksum, mirrors, urls, scratch)
    with replacing(target) as draft:
        (shutil.move if source.parent == scratch else shutil.copyfile)(source, draft)


def find(
    name: str,
    checksum: str | None,
    mirrors: Sequence[Path],
    urls: Sequence[str],
    scratch: Path,
    reserve: float = 0,
) -> Path:
    """A whole copy of the file: in a mirror, or else downloaded into `scratch`.

    `reserve` is the free space, in bytes, without which no download should start.
    """
    failures: dict[str, Failure] = {}
    for path in [*(mirror / name for mirror in mirrors), scratch / name]:
        try:
            if not path.is_file():
                raise Failure("no such file")
            verify(path, checksum)
            return path
        except Failure as failure:
            if path.parent != scratch:
                failures[str(path)] = failure
    begun = {
        url: size_of(draft_of(url, scratch / name))
        for url in (f"{one.rstrip('/')}/{quote(name)}" for one in urls)
    }
    for url in sorted(begun, key=lambda url: -begun[url]):
        require_space(scratch, reserve - begun[url], name)
        try:
            download(url, scratch / name, checksum)
        except Failure as failure:
            failures[url] = failure
        else:
            for other in begun:
                draft_of(other, scratch / name).unlink(missing_ok=True)
            return scratch / name
    tried = "".join(f"\n  {source}: {failure}" for source, failure in failures.items())
    raise (ReliefbenchError if any(failure.wrong for failure in failures.values()) else Unreachable)(
        f"Could not get {name}. Sources tried:{tried or ' none.'}\nPut the file in a folder, and name that "
        "folder in RELIEFBENCH_MIRROR or under runtime.mirrors in params.yaml."
    )
