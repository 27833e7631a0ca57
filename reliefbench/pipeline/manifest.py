"""A workspace's manifest: its release, where that was installed from, and each file as it was written."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError, log
from reliefbench.store import paths
from reliefbench.store.files import read_json, write_json
from reliefbench.store.programs import call

FORMAT_VERSION = 2
# They write params.yaml, which the workspace's own release must be able to read.
_WRITERS = ("add", "enable", "disable")


@dataclass(frozen=True)
class Manifest:
    """`source` is what pip installs, and `files` holds SHA-256 by path."""

    release: str
    source: str
    files: dict[str, str]
    format: int = FORMAT_VERSION

    def write(self, workspace: Path) -> None:
        write_json(workspace / paths.MANIFEST, asdict(self))


def read_manifest() -> Manifest | None:
    """There is none in the project's own checkout, nor in a workspace of format 1."""
    if not paths.MANIFEST.exists():
        return None
    try:
        content = read_json(paths.MANIFEST)
        return Manifest(*(content[key] for key in ("release", "source", "files", "format")))
    except (ValueError, LookupError, TypeError):
        raise ReliefbenchError(
            f"{paths.MANIFEST} is damaged. Restore it with `git checkout {paths.MANIFEST}`."
        ) from None


def require_release() -> None:
    if (manifest := read_manifest()) and manifest.release != __version__:
        raise ReliefbenchError(
            f"This workspace is on reliefbench {manifest.release}, and {__version__} is installed. Run "
            f"`make install` and activate .venv to get {manifest.release}. "
            f"Or move the workspace to {__version__} with `reliefbench upgrade`."
        )


def is_format_1() -> bool:
    """Such a workspace has its own copy of the library, which its stages run."""
    return paths.PIPELINE.exists() and not (paths.MANIFEST.exists() or paths.WATCHED_OWN.exists())


def before_command(arguments: Sequence[str]) -> None:
    if not arguments or arguments[0] not in _WRITERS or "--help" in arguments:
        return
    require_release()
    copy = Path("reliefbench/__init__.py")
    if is_format_1() and copy.exists() and not copy.parent.samefile(paths.LIBRARY):
        log.info("This workspace runs its own copy of reliefbench 0.1. `reliefbench upgrade` moves it on.")
        os.execv(sys.executable, [sys.executable, "-m", "reliefbench", *arguments])


def installed_source() -> str:
    """What a co-author must install to get this very code, or nothing where pip did not record it."""
    try:
        origin = json.loads(distribution("reliefbench").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        origin = {}
    if "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    if paths.FROM_WHEEL:
        return origin.get("url", "")
    url = paths.TEMPLATE.as_uri()  # a checkout, which is known by its commit while that holds all its code
    with suppress(ReliefbenchError):
        if (paths.TEMPLATE / ".git").exists() and not call(
            paths.LIBRARY, "git", "status", "--porcelain", "."
        ):
            commit = call(paths.TEMPLATE, "git", "rev-parse", "HEAD").strip()
            remote = (
                call(paths.TEMPLATE, "git", "ls-remote", "--get-url").strip() if _is_pushed(commit) else ""
            )
            return f"git+{_as_url(remote) or url}@{commit}"
    return url


def _is_pushed(commit: str) -> bool:
    return bool(call(paths.TEMPLATE, "git", "branch", "--remotes", "--contains", commit))


def _as_url(remote: str) -> str:
    """A remote as pip spells it, without a password or token. One on this machine is no better than here."""
    remote = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", remote)
    return re.sub(r"^(https?://)[^/]*@", r"\1", remote) if "://" in remote else ""
