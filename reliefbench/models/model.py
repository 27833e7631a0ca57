"""Features and an estimator, built from their settings, with an optional grid search."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier

from reliefbench import parallel
from reliefbench.errors import SettingError, log, nearest
from reliefbench.metrics import LABEL_METRICS, score
from reliefbench.models.classical.per_target import PerTarget
from reliefbench.models.classifier import Classifier, TrainingData
from reliefbench.models.features.corpus import as_strings
from reliefbench.models.features.scripts import needs_any_script
from reliefbench.models.kinds import KINDS, build, kind_of
from reliefbench.studies.sampling import deal_folds

# For each block, the values that one point of a grid gives to its keys.
GridPoint = dict[str, dict[str, Any]]
_BLOCKS = ("estimator", "features")
_FOLD_SEED = 42
_HEAVY_SEARCH = 100_000  # examples times grid points, from which a search is worth other processes
_SAMPLED_TEXTS = 5000
_MANY_WITHOUT_TERMS = 0.1


def frozen(encoder: str) -> None:
    """Frozen features were computed by an earlier stage, so there is nothing to fit."""


class Model(Classifier):
    """A scikit-learn classifier, built from the blocks of an entry under `models` in params.yaml.

    Parameters
    ----------
    estimator : its `kind`, which is a built-in name or an import path, and that kind's arguments.
    features : the same for the features. Leave it out if the estimator reads the texts itself.
    search : a grid search inside the training set. `grid` holds lists of values under `estimator` and
        `features`. `metric`, `folds` and `shuffle` are optional.

    Examples
    --------
    >>> model = Model({"kind": "lr", "C": 10}, features={"kind": "tfidf"})
    >>> model.fit(["need water", "need food"], ["water", "food"]).predict(["no water here"]).tolist()
    ['water']
    """

    def __init__(
        self,
        estimator: dict[str, Any],
        features: dict[str, Any] | None = None,
        search: dict[str, Any] | None = None,
    ) -> None:
        self.estimator = estimator
        self.features = features
        self.search = search

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The blocks and, if `deep`, each of their keys by scikit-learn's name for it: `estimator__C`."""
        params = super().get_params(deep=False)
        if deep:
            for block in _BLOCKS:
                if isinstance(params[block], dict):
                    params |= {f"{block}__{key}": value for key, value in params[block].items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Replace whole blocks, or single keys such as `features__min_df`."""
        for name in sorted(params):  # a whole block before its keys
            block, _, key = name.partition("__")
            if key and block in _BLOCKS:
                setattr(self, block, (getattr(self, block) or {}) | {key: params[name]})
            else:
                super().set_params(**{name: params[name]})
        return self

    def check(self) -> None:
        """Raise `SettingError` for the first setting that could not be used."""
        for point in self._grid():
            self._at(point)._build()

    @property
    def counts_terms(self) -> bool:
        """Whether it can read a `Corpus`, in which texts are counted once for all fits."""
        kinds = [kind_of("estimator", self.estimator), kind_of("features", self.features)]
        return any(kind.reads == "texts" for kind in kinds)

    @property
    def threshold_(self) -> float:  # type: ignore[override]
        return self.head_.threshold_

    def learn(self, training_data: TrainingData, *, warn: bool = True) -> Self:
        super().learn(training_data, warn=warn)
        if warn and self.counts_terms:
            self._warn_of_texts_without_terms(training_data.inputs)
        return self

    def unknown(self, texts: Any) -> np.ndarray | None:
        reader = self.head_ if self.features_ is None else self.features_
        return reader.unknown(texts) if hasattr(reader, "unknown") else None

    @property
    def encoder_name(self) -> str | None:
        return self.head_.encoder_name

    def vectors(self, inputs: Any) -> np.ndarray:
        return self.head_.vectors(inputs)

    def _learn(self, training_data: TrainingData) -> None:
        _, first_head = self._at(self._grid()[0])._build()
        first_head.admit(len(training_data.codes))
        point = self._search(training_data) if self.search else {}
        self.features_, self.head_ = self._at(point)._build()
        if self.features_ is not None:
            training_data = fit_features(self.features_, training_data)
        self.head_.learn(training_data, warn=False)
        self.notes_ += self.head_.notes_
        if isinstance(self.head_, PerTarget) and not self.head_.converged:
            self._note_early_stop("Raise max_iter, or lower C")
        self.probabilities_ = self.head_.probabilities_
        self.chose_on_validation_ = self.head_.chose_on_validation_

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        if self.features_ is not None:
            inputs = self.features_.transform(inputs)
        return self.head_.label(inputs)

    def _build(self) -> tuple[Any, Classifier]:
        """The unfitted transformer of the features, or None, and the unfitted classifier that reads them."""
        kind = self.estimator["kind"]
        head = build("estimator", self.estimator)
        if not isinstance(head, Classifier):
            if not (hasattr(head, "__sklearn_tags__") and is_classifier(head)):
                raise SettingError("estimator.kind", f"{kind} is not a scikit-learn classifier.")
            head = PerTarget(head)
        reads_features = kind_of("estimator", self.estimator).reads == "features"
        if self.features:
            if not reads_features:
                raise SettingError("features", f"the estimator {kind} takes no features.")
            return build("features", self.features), head
        # A user's own Classifier may read features, or the texts themselves.
        is_users_classifier = kind not in KINDS["estimator"] and not isinstance(head, PerTarget)
        if reads_features and not is_users_classifier:
            raise SettingError("features", f"the estimator {kind} needs them, as in {{kind: tfidf}}.")
        return None, head

    def _warn_of_texts_without_terms(self, texts: Any) -> None:
        sampled_rows = np.arange(0, len(texts), len(texts) // _SAMPLED_TEXTS + 1)
        sample = texts[sampled_rows]
        has_no_term = self.unknown(sample)
        if has_no_term is None or has_no_term.mean() < _MANY_WITHOUT_TERMS:
            return
        # In English too, a short text may have no term, as when the terms are pairs of words.
        unread_share = (has_no_term & needs_any_script(as_strings(sample))).mean()
        if unread_share >= _MANY_WITHOUT_TERMS:
            log.warning(
                "warning: %.0f%% of the training texts give no term of the model's vocabulary, and are in "
                "a script with combining marks or without spaces. Those need `analyzer: any-script` (in "
                "tuned, `any_script: true`).",
                100 * unread_share,
            )

    def _grid(self) -> list[GridPoint]:
        """Every combination of the searched values. Without a search there is one, which changes nothing."""
        grid = self.search["grid"] if self.search else {}
        axes = [(block, key) for block in sorted(grid) for key in sorted(grid[block])]
        points = []
        for values in product(*(grid[block][key] for block, key in axes)):
            point: GridPoint = {block: {} for block in grid}
            for (block, key), value in zip(axes, values, strict=True):
                point[block][key] = value
            points.append(point)
        return points

    def _at(self, point: GridPoint) -> "Model":
        """The model with a point's values, and with no search."""
        estimator = self.estimator | point.get("estimator", {})
        features = (self.features or {}) | point.get("features", {})
        return Model(estimator, features)

    def _search(self, training_data: TrainingData) -> GridPoint:
        """The point of the grid with the best mean score in cross-validation."""
        search = self.search or {}
        metric = search.get("metric") or training_data.metric
        task_kind = training_data.task.kind
        if metric not in LABEL_METRICS[task_kind]:
            hint = nearest(metric, LABEL_METRICS[task_kind])
            raise SettingError("search.metric", f"a {task_kind} task has no {metric}. {hint}")
        folds = search.get("folds", 5)
        count = len(training_data.codes)
        if search.get("shuffle", True) or training_data.groups is not None:
            fold_of_row = deal_folds(count, folds, _FOLD_SEED, training_data.groups)
        else:
            fold_of_row = np.sort(np.arange(count) % folds)

        points = self._grid()
        mean_scores = parallel.spread(
            partial(_cross_validate, training_data, fold_of_row, metric),
            [self._at(point) for point in points],
            heavy=count * len(points) > _HEAVY_SEARCH,
        )
        best = int(np.argmin(mean_scores) if metric == "hamming_loss" else np.argmax(mean_scores))
        values = ", ".join(f"{key} {value}" for keys in points[best].values() for key, value in keys.items())
        note = f"Grid search chose {values} ({folds}-fold {metric} {mean_scores[best]:.4f})."
        self.notes_.append(note)
        log.info(note)
        return points[best]


def fit_features(features: Any, training_data: TrainingData) -> TrainingData:
    """Fit a transformer of texts, and return the training data with its features in place of them."""
    matrix = features.fit_transform(training_data.inputs)
    if not training_data.validation:
        return replace(training_data, inputs=matrix)
    texts, codes = training_data.validation
    return replace(training_data, inputs=matrix, validation=(features.transform(texts), codes))


def _cross_validate(training_data: TrainingData, fold_of_row: np.ndarray, metric: str, model: Model) -> float:
    fold_scores = []
    for fold in np.unique(fold_of_row):
        model.learn(training_data.rows(np.flatnonzero(fold_of_row != fold)), warn=False)
        held_out = training_data.rows(np.flatnonzero(fold_of_row == fold))
        predicted, _ = model.label(held_out.inputs)
        fold_scores.append(score(held_out.task, held_out.codes, predicted, metric))
    # A search keeps every candidate until it ends, and need not keep what they learnt.
    del model.features_, model.head_
    return float(np.mean(fold_scores))
