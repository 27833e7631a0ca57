"""Where everything lies, relative to a workspace's root. dvc.yaml names the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")
PINS = Path("requirements.txt")
EXTRA_PINS = Path("requirements-extras.txt")
INPUTS = Path("inputs")
METRICS = Path("metrics")
REPORTS = Path("reports")
REPORT = REPORTS / "index.html"
TABLES = REPORTS / "tables"
SUMMARIES = Path("data/summaries")
SCRATCH = Path("data/scratch")
CHECKED = Path("data/check/passed")
OWNED = Path("data/check/owned.json")
# Left by a download that found no source, so that `make` can tell this failure from others.
UNREACHABLE = SCRATCH / "unreachable"


def raw(dataset: str) -> Path:
    return Path("data/raw", dataset)


def images(dataset: str) -> Path:
    return Path("data/images", dataset)


def prepared(dataset: str) -> Path:
    return Path("data/prepared", f"{dataset}.parquet")


def features(name: str) -> Path:
    return Path("data/features", f"{name}.parquet")


def examples(study: str) -> Path:
    return Path("data/studies", study, "examples.parquet")


def splits(study: str) -> Path:
    return Path("data/studies", study, "splits.parquet")


def audit(study: str) -> Path:
    return Path("data/audits", f"{study}.parquet")


def predictions(study: str, model: str) -> Path:
    return Path("data/predictions", study, f"{model}.parquet")


def scores(study: str, model: str) -> Path:
    return Path("data/scores", study, f"{model}.parquet")


def model(study: str, model: str) -> Path:
    return Path("models", study, f"{model}.zip")


def metrics(study: str, model: str) -> Path:
    return METRICS / study / f"{model}.json"


def summary(study: str) -> Path:
    return SUMMARIES / f"{study}.json"


def plots(study: str) -> Path:
    return REPORTS / "plots" / study


def loss(study: str, model: str) -> Path:
    return REPORTS / "loss" / study / f"{model}.json"


def curve(name: str) -> Path:
    return SUMMARIES / "curves" / f"{name}.json"
