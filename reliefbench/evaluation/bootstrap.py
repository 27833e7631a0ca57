from reliefbench.metrics.intervals import score_interval as headline_interval

__all__ = ["headline_interval"]
