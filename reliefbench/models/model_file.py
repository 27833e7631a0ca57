"""Saved models: a zip of JSON and plain arrays, which runs no code when it is opened.

`model.json` holds the format version, the model's state and its card. An object in the state is the
name of a kind with its attributes; arrays and other bulk are members of their own. Renaming an
attribute of one of those classes changes the format, and needs a new version and a migration.
Format 2 added the card, and kinds and settings that a reader of format 1 would pass over.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError, require_extra
from reliefbench.models.card import Card, HeldOut, card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.kinds import SAVED
from reliefbench.moved import MOVED
from reliefbench.store.files import replacing
from reliefbench.tasks import Task

FORMAT_VERSION = 2
_TAGS = {kind.import_path: name for name, kind in SAVED.items()}
# A user's own model holds some of these, and a file of release 0.1 names them by their paths of then.
_OUR_TYPES = {*_TAGS, *(f"{part.__module__}.{part.__name__}" for part in (Card, HeldOut))} | {
    f"{old}.{kind.path.rpartition('.')[2]}"
    for old, homes in MOVED.items()
    for kind in SAVED.values()
    if kind.module in homes
}
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, RuntimeError, TypeError, ValueError


class Unopened(Classifier):
    """A saved model as a part of one that is about to be saved. Its file goes in as it is.

    So whoever joins models need not trust their types, nor have the packages that they run on.
    """

    def __init__(self, path: Path) -> None:
        self.path = path


def save_model(model: Classifier, path: str | Path) -> None:
    """Write a fitted model. The same model gives the same bytes."""
    with replacing(Path(path)) as draft:
        _write(model, draft)


def checksum(model: Classifier) -> str:
    """The SHA-256 of the file that `save_model` would write."""
    _write(model, buffer := io.BytesIO())
    return hashlib.sha256(buffer.getbuffer()).hexdigest()


def load_model(path: str | Path, trust: Sequence[str] = ()) -> Classifier:
    """Open a saved model. `trust` names types from outside scikit-learn that it may contain."""
    with _naming(path):
        return _read(Path(path), trust)


def read_card(path: str | Path, trust: Sequence[str] = ()) -> tuple[Card, Task, list[str]]:
    """A saved model's card, task and notes, without opening its parts where they can be had so."""
    with _naming(path), zipfile.ZipFile(path) as archive:
        content = _content(archive)
        if state := content["model"].get("state"):
            return _card(content, archive), _load(state["task_"], archive, ()), state["notes_"]
        model = _read(Path(path), trust)
        return card_of(model), model.task_, model.notes_


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    if not Path(path).is_file():
        raise ReliefbenchError(f"{path}: there is no such model. Build it with `dvc repro`, or `dvc pull`.")
    try:
        yield
    except ReliefbenchError as error:
        raise ReliefbenchError(f"{path}: {error}") from None
    except _DAMAGE as error:
        raise ReliefbenchError(
            f"{path}: the file is damaged, or is not a reliefbench model ({error}). "
            "Restore it with `dvc checkout --force`, or train it again."
        ) from None


def _write(model: Classifier, file: Path | IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        card = asdict(card_of(model)) | {"release": __version__}
        content = {"model": _dump(model, archive), "card": _dump(card, archive)}
        _store(archive, "model.json", json.dumps({"format": FORMAT_VERSION} | content))


def _read(file: Path | IO[bytes], trust: Sequence[str]) -> Classifier:
    with zipfile.ZipFile(file) as archive:
        content = _content(archive)
        model = _load(content["model"], archive, trust)
        if not isinstance(model, Classifier):
            raise TypeError("it holds no classifier")
        model.card_ = _card(content, archive)
    return model


def _content(archive: zipfile.ZipFile) -> dict[str, Any]:
    content = json.loads(archive.read("model.json"))
    if content["format"] > FORMAT_VERSION:
        raise ReliefbenchError(
            f"it has format version {content['format']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade reliefbench."
        )
    return content


def _card(content: dict[str, Any], archive: zipfile.ZipFile) -> Card:
    fields = _load(content.get("card", {}), archive, ())
    return Card(**fields | {"held_out": [HeldOut(**one) for one in fields.get("held_out", ())]})


def _store(archive: zipfile.ZipFile, name: str, content: bytes | str) -> str:
    method = zipfile.ZIP_STORED if name.endswith((".safetensors", ".zip")) else zipfile.ZIP_DEFLATED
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
    if isinstance(value, Unopened):
        return {"saved": _store(archive, f"{number}.zip", value.path.read_bytes())}
    if tag := _TAGS.get(f"{type(value).__module__}.{type(value).__name__}"):
        state = {name: item for name, item in sorted(vars(value).items()) if not name.startswith("_")}
        state.pop("card_", None)  # a file has one card, which is not that of a part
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
        case {"saved": name}:
            return _read(io.BytesIO(archive.read(name)), trust)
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
    if refused := [
        name for name in unknown if name not in {*trust, *_OUR_TYPES} and not _is_sklearn_class(name)
    ]:
        options = " ".join(f"--trust {name}" for name in refused)
        raise ReliefbenchError(f"it holds types from outside scikit-learn. If you trust them, add {options}")
    return skops.io.loads(content, trusted=unknown)


def _is_sklearn_class(name: str) -> bool:
    module, _, attribute = name.rpartition(".")
    if not module.startswith("sklearn.") or ".tests" in module:
        return False
    found = getattr(import_module(module), attribute, None)
    return isinstance(found, type) and found.__module__ == module
