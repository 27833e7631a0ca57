"""params.yaml as types. docs/researchers/params.md explains each key."""

from pathlib import Path

PARAMS = Path("params.yaml")
