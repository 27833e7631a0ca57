"""Saved models: a zip of JSON and plain arrays, which runs no code when it is opened.

`model.json` holds the format version and the model's state. An object in it is the name of a
kind with its attributes; arrays and other bulk are members of their own. Renaming an
attribute of one of those classes changes the format, and needs a new version and a migration.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from reliefbench.errors import ReliefbenchError, require_extra
from reliefbench.models.classifier import Classifier
from reliefbench.models.kinds import SAVED
from reliefbench.store.files import replacing

FORMAT_VERSION = 1
_TAGS = {kind.import_path: name for name, kind in SAVED.items()}


def save_model(model: Classifier, path: str | Path) -> None:
    """Write a fitted model. The same model gives the same bytes."""
    with replacing(Path(path)) as draft, zipfile.ZipFile(draft, "w") as archive:
        _store(archive, "model.json", json.dumps({"format": FORMAT_VERSION, "model": _dump(model, archive)}))


def load_model(path: str | Path, trust: Sequence[str] = ()) -> Classifier:
    """Open a saved model. `trust` names types from outside scikit-learn that it may contain."""
    if not Path(path).is_file():
        raise ReliefbenchError(f"{path}: there is no such model. Build it with `dvc repro`, or `dvc pull`.")
    try:
        with zipfile.ZipFile(path) as archive:
            content = json.loads(archive.read("model.json"))
            if content["format"] > FORMAT_VERSION:
                raise ReliefbenchError(
                    f"it has format version {content['format']}, and this release reads up to "
                    f"{FORMAT_VERSION}. Upgrade reliefbench."
                )
            model = _load(content["model"], archive, trust)
        if not isinstance(model, Classifier):
            raise TypeError("it holds no classifier")
    except ReliefbenchError as error:
        raise ReliefbenchError(f"{path}: {error}") from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise ReliefbenchError(
            f"{path}: the file is damaged, or is not a reliefbench model ({error}). "
            "Restore it with `dvc checkout --force`, or train it again."
        ) from None
    return model


def _store(archive: zipfile.ZipFile, name: str, content: bytes | str) -> str:
    method = zipfile.ZIP_STORED if name.endswith(".safetensors") else zipfile.ZIP_DEFLATED
    archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)  # ZipInfo's date is fixed
    return name


def _dump(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [item if type(item) is str else _dump(item, archive) for item in value]
    if isinstance(value, dict):
        return {"dict": [[key, _dump(item, archive)] for key, item in value.items()]}
    if sparse.issparse(value):
        return {"csr": _dump([value.data, value.indices, value.indptr, value.shape], archive)}
    number = len(archive.filelist)
    if isinstance(value, np.ndarray):
        np.save(buffer := io.BytesIO(), value, allow_pickle=False)
        return {"array": _store(archive, f"{number}.npy", buffer.getvalue())}
    if isinstance(value, bytes):
        return {"bytes": _store(archive, f"{number}.safetensors", value)}
    if tag := _TAGS.get(f"{type(value).__module__}.{type(value).__name__}"):
        state = {name: item for name, item in sorted(vars(value).items()) if not name.startswith("_")}
        return {"type": tag, "state": {name: _dump(item, archive) for name, item in state.items()}}
    return {"skops": _store(archive, f"{number}.skops", _steady_skops(value))}


def _load(value: Any, archive: zipfile.ZipFile, trust: Sequence[str]) -> Any:
    match value:
        case list():
            return [item if type(item) is str else _load(item, archive, trust) for item in value]
        case {"dict": pairs}:
            return {key: _load(item, archive, trust) for key, item in pairs}
        case {"csr": parts}:
            *arrays, shape = _load(parts, archive, trust)
            matrix = sparse.csr_array(tuple(arrays), shape=tuple(shape))
            matrix.check_format()
            return matrix
        case {"array": name}:
            return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        case {"bytes": name}:
            return archive.read(name)
        case {"skops": name}:
            return _open_skops(archive.read(name), trust)
        case {"type": tag, "state": dict(state)}:
            if SAVED[tag].path.startswith(".neural"):
                require_extra("deep", "this model")
            made = object.__new__(SAVED[tag].load())
            vars(made).update({key: _load(item, archive, trust) for key, item in state.items()})
            return made
    return value


def _steady_skops(estimator: Any) -> bytes:
    """A skops archive with its memory addresses and random file names replaced by counters."""
    import skops.io

    source = zipfile.ZipFile(io.BytesIO(skops.io.dumps(estimator)))
    ids: dict[int, int] = {}
    files: dict[str, str] = {}

    def renumber(node: dict[str, Any]) -> dict[str, Any]:
        if "__loader__" in node and "__id__" in node:
            node["__id__"] = ids.setdefault(node["__id__"], len(ids) + 1)
        if "__loader__" in node and "file" in node:
            node["file"] = files.setdefault(node["file"], f"{len(files)}{Path(node['file']).suffix}")
        return node

    schema = json.loads(source.read("schema.json"), object_hook=renumber)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as steady:
        _store(steady, "schema.json", json.dumps(schema))
        for old, new in files.items():
            _store(steady, new, _steady_member(old, source.read(old)))
    return buffer.getvalue()


def _steady_member(name: str, content: bytes) -> bytes:
    """Zero the padding between the fields of a record array, such as a tree's nodes."""
    if not name.endswith(".npy") or not (array := np.load(io.BytesIO(content))).dtype.names:
        return content
    clean = np.zeros(array.shape, array.dtype)
    for field in array.dtype.names:
        clean[field] = array[field]
    np.save(buffer := io.BytesIO(), clean)
    return buffer.getvalue()


def _open_skops(content: bytes, trust: Sequence[str]) -> Any:
    import skops.io

    unknown = skops.io.get_untrusted_types(data=content)
    if refused := [name for name in unknown if name not in trust and not _is_sklearn_class(name)]:
        options = " ".join(f"--trust {name}" for name in refused)
        raise ReliefbenchError(f"it holds types from outside scikit-learn. If you trust them, add {options}")
    return skops.io.loads(content, trusted=unknown)


def _is_sklearn_class(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    if not module.startswith("sklearn.") or ".tests" in module:
        return False
    found = getattr(import_module(module), attribute, None)
    return isinstance(found, type) and found.__module__ == module
