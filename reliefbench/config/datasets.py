"""The entries under `downloads`, `datasets` and `transfers`."""

from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import StringConstraints, model_validator

from reliefbench.config.columns import Columns
from reliefbench.config.settings import Name, Settings

# A file may lie in subfolders. No step of its path starts with a dot, so it cannot leave its download.
_STEP = r"[^./\\][^/\\]*"
FileName = Annotated[str, StringConstraints(pattern=rf"^{_STEP}(/{_STEP})*$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Download(Settings):
    files: dict[FileName, Sha256 | None]
    urls: list[str] = []
    folder_before: Annotated[str, StringConstraints(min_length=1)] | None = None
    unpack: Literal["medic"] | None = None
    gigabytes: float = 0
    local: str | None = None

    @model_validator(mode="after")
    def _is_checkable(self) -> Self:
        if self.unpack and len(self.files) != 1:
            raise ValueError("a download that is unpacked has exactly one file")
        if not self.unpack and (self.local or None in self.files.values()):
            raise ValueError("only an archive that is unpacked may have `local` or go without a SHA-256")
        return self

    def urls_of(self, file: str) -> list[str]:
        """The folders that hold a file. With `folder_before` each file has its own, named as it begins."""
        if not self.folder_before:
            return self.urls
        folder = quote(file.partition(self.folder_before)[0])
        return [f"{url.rstrip('/')}/{folder}" for url in self.urls]


class Expected(Settings):
    """What an archive with no published checksum must hold."""

    sizes: dict[str, int] = {}
    classes: dict[str, dict[str, dict[str, int]]] = {}


class Dataset(Settings):
    reader: Literal[
        "mdrm",
        "mdrm-sent",
        "mdrm-translated",
        "mdrm-2021",
        "mdrm-udacity",
        "tweets",
        "floods",
        "openi",
        "crisislex",
        "humaid",
        "idrisi",
        "medic",
        "table",
    ]
    path: str
    prepared: bool = False  # `path` is the table that the reader made, as in a bundle
    columns: Columns | None = None
    expect: Expected | None = None
    unreadable_images: Literal["stop", "skip"] = "stop"
    synthetic: bool = False
    about: str = ""
    licence: str = ""
    citation: str = ""

    @model_validator(mode="after")
    def _table_has_columns(self) -> Self:
        if (self.reader == "table") != (self.columns is not None):
            raise ValueError("the reader `table`, and no other, needs `columns`")
        return self

    @property
    def input(self) -> str:
        has_images = self.reader == "medic" or (self.columns and self.columns.image)
        return "image" if has_images else "text"


class Transfer(Settings):
    train: Name
    test: Name
