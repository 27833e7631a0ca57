"""scikit-learn's RBF `SVC` for every target, from one kernel that all of them share."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.utils._param_validation import Interval, StrOptions
from threadpoolctl import threadpool_limits

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.classical import smo
from reliefbench.models.classical.kernel import Kernel, resolve_gamma, single
from reliefbench.models.classifier import POSITIVE, Classifier, TrainingData
from reliefbench.tasks import UNLABELLED

MAX_EXAMPLES = 100_000


@dataclass(frozen=True)
class _Problem:
    """One pair of classes of one target."""

    members: np.ndarray
    signs: np.ndarray
    costs: np.ndarray


class SharedKernelSVC(Classifier):
    """A multiclass target is decided one class against one, by votes, as in libsvm.

    The kernel takes 4 bytes per pair of training examples. Over `memory_gb` it is not stored, and
    its rows are computed as the solver asks for them.
    """

    probabilities_ = False
    _parameter_constraints: ClassVar = {
        "C": [POSITIVE],
        "gamma": [POSITIVE, StrOptions({"scale", "auto"})],
        "tol": [Interval(Real, 1e-5, None, closed="left")],
        "class_weight": [None, StrOptions({"balanced"})],
        "memory_gb": [Interval(Real, 0, None, closed="left")],
    }

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        tol: float = 1e-3,
        class_weight: str | None = None,
        memory_gb: float = 4.0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.tol = tol
        self.class_weight = class_weight
        self.memory_gb = memory_gb

    def admit(self, examples: int) -> None:
        if examples > MAX_EXAMPLES:
            raise ReliefbenchError(
                f"The RBF SVC takes time in the square of the training part, and this one has {examples:,} "
                f"examples, over the limit of {MAX_EXAMPLES:,}. Use the estimator linear-svc, or the kernel "
                "approximation nystroem-svc."
            )

    def _learn(self, training_data: TrainingData) -> None:
        points = single(training_data.inputs)
        self.gamma_ = resolve_gamma(self.gamma, training_data.inputs)
        self.pairs_, problems = [], []
        for position, codes in enumerate(training_data.codes.T):
            classes, sizes = np.unique(codes[codes != UNLABELLED], return_counts=True)
            costs = np.full(training_data.task.sizes[position], float(self.C))
            if self.class_weight:
                costs[classes] *= sizes.sum() / (len(classes) * sizes)
            for first, second in combinations(classes.tolist(), 2):
                members = np.flatnonzero((codes == first) | (codes == second))
                self.pairs_.append([position, first, second])
                problems.append(
                    _Problem(members, np.where(codes[members] == second, 1, -1), costs[codes[members]])
                )

        stored = 4 * len(training_data.codes) ** 2 <= self.memory_gb * 1e9
        if not stored:
            log.info("The kernel is over memory_gb (%s), so its rows are computed as needed.", self.memory_gb)
        # The slowest first, so that no core is left alone with one at the end.
        order = np.argsort([-min((p.signs > 0).sum(), (p.signs < 0).sum()) for p in problems], kind="stable")
        machines = min(max(parallel.workers(), 1), len(problems))
        batches = [order[start::machines] for start in range(machines)]
        solve = partial(_solve_all, points, self.gamma_, self.tol, stored)
        solved = parallel.spread(solve, [[problems[i] for i in batch] for batch in batches], heavy=False)

        coefficients = np.zeros((len(training_data.codes), len(problems)), np.float32)
        self.intercepts_ = np.zeros(len(problems))
        for batch, solutions in zip(batches, solved, strict=True):
            for i, solution in zip(batch, solutions, strict=True):
                coefficients[problems[i].members, i], self.intercepts_[i] = solution
        support = np.flatnonzero(coefficients.any(axis=1))
        self.support_, self.coefficients_ = points[support], coefficients[support]

    def _label(self, inputs: Any) -> tuple[np.ndarray, np.ndarray]:
        task = self.task_
        scores = np.zeros((inputs.shape[0], len(task.columns)))
        if not self.pairs_:
            return task.decide(scores, 0), scores
        with threadpool_limits(1):
            margins = (
                Kernel(self.support_, self.gamma_).times(single(inputs), self.coefficients_)
                + self.intercepts_
            )
        if not task.multiclass:
            scores[:, [position for position, _, _ in self.pairs_]] = margins
            return task.decide(scores, 0), scores
        votes, starts = np.zeros_like(scores), [span.start for span in task.spans()]
        for margin, (position, first, second) in zip(margins.T, self.pairs_, strict=True):
            for code, sign in ((first, -1), (second, 1)):
                votes[:, starts[position] + code] += (margin >= 0) == (sign > 0)
                scores[:, starts[position] + code] += sign * margin
        # As in scikit-learn: the votes, with the summed margins squeezed in between them.
        return task.decide(votes, 0), votes + scores / (3 * (np.abs(scores) + 1))


def _solve_all(
    points: Any, gamma: float, tolerance: float, stored: bool, problems: list[_Problem]
) -> list[tuple[np.ndarray, float]]:
    with threadpool_limits(1):
        matrix = Kernel(points, gamma).matrix(points) if stored else None

        def solve(problem: _Problem) -> tuple[np.ndarray, float]:
            members = problem.members
            gram = smo.Computed(points[members], gamma) if matrix is None else smo.Stored(matrix, members)
            return smo.solve(gram, problem.signs, problem.costs, tolerance)

        return parallel.in_threads(solve, problems)
