"""Where everything lies, relative to a workspace's root. dvc.yaml names the same paths."""

from pathlib import Path

from reliefbench import config

LIBRARY = Path(__file__).parents[1]
# A wheel carries the pipeline inside the library. In a checkout it lies beside it.
FROM_WHEEL = (LIBRARY / "_template").is_dir()
TEMPLATE = LIBRARY / "_template" if FROM_WHEEL else LIBRARY.parent
PRESETS = LIBRARY / "workspace/preset_files"

PARAMS = config.PARAMS
PIPELINE = Path("dvc.yaml")
LOCK = Path("dvc.lock")
MANIFEST = Path("reliefbench.json")
PINS = Path("requirements.txt")
EXTRA_PINS = Path("requirements-extras.txt")
INPUTS = Path("inputs")
METRICS = Path("metrics")
REPORTS = Path("reports")
REPORT = REPORTS / "index.html"
TABLES = REPORTS / "tables"
FIGURES = REPORTS / "figures"
QUOTATIONS = REPORTS / "quotations"
PLOTS = ("labels", "precision_recall", "confusion", "held_out")
SUMMARIES = Path("data/summaries")
SCRATCH = Path("data/scratch")
PLOT_CACHE = SCRATCH / "plots"
STAMPS = Path("data/stamps")
# The outputs that params.yaml asked for when `check` last ran. They outlast a change of branch.
OWNED = Path("data/owned.json")
# Links through which DVC sees the library, a user's own modules, and the files that models' settings name.
WATCHED = Path(".watched")
WATCHED_LIBRARY = WATCHED / "library"
WATCHED_OWN = WATCHED / "own"
WATCHED_FILES = WATCHED / "files"
OUTPUT_FOLDERS = ("data", "metrics", "models", "reports")
# Left by a download that found no source, so that `make` can tell this failure from others.
UNREACHABLE = SCRATCH / "unreachable"


def stamp(stage: str, entry: str = "") -> Path:
    """The stamp of one entry's stage, or of a stage that loops over nothing."""
    return STAMPS / stage / entry


def watched_images(dataset: str) -> Path:
    """The link through which DVC sees the images that a dataset's table names."""
    return WATCHED / "images" / dataset


def raw(dataset: str) -> Path:
    """The folder of a download's files."""
    return Path("data/raw", dataset)


def images(dataset: str) -> Path:
    """The folder of a download's unpacked images, which DVC does not keep."""
    return Path("data/images", dataset)


def prepared(dataset: str) -> Path:
    """A dataset as one table."""
    return Path("data/prepared", f"{dataset}.parquet")


def features(name: str) -> Path:
    """The frozen vectors of an entry under `features`."""
    return Path("data/features", f"{name}.parquet")


def examples(study: str) -> Path:
    """A study's inputs and targets."""
    return Path("data/studies", study, "examples.parquet")


def splits(study: str) -> Path:
    """Which of a study's examples are in the training, validation and test set of each partition."""
    return Path("data/studies", study, "splits.parquet")


def slices(study: str) -> Path:
    """The slices of a study's examples. They lie apart from the study's folder, on which training depends."""
    return Path("data/slices", f"{study}.parquet")


def study_tables(study: str) -> list[Path]:
    """The tables that say what a study's runs are scored on."""
    return [examples(study), splits(study), slices(study)]


def audit(study: str) -> Path:
    """The near-duplicates that a study's scored examples have in training."""
    return Path("data/audits", f"{study}.parquet")


def predictions(study: str, model: str) -> Path:
    """The labels that a run predicts."""
    return Path("data/predictions", study, f"{model}.parquet")


def scores(study: str, model: str) -> Path:
    """The probabilities, or other scores, behind a run's predictions."""
    return Path("data/scores", study, f"{model}.parquet")


def model(study: str, model: str) -> Path:
    """A run's saved model."""
    return Path("models", study, f"{model}.zip")


def metrics(study: str, model: str) -> Path:
    """A run's metric file, which is in Git."""
    return METRICS / study / f"{model}.json"


def details(study: str) -> Path:
    """The scores of a study that its metric files leave out. It is in Git, and is no DVC metric."""
    return METRICS / f"{study}.details.json"


def summary(study: str) -> Path:
    """All that the report shows of a study."""
    return SUMMARIES / f"{study}.json"


def plots(study: str) -> Path:
    """The folder of a study's files for `dvc plots`."""
    return REPORTS / "plots" / study


def loss(study: str, model: str) -> Path:
    """A network's training loss, for `dvc plots`."""
    return REPORTS / "loss" / study / f"{model}.json"


def curve(name: str) -> Path:
    """The points of a learning curve."""
    return SUMMARIES / "curves" / f"{name}.json"


def replay(name: str) -> Path:
    """The results of a replay of triage."""
    return SUMMARIES / "replays" / f"{name}.json"


def codebook_weights(name: str) -> Path:
    """The rebuilt weights of the built-in codebook."""
    return Path("models", f"{name}.npz")


def codebook_evidence(name: str) -> Path:
    """The scores of the shipped weights."""
    return REPORTS / "evidence" / f"{name}.json"
