"""A workspace's manifest: its release, where that was installed from, and each file as it was written."""

from dataclasses import asdict, dataclass
from pathlib import Path

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_json

FORMAT_VERSION = 4


@dataclass(frozen=True)
class Manifest:
    """The content of reliefbench.json.

    `source` is what pip installs to get the very code of the `release`. `files` has the SHA-256 of each file
    as that wrote it, and `format` is the version of the workspace's layout.
    """

    release: str
    source: str
    files: dict[str, str]
    format: int = FORMAT_VERSION

    def write(self, workspace: Path) -> None:
        """Write the manifest into a workspace's root."""
        write_json(workspace / paths.MANIFEST, asdict(self))


def read_manifest() -> Manifest | None:
    """The manifest in the current folder. The project's own checkout has none."""
    if not paths.MANIFEST.exists():
        return None
    try:
        content = read_json(paths.MANIFEST)
        return Manifest(content["release"], content["source"], content["files"], content["format"])
    except (ValueError, LookupError, TypeError):
        raise ReliefbenchError(
            f"{paths.MANIFEST} is damaged. Take the last committed one with "
            f"`git checkout HEAD -- {paths.MANIFEST}`."
        ) from None


def require_release() -> None:
    """Stop unless the installed release is the one that the workspace records."""
    manifest = read_manifest()
    if manifest and manifest.release != __version__:
        raise ReliefbenchError(
            f"This workspace is on reliefbench {manifest.release}, and {__version__} is installed. Run "
            f"`make install` and activate .venv to get {manifest.release}. "
            f"Or move the workspace to {__version__} with `reliefbench upgrade`."
        )
