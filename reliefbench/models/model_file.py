"""Saved models: a zip of JSON and plain arrays, which runs no code when it is opened.

`model.json` holds the format version, the model's state and its card. An object in the state is the
name of a kind with its attributes; arrays and other bulk are members of their own. Renaming an
attribute of one of those classes changes the format, and needs a step in `model_migration`.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from reliefbench import __version__
from reliefbench.errors import ReliefbenchError, require_extra
from reliefbench.models.archives import UnpackingLimit, array_bytes, read_member, write_member
from reliefbench.models.card import Card, HeldOut, card_of
from reliefbench.models.classifier import Classifier
from reliefbench.models.kinds import SAVED, import_path_of, saved_name
from reliefbench.models.model_migration import migrate_card, migrate_content, migrate_model, migrate_skops
from reliefbench.models.skops_members import dump_skops, load_skops
from reliefbench.store.files import replacing
from reliefbench.tasks import Task

FORMAT_VERSION = 4
# A user's own model may hold these, and need not ask for trust in them.
_OUR_TYPES = {kind.import_path for kind in SAVED.values()} | {import_path_of(Card), import_path_of(HeldOut)}
_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


class Unopened(Classifier):
    """A saved model as a part of one that is about to be saved. Its file goes in as it is.

    So whoever joins models need not trust their types, nor have the packages that they run on.
    """

    def __init__(self, path: Path) -> None:
        self.path = path


def save_model(model: Classifier, path: str | Path) -> None:
    """Write a fitted model to one file. The same model gives the same bytes.

    Parameters
    ----------
    model : a fitted `Model`, or any other `Classifier`.
    path : the file to write, usually ending in .zip. A file that is already there is replaced.

    Examples
    --------
    >>> model = reliefbench.Model({"kind": "lr"}, {"kind": "tfidf"})
    >>> save_model(model.fit(["need water", "need food"], ["water", "food"]), "needs.zip")
    >>> load_model("needs.zip").predict(["We have no water"]).tolist()
    ['water']
    """
    with replacing(Path(path)) as draft:
        _write(model, draft)


def load_model(path: str | Path, trust: Sequence[str] = ()) -> Classifier:
    """Open a model that this release or an earlier one saved.

    Parameters
    ----------
    path : the model's file.
    trust : the import paths of the classes from outside reliefbench and scikit-learn that it may hold.
        Opening the model imports them. Any other such class is refused by name. An example is
        `["keywords.Keywords"]`.

    Returns
    -------
    The fitted model. `save_model` has an example.
    """
    with _opened(Path(path), trust) as reader:
        return reader.model()


def read_card(path: str | Path, trust: Sequence[str] = ()) -> tuple[Card, Task, list[str]]:
    """A saved model's card, task and notes. Its parts are opened only if it is of a user's own class."""
    with _opened(Path(path), trust) as reader:
        state = reader.content["model"].get("state")
        if state:
            return reader.card(), reader.load(state["task_"]), state["notes_"]
        model = reader.model()
        return card_of(model), model.task_, model.notes_


def checksum(model: Classifier) -> str:
    """The SHA-256 of the file that `save_model` would write."""
    buffer = io.BytesIO()
    _write(model, buffer)
    return hashlib.sha256(buffer.getbuffer()).hexdigest()


def _write(model: Classifier, file: Path | IO[bytes]) -> None:
    card = asdict(card_of(model)) | {"release": __version__}
    with zipfile.ZipFile(file, "w") as archive:
        content = {"format": FORMAT_VERSION, "model": _dump(model, archive), "card": _dump(card, archive)}
        write_member(archive, "model.json", json.dumps(content))


def _dump(value: Any, archive: zipfile.ZipFile) -> Any:
    """A value as JSON. Its bulk goes into members of the archive, which the JSON names."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_dump(item, archive) for item in value]
    if isinstance(value, dict):
        return {"dict": [[key, _dump(item, archive)] for key, item in value.items()]}
    if sparse.issparse(value):
        return {"csr": _dump([value.data, value.indices, value.indptr, value.shape], archive)}
    if isinstance(value, np.ndarray):
        return {"array": _add_member(archive, ".npy", array_bytes(value))}
    if isinstance(value, bytes):
        return {"bytes": _add_member(archive, ".safetensors", value)}
    if isinstance(value, Unopened):
        return {"saved": _add_member(archive, ".zip", value.path.read_bytes())}
    kind = saved_name(value)
    if kind is None:
        return {"skops": _add_member(archive, ".skops", dump_skops(value))}
    # Private attributes are caches. A file has one card, which is not that of a part.
    names = [name for name in sorted(vars(value)) if not name.startswith("_") and name != "card_"]
    return {"type": kind, "state": {name: _dump(vars(value)[name], archive) for name in names}}


