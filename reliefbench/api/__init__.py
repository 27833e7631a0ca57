"""Studies from Python: `load_study`, `evaluate` and `compare`. They need neither Git nor DVC."""
