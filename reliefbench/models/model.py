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
from reliefbench.models.kinds import KINDS, build, kind_of
from reliefbench.studies.sampling import deal_folds

Point = dict[str, dict[str, Any]]
_BLOCKS = ("estimator", "features")
_SAMPLED_TEXTS = 5000
_MANY_WITHOUT_TERMS = 0.1


def frozen(encoder: str) -> None:
    """Frozen features were computed by an earlier stage, so there is nothing to fit."""


class Model(Classifier):
    """A model from the blocks that params.yaml gives it.

    >>> Model({"kind": "lr"}, features={"kind": "tfidf"}).fit(texts, labels).predict(["We need water"])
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
        blocks = [block for block in _BLOCKS if deep and params[block]]
        return params | {f"{block}__{key}": value for block in blocks for key, value in params[block].items()}

    def set_params(self, **params: Any) -> Self:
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
            self._parts(point)

    @property
    def counts_terms(self) -> bool:
        """Whether it can read a `Corpus`, in which texts are counted once for all fits."""
        return "texts" in (
            kind_of("estimator", self.estimator).reads,
            kind_of("features", self.features).reads,
        )

    @property
    def threshold_(self) -> float:  # type: ignore[override]
        return self.head_.threshold_

    def _grid(self) -> list[Point]:
        grid = self.search["grid"] if self.search else {}
        axes = [(block, key) for block in sorted(grid) for key in sorted(grid[block])]
        return [
            {
                block: {key: v for (b, key), v in zip(axes, values, strict=True) if b == block}
                for block in grid
            }
            for values in product(*(grid[block][key] for block, key in axes))
        ]

    def _parts(self, point: Point) -> tuple[Any, Classifier]:
        head = build("estimator", self.estimator | point.get("estimator", {}))
        kind = self.estimator["kind"]
        if not isinstance(head, Classifier):
            if not (hasattr(head, "__sklearn_tags__") and is_classifier(head)):
                raise SettingError("estimator.kind", f"{kind} is not a scikit-learn classifier.")
            head = PerTarget(head)
        features = (self.features or {}) | point.get("features", {})
        if kind_of("estimator", self.estimator).reads != "features":
            if features:
                raise SettingError("features", f"the estimator {kind} takes no features.")
        elif not features and (kind in KINDS["estimator"] or isinstance(head, PerTarget)):
            raise SettingError("features", f"the estimator {kind} needs them, as in {{kind: tfidf}}.")
        return build("features", features) if features else None, head

    def learn(self, training_data: TrainingData, *, warn: bool = True) -> Self:
        super().learn(training_data, warn=warn)
        if warn and self.counts_terms:
            count = len(training_data.codes)
            unknown = self.unknown(training_data.inputs[np.arange(0, count, count // _SAMPLED_TEXTS + 1)])
            if unknown is not None and unknown.mean() >= _MANY_WITHOUT_TERMS:
                log.warning(
                    "warning: %.0f%% of the training texts give no term of the model's vocabulary. Check the "
                    "text column and the model's features. Scripts with combining marks or without spaces "
                    "need `analyzer: any-script` (in tuned, `any_script: true`).",
                    100 * unknown.mean(),
                )
        return self

    def _learn(self, training_data: TrainingData) -> None:
        self._parts(self._grid()[0])[1].admit(len(training_data.codes))
        point = self._search(training_data) if self.search else {}
        self.features_, self.head_ = self._parts(point)
        if self.features_ is not None:
            inputs, validation = self.features_.fit_transform(training_data.inputs), training_data.validation
            if validation:
                validation = self.features_.transform(validation[0]), validation[1]
            training_data = replace(training_data, inputs=inputs, validation=validation)
        self.head_.learn(training_data, warn=False)
        self.notes_ += self.head_.notes_
        if isinstance(self.head_, PerTarget) and not self.head_.converged:
            self._note_early_stop("Raise max_iter, or lower C")
        self.probabilities_ = self.head_.probabilities_
        self.chose_on_validation_ = self.head_.chose_on_validation_

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        return self.head_.label(inputs if self.features_ is None else self.features_.transform(inputs))

    def unknown(self, texts: Any) -> np.ndarray | None:
        reader = self.head_ if self.features_ is None else self.features_
        return reader.unknown(texts) if hasattr(reader, "unknown") else None

    def _search(self, training_data: TrainingData) -> Point:
        search = self.search or {}
        metric, folds = search.get("metric") or training_data.metric, search.get("folds", 5)
        if metric not in (known := LABEL_METRICS[training_data.task.kind]):
            raise SettingError(
                "search.metric", f"a {training_data.task.kind} task has no {metric}. {nearest(metric, known)}"
            )
        count = len(training_data.codes)
        if search.get("shuffle", True) or training_data.groups is not None:
            fold_of = deal_folds(count, folds, 42, training_data.groups)
        else:
            fold_of = np.sort(np.arange(count) % folds)
        points = self._grid()
        trial = partial(_cross_validate, Model(self.estimator, self.features), training_data, fold_of, metric)
        means = np.array(parallel.spread(trial, points, heavy=count * len(points) > 100_000))
        best = int(means.argmin() if metric == "hamming_loss" else means.argmax())
        chosen = ", ".join(
            f"{key} {value}" for block in points[best].values() for key, value in block.items()
        )
        self.notes_.append(f"Grid search chose {chosen} ({folds}-fold {metric} {means[best]:.4f}).")
        log.info(self.notes_[-1])
        return points[best]


def _cross_validate(
    base: Model, training_data: TrainingData, fold_of: np.ndarray, metric: str, point: Point
) -> float:
    model = Model(
        base.estimator | point.get("estimator", {}), (base.features or {}) | point.get("features", {})
    )
    figures = []
    for fold in np.unique(fold_of):
        held = np.flatnonzero(fold_of == fold)
        model.learn(training_data.rows(np.flatnonzero(fold_of != fold)), warn=False)
        figures.append(
            score(
                training_data.task,
                training_data.codes[held],
                model.label(training_data.inputs[held])[0],
                metric,
            )
        )
    return float(np.mean(figures))