def _add_member(archive: zipfile.ZipFile, suffix: str, content: bytes) -> str:
    name = f"{len(archive.filelist)}{suffix}"
    write_member(archive, name, content)
    return name


@contextmanager
def _opened(path: Path, trust: Sequence[str]) -> Iterator["_Reader"]:
    """A reader of the file. Whatever goes wrong inside becomes an error that names the file."""
    if not path.is_file():
        raise ReliefbenchError(
            f"{path}: there is no such model. Check the path. In a workspace, `dvc repro` builds the models."
        )
    try:
        with zipfile.ZipFile(path) as archive:
            yield _Reader(archive, trust, UnpackingLimit(path.stat().st_size))
    except ReliefbenchError as error:
        raise ReliefbenchError(f"{path}: {error}") from None
    except PermissionError:
        raise ReliefbenchError(f"{path}: you have no permission to read this file.") from None
    except MemoryError:
        raise ReliefbenchError(
            f"{path}: the model does not fit in memory. Close other programs, or use a larger computer."
        ) from None
    except _SIGNS_OF_DAMAGE as error:
        raise ReliefbenchError(
            f"{path}: the file is damaged, or is not a reliefbench model ({error}). "
            "Ask whoever made it for another copy. If your own workspace built it, run `dvc repro` there."
        ) from None


class _Reader:
    """Undoes `_write` for one open archive."""

    def __init__(self, archive: zipfile.ZipFile, trust: Sequence[str], limit: UnpackingLimit) -> None:
        limit.check(archive)
        self._archive = archive
        self._trust = trust
        self._limit = limit
        content = json.loads(read_member(archive, "model.json"))
        if content["format"] > FORMAT_VERSION:
            raise ReliefbenchError(
                f"it has format version {content['format']}, and this release reads up to "
                f"{FORMAT_VERSION}. Install a newer reliefbench."
            )
        self._is_old = content["format"] < FORMAT_VERSION
        self.content = migrate_content(content) if self._is_old else content

    def model(self) -> Classifier:
        model = self.load(self.content["model"])
        if not isinstance(model, Classifier):
            raise TypeError("it holds no classifier")
        if self._is_old:
            migrate_model(model)
        model.card_ = self.card()
        return model

    def card(self) -> Card:
        fields = self.load(self.content["card"])
        if self._is_old:
            migrate_card(fields, self.content)
        fields["held_out"] = [HeldOut(**held_out) for held_out in fields.get("held_out", [])]
        return Card(**fields)

    def load(self, value: Any) -> Any:
        match value:
            case str():
                return value
            case list():
                return [self.load(item) for item in value]
            case {"dict": pairs}:
                return {key: self.load(item) for key, item in pairs}
            case {"csr": parts}:
                data, indices, indptr, shape = self.load(parts)
                matrix = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
                matrix.check_format()
                return matrix
            case {"array": name}:
                return np.load(io.BytesIO(read_member(self._archive, name)), allow_pickle=False)
            case {"bytes": name}:
                return read_member(self._archive, name)
            case {"saved": name}:
                with zipfile.ZipFile(io.BytesIO(read_member(self._archive, name))) as inner:
                    return _Reader(inner, self._trust, self._limit).model()
            case {"skops": name}:
                return self._load_skops(read_member(self._archive, name))
            case {"type": kind, "state": dict(state)}:
                return self._load_object(kind, state)
        return value

    def _load_skops(self, content: bytes) -> object:
        with zipfile.ZipFile(io.BytesIO(content)) as inner:
            self._limit.check(inner)
        if self._is_old:
            content = migrate_skops(content)
        return load_skops(content, {*self._trust, *_OUR_TYPES})

    def _load_object(self, kind: str, state: dict[str, Any]) -> object:
        if SAVED[kind].path.startswith(".neural"):
            require_extra("deep", "this model")
        instance = object.__new__(SAVED[kind].load())
        vars(instance).update({name: self.load(item) for name, item in state.items()})
        return instance
