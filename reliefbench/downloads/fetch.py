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


def mirrors_of(runtime: Runtime, download: str) -> list[Path]:
    """The folders that may hold a download's files: each mirror, and its subfolder of the download's name."""
    names = [*os.environ.get("RELIEFBENCH_MIRROR", "").split(os.pathsep), *runtime.mirrors]
    mirrors = [Path(name).expanduser() for name in names if name]
    return mirrors + [mirror / download for mirror in mirrors if (mirror / download).is_dir()]


def require_space(folder: Path, needed: float, purpose: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ReliefbenchError(
            f"{purpose} needs {needed / 1e9:.1f} GB in {folder}, and {free / 1e9:.1f} GB is free. "
            "Make room first."
        )


def fetch(
    folder: Path, name: str, checksum: str, mirrors: Sequence[Path], urls: Sequence[str], scratch: Path
) -> None:
    """Put the file with that SHA-256 into `folder`, unless it is there. Its `name` may have subfolders."""
    target = folder / name
    if target.is_file() and sha256(target) == checksum:
        return
    source = find(name, checksum, mirrors, urls, scratch)
    with replacing(target) as draft:
        if source == scratch / name:
            shutil.move(source, draft)
        else:
            shutil.copyfile(source, draft)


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
    downloaded = scratch / name
    for path in [*(mirror / name for mirror in mirrors), downloaded]:
        try:
            if not path.is_file():
                raise Failure("no such file")
            verify(path, checksum)
            return path
        except Failure as failure:
            failures[str(path)] = failure
    del failures[str(downloaded)]  # the user never named that place

    file_urls = [f"{url.rstrip('/')}/{quote(name)}" for url in urls]
    progress = {url: size_of(draft_of(url, downloaded)) for url in file_urls}
    for url in sorted(progress, key=lambda url: -progress[url]):
        require_space(downloaded.parent, reserve - progress[url], name)
        try:
            download(url, downloaded, checksum)
        except Failure as failure:
            failures[url] = failure
            continue
        for other_url in file_urls:
            draft_of(other_url, downloaded).unlink(missing_ok=True)
        return downloaded
    raise _no_source(name, failures)


def _no_source(name: str, failures: dict[str, Failure]) -> ReliefbenchError:
    tried = "".join(f"\n  {source}: {failure}" for source, failure in failures.items())
    message = (
        f"Could not get {name}. Sources tried:{tried or ' none.'}\nPut the file in a folder, and name that "
        "folder in RELIEFBENCH_MIRROR or under runtime.mirrors in params.yaml."
    )
    if any(failure.wrong_file for failure in failures.values()):
        return ReliefbenchError(message)
    return Unreachable(message)
