"""The parts of a saved model that are not of our own kinds, such as a random forest or a user's class.

skops stores them without code. It is imported on first use, since that takes a second and few models need it.
"""

import io
import json
import zipfile
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.archives import array_bytes, write_member

_SCHEMA = "schema.json"


def dump_skops(part: object) -> bytes:
    """A skops archive, with counters in place of its memory addresses and random file names."""
    import skops.io

    source = zipfile.ZipFile(io.BytesIO(skops.io.dumps(part)))
    new_ids: dict[int, int] = {}
    new_names: dict[str, str] = {}

    def renumber(node: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in node and "__id__" in node:
            node["__id__"] = new_ids.setdefault(node["__id__"], len(new_ids) + 1)
        if "__loader__" in node and "file" in node:
            suffix = Path(node["file"]).suffix
            node["file"] = new_names.setdefault(node["file"], f"{len(new_names)}{suffix}")
        return node

    schema = json.dumps(json.loads(source.read(_SCHEMA), object_hook=renumber))
    if '"vocabulary_"' in schema:
        log.warning(
            "warning: %s saves its vocabulary in plain text, so the model's file holds words of the "
            "training texts. The features tfidf and counts save digests instead.",
            type(part).__name__,
        )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        write_member(archive, _SCHEMA, schema)
        for old_name, new_name in new_names.items():
            write_member(archive, new_name, _with_zeroed_padding(old_name, source.read(old_name)))
    return buffer.getvalue()


def _with_zeroed_padding(name: str, content: bytes) -> bytes:
    """A record array, such as a tree's nodes, holds leftovers of memory between its fields."""
    if not name.endswith(".npy"):
        return content
    array = np.load(io.BytesIO(content))
    if not array.dtype.names:
        return content
    clean = np.zeros(array.shape, array.dtype)
    for field in array.dtype.names:
        clean[field] = array[field]
    return array_bytes(clean)


def load_skops(content: bytes, trust: Collection[str]) -> object:
    """Open a skops archive whose types are all scikit-learn's classes or among `trust`."""
    import skops.io

    types = skops.io.get_untrusted_types(data=content)
    refused = [name for name in types if name not in trust and not _is_sklearn_class(name)]
    if refused:
        options = " ".join(f"--trust {name}" for name in refused)
        raise ReliefbenchError(
            f"opening it would run Python classes from outside reliefbench and scikit-learn. "
            f"If you trust them, add {options}"
        )
    try:
        return skops.io.loads(content, trusted=types)
    except ImportError as error:
        raise ReliefbenchError(
            f"it needs Python code that cannot be imported ({error}). Run the command in the workspace "
            "that holds the model's class. If the class was written for an earlier release, change its "
            "imports as the changelog says."
        ) from None


def _is_sklearn_class(path: str) -> bool:
    module, _, name = path.rpartition(".")
    if not module.startswith("sklearn.") or ".tests" in module:
        return False
    found = getattr(import_module(module), name, None)
    return isinstance(found, type) and found.__module__ == module
