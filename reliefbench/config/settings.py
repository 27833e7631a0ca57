"""What all the entries of params.yaml share, and `runtime`."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

# Names become file names, stage names and DVC parameter paths.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]


Seed = Annotated[int, Field(ge=0, lt=2**32)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Runtime(Settings):
    jobs: int = -1
    mirrors: list[str] = ["../shared/datasets"]
    cluster: str | None = None

    @model_validator(mode="after")
    def _has_a_core(self) -> Self:
        if self.jobs == 0:
            raise ValueError("jobs is a number of cores, or -1 for all of them")
        return self
