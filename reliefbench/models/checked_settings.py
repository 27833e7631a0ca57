"""Refusing an estimator's wrong settings by name, before any time goes into a fit."""

import warnings
from functools import cache
from typing import Annotated, Any, Literal, get_type_hints

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError
from sklearn.base import clone

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Gamma = Positive | Literal["scale", "auto"]


class CheckedSettings:
    """An estimator whose constructor's annotations say which values each setting may have."""

    def check_settings(self) -> None:
        """Raise a `ValueError` that names the first wrong setting, as scikit-learn's estimators do."""
        for name, allowed in _allowed_values(type(self).__init__).items():
            value = getattr(self, name)
            try:
                allowed.validate_python(value.item() if isinstance(value, np.generic) else value, strict=True)
            except ValidationError as error:
                expected = " or ".join(
                    fault["msg"].removeprefix("Input should be ") for fault in error.errors()
                )
                raise ValueError(f"The '{name}' parameter must be {expected}. Found {value!r}.") from None


@cache
def _allowed_values(constructor: Any) -> dict[str, TypeAdapter[Any]]:
    hints = get_type_hints(constructor, include_extras=True)
    return {name: TypeAdapter(hint) for name, hint in hints.items() if name != "return"}


def check_settings(estimator: Any) -> None:
    """Check one of our estimators or of scikit-learn's. Any other checks itself when it is fitted."""
    if isinstance(estimator, CheckedSettings):
        estimator.check_settings()
    elif hasattr(estimator, "fit") and estimator.fit.__module__.startswith("sklearn."):
        # Its only public check is `fit`, which looks at the settings before it looks at the data.
        try:
            with warnings.catch_warnings(action="ignore"):
                clone(estimator).fit(None, None)
        except Exception as error:
            if any(f"The '{name}' parameter" in str(error) for name in estimator.get_params(deep=False)):
                raise
