"""The versions of the packages that do a stage's arithmetic."""

import re
from functools import cache
from importlib import metadata
from typing import Any

from reliefbench.errors import ReliefbenchError
from reliefbench.store import paths
from reliefbench.store.files import read_json, remove

# The packages whose version can change a result, by the name under which they are imported.
ARITHMETIC = {
    "PIL": ["pillow"],
    "numba": ["numba"],
    "numpy": ["numpy"],
    "onnx": ["onnx"],
    "onnxruntime": ["onnxruntime"],
    "openpyxl": ["openpyxl"],
    "pandas": ["numpy", "pandas"],
    "pyarrow": ["pyarrow"],
    "python_calamine": ["python-calamine"],
    "scipy": ["scipy"],
    "sklearn": ["scikit-learn", "scipy"],
    "tokenizers": ["tokenizers"],
    "torch": ["torch"],
    "transformers": ["transformers"],
}


@cache
def version_of(package: str) -> str:
    """The installed version, or else the pinned one, so that pulled networks stay current without torch."""
    try:
        return metadata.version(package).partition("+")[0]  # torch names its build after the plus
    except metadata.PackageNotFoundError:
        pins = paths.EXTRA_PINS.read_text("utf-8")
    pin = re.search(rf"^{re.escape(package)}==(\S+)", pins, re.MULTILINE)
    return pin[1] if pin else ""


def read_stamp(stage: str, entry: str = "") -> dict[str, Any]:
    """The stamp that `check` wrote. It is empty for a stage of the user's own."""
    file = paths.stamp(stage, entry)
    return read_json(file) if file.is_file() else {}


def require_stamped_versions(stage: str, entry: str = "") -> None:
    """Stop a stage whose stamp names other versions. DVC cannot see a package change under the same pins."""
    for package, stamped_version in read_stamp(stage, entry).get("packages", {}).items():
        if version_of(package) != stamped_version:
            remove(paths.stamp(stage, entry))  # so that the next `dvc repro` runs `check`
            raise ReliefbenchError(
                f"{package} {version_of(package)} is installed, and the results so far come from "
                f"{stamped_version}. Run `dvc repro` again to rebuild what it affects. To keep the results, "
                f"first run `pip install {package}=={stamped_version}`."
            )
