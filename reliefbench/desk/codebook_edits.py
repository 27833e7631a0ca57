"""What a person can do to the codebook."""

from pydantic import BaseModel, ConfigDict, Field

from reliefbench.desk.codebooks import Codebook, Label
from reliefbench.desk.edits import Conflict, Submission
from reliefbench.desk.history import History
from reliefbench.models.codebooks.stems import split_words


class _EditedLabel(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)
    key: str = ""
    name: str = Field(max_length=200)
    description: str = Field("", max_length=1_000)
    words: str = Field("", max_length=100_000)
    priority: float = Field(0, ge=-1_000, le=1_000)


class CodebookEdit(Submission):
    """The whole codebook, as a person wants it. A new label has no key."""

    labels: list[_EditedLabel]


def checked_codebook(edit: CodebookEdit, history: History) -> Codebook:
    """The codebook that an edit asks for, if it may be made."""
    if history.codebook_change.id > edit.seen:
        raise Conflict([history.codebook_change])
    labels = [
        Label(label.key, label.name, "", label.description, tuple(split_words(label.words)), label.priority)
        for label in edit.labels
    ]
    return history.codebook.edited(labels, history.every_label)
