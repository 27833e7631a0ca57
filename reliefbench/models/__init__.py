"""Models that are features and an estimator. The neural ones are in `reliefbench.neural`."""

from reliefbench.models.model import Model

__all__ = ["Model"]
