"""How to read a user's table."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reliefbench.config.settings import Settings


class Columns(Settings):
    text: str | None = None
    image: str | None = None
    labels: list[str] | None = None
    form: Literal["yes-no", "classes", "lists"] = "yes-no"
    separator: Annotated[str, Field(min_length=1)] = ";"
    id: str | None = None
    split: str | None = None
    group: str | None = None
    date: str | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    empty_labels: Literal["stop", "skip", "none"] = "stop"
    rare_classes: Literal["stop", "skip"] = "stop"
    encoding: str = "utf-8"
    sheet: str | None = None

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.text is None) == (self.image is None):
            raise ValueError("name either a text column or an image column")
        return self
