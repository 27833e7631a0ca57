"""How to read a user's table."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, model_validator

from reliefbench.config.settings import Settings

# A column that is kept for slices has this before its name in the prepared table, so that it takes no role.
SLICE_PREFIX = "slice:"
# DVC takes `${` in any string of params.yaml for a variable, and `dvc exp run -S` undoes DVC's own escape.
Verbatim = Annotated[
    str,
    AfterValidator(lambda text: text.replace("$\\{", "${")),
    PlainSerializer(lambda text: text.replace("${", "$\\{")),
]


class Columns(Settings):
    """Which columns of a table hold what, and how to read them. Most keys are options of `add`."""

    text: Verbatim | Annotated[list[Verbatim], Field(min_length=1)] | None = None
    image: Verbatim | None = None
    labels: list[Verbatim] | None = None
    form: Literal["yes-no", "classes", "lists"] = "yes-no"
    separator: Annotated[str, Field(min_length=1)] = ";"
    positive: Verbatim | None = None
    id: Verbatim | None = None
    ids: Literal["rows", "hash"] = "hash"
    split: Verbatim | None = None
    split_by_file: bool = False
    group: Verbatim | None = None
    group_by_file: bool = False
    date: Verbatim | None = None
    slices: list[Verbatim] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    time_zones: str | None = None
    empty_labels: Literal["stop", "skip", "none"] = "stop"
    rare_classes: Literal["stop", "skip"] = "stop"
    keep_classes: list[Verbatim] | None = None
    class_names: bool = False
    repeats: Literal["majority", "keep"] | None = None
    rejected_rows: Literal["skip", "keep"] | None = None
    encoding: str = "utf-8"
    sheet: Verbatim | None = None
    subfolders: bool = True
    class_folders: bool = False

    @property
    def input_columns(self) -> list[str]:
        """The columns of messages, of which the first that is filled counts, or else that of images."""
        if isinstance(self.text, list):
            return self.text
        return [self.text or self.image or ""]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.text is None) == (self.image is None):
            raise ValueError("name either a text column or an image column")
        for role in ("split", "group"):
            if getattr(self, role) and getattr(self, f"{role}_by_file"):
                raise ValueError(f"the {role} comes from a column or from the file's name, not from both")
        if self.positive is not None and self.form == "lists":
            raise ValueError("`positive` is for a column of two classes, not for lists")
        has_other_columns = any([self.text, self.id, self.split, self.group, self.date, self.slices])
        reads_file_names = self.group_by_file or self.split_by_file
        if self.class_folders and (has_other_columns or reads_file_names or len(self.labels or ()) != 1):
            raise ValueError("folders of classes give images and one label, and have no other column")
        return self
