"""A wheel of the running library, written from its files. It needs no build tool and no network."""

import base64
import hashlib
from importlib import metadata

from reliefbench import __version__
from reliefbench.store import paths
from reliefbench.workspace.bundle.archives import zipped
from reliefbench.workspace.layout import release_files

WHEEL_NAME = f"reliefbench-{__version__}-py3-none-any.whl"
DVC_CONFIG = b"[core]\n    analytics = false\n    check_update = false\n"
_SUFFIXES = (".css", ".html", ".js", ".json", ".md", ".py", ".svg", ".yaml")
_FIELDS = ("Summary", "License-Expression", "Requires-Python", "Requires-Dist", "Provides-Extra")
_INFO = f"reliefbench-{__version__}.dist-info"
_TEMPLATE = "reliefbench/_template"


def wheel(params: bytes) -> bytes:
    """The wheel's content.

    Parameters
    ----------
    params
        The params.yaml that its `init` starts from. A checkout's own is its author's, as is its DVC config.
    """
    files = {}
    for file in sorted(paths.LIBRARY.rglob("*")):
        name = f"reliefbench/{file.relative_to(paths.LIBRARY).as_posix()}"
        if file.suffix in _SUFFIXES and "/." not in name and not name.startswith(_TEMPLATE):
            files[name] = file.read_bytes()
    template = release_files() | {"params.yaml": params, ".dvc/config": DVC_CONFIG}
    del template["README.md"]
    files |= {f"{_TEMPLATE}/{name}": content for name, content in template.items()}
    files |= {f"{_INFO}/{name}": text.encode() for name, text in _description().items()}

    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    files[f"{_INFO}/RECORD"] = "\n".join([*record, f"{_INFO}/RECORD,,\n"]).encode()
    return zipped(files)


def _description() -> dict[str, str]:
    """The files of .dist-info, without the installed ones that say where the library came from."""
    installed = metadata.distribution("reliefbench")
    lines = ["Metadata-Version: 2.4", "Name: reliefbench", f"Version: {__version__}"]
    lines += [f"{field}: {value}" for field in _FIELDS for value in installed.metadata.get_all(field, [])]
    return {
        "METADATA": "\n".join(lines) + "\n",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: reliefbench\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\nreliefbench = reliefbench.cli:main\n",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
