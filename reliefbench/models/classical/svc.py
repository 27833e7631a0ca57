"""scikit-learn's RBF `SVC` for every target, from one kernel that all of them share."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat
from threadpoolctl import threadpool_limits

from reliefbench import parallel
from reliefbench.errors import ReliefbenchError, log
from reliefbench.models.checked_settings import CheckedSettings, Gamma, Positive
from reliefbench.models.classical import smo
from reliefbench.models.classical.kernel import Kernel, as_float32, resolve_gamma
from reliefbench.models.classifier import Classifier, Matrix, TrainingData
from reliefbench.tasks import UNLABELLED

MAX_EXAMPLES = 100_000


@dataclass(frozen=True)
class _Problem:
    """One pair of classes of one target: the rows of its examples, and each one's sign and C."""

    members: np.ndarray
    signs: np.ndarray
    costs: np.ndarray

    @property
    def smaller_class_size(self) -> int:
        return min((self.signs > 0).sum(), (self.signs < 0).sum())


class SharedKernelSVC(CheckedSettings, Classifier):
    """An RBF SVC. A multiclass target is decided one class against one, by votes, as in libsvm.

    Parameters
    ----------
    C, gamma, tol, class_weight : as in scikit-learn's `SVC`.
    memory_gb : the kernel takes 4 bytes per pair of training examples. Over this size it is not stored,
        and its rows are computed as the solver asks for them.
    """

    probabilities_ = False

    def __init__(
        self,
        C: Positive = 1.0,
        gamma: Gamma = "scale",
        tol: Annotated[float, Field(ge=1e-5)] = 1e-3,
        class_weight: Literal["balanced"] | None = None,
        memory_gb: NonNegativeFloat = 4.0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.tol = tol
        self.class_weight = class_weight
        self.memory_gb = memory_gb

    def admit(self, examples: int) -> None:
        if examples > MAX_EXAMPLES:
            raise ReliefbenchError(
                f"The RBF SVC takes time in the square of the training set's size, and this one has "
                f"{examples:,} examples, over the limit of {MAX_EXAMPLES:,}. Use the estimator linear-svc, "
                "or the kernel approximation nystroem-svc."
            )

    def _learn(self, training_data: TrainingData) -> None:
        points = as_float32(training_data.inputs)
        self.gamma_ = resolve_gamma(self.gamma, training_data.inputs)
        self.pairs_, problems = self._problems(training_data)
        solutions = self._solve(points, problems)

        coefficients = np.zeros((points.shape[0], len(problems)), np.float32)
        self.intercepts_ = np.zeros(len(problems))
        for number, problem in enumerate(problems):
            coefficients[problem.members, number], self.intercepts_[number] = solutions[number]
        support_rows = np.flatnonzero(coefficients.any(axis=1))
        self.support_ = points[support_rows]
        self.coefficients_ = coefficients[support_rows]

    def _problems(self, training_data: TrainingData) -> tuple[list[list[int]], list[_Problem]]:
        """For each pair of classes: its target's position with the two codes, and its problem."""
        pairs = []
        problems = []
        for position, codes in enumerate(training_data.codes.T):
            classes, sizes = np.unique(codes[codes != UNLABELLED], return_counts=True)
            class_costs = np.full(training_data.task.sizes[position], float(self.C))
            if self.class_weight:
                class_costs[classes] *= sizes.sum() / (len(classes) * sizes)
            for first, second in combinations(classes.tolist(), 2):
                members = np.flatnonzero((codes == first) | (codes == second))
                signs = np.where(codes[members] == second, 1, -1)
                pairs.append([position, first, second])
                problems.append(_Problem(members, signs, class_costs[codes[members]]))
        return pairs, problems

    def _solve(self, points: Matrix, problems: list[_Problem]) -> dict[int, tuple[np.ndarray, float]]:
        """Each problem's coefficients and intercept, by its number. Each machine gets a batch of them."""
        stores_kernel = 4 * points.shape[0] ** 2 <= self.memory_gb * 1e9
        if not stores_kernel:
            log.info("The kernel is over memory_gb (%s), so its rows are computed as needed.", self.memory_gb)
        # The slowest first, so that no core is left alone with one at the end.
        numbered = sorted(enumerate(problems), key=lambda pair: -pair[1].smaller_class_size)
        machines = min(max(parallel.workers(), 1), len(problems))
        batches = [dict(numbered[start::machines]) for start in range(machines)]
        solve_batch = partial(_solve_batch, points, self.gamma_, self.tol, stores_kernel)
        solutions = {}
        for batch_solutions in parallel.spread(solve_batch, batches, heavy=False):
            solutions.update(batch_solutions)
        return solutions

    def _label(self, inputs: Matrix) -> tuple[np.ndarray, np.ndarray]:
        task = self.task_
        scores = np.zeros((inputs.shape[0], len(task.columns)))
        if not self.pairs_:
            return task.decide(scores, 0), scores
        kernel = Kernel(self.support_, self.gamma_)
        with threadpool_limits(1):
            margins = kernel.times(as_float32(inputs), self.coefficients_) + self.intercepts_
        if not task.multiclass:
            scores[:, [position for position, _, _ in self.pairs_]] = margins
            return task.decide(scores, 0), scores

        votes = np.zeros_like(scores)
        starts = [span.start for span in task.spans()]
        for margin, (position, first, second) in zip(margins.T, self.pairs_, strict=True):
            votes[:, starts[position] + first] += margin < 0
            votes[:, starts[position] + second] += margin >= 0
            scores[:, starts[position] + first] -= margin
            scores[:, starts[position] + second] += margin
        # As in scikit-learn: the votes, with the summed margins squeezed in between them.
        return task.decide(votes, 0), votes + scores / (3 * (np.abs(scores) + 1))


def _solve_batch(
    points: Matrix, gamma: float, tolerance: float, stores_kernel: bool, problems: dict[int, _Problem]
) -> dict[int, tuple[np.ndarray, float]]:
    with threadpool_limits(1):
        matrix = Kernel(points, gamma).matrix(points) if stores_kernel else None

        def solve(problem: _Problem) -> tuple[np.ndarray, float]:
            gram: smo.Gram
            if matrix is None:
                gram = smo.ComputedGram(points[problem.members], gamma)
            else:
                gram = smo.StoredGram(matrix, problem.members)
            return smo.solve(gram, problem.signs, problem.costs, tolerance)

        return dict(zip(problems, parallel.in_threads(solve, problems.values()), strict=True))
