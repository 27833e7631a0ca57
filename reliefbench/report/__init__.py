"""The report and its tables. Nothing here computes a metric."""

# The report prints their versions.
PACKAGES = ("dvc", "numba", "numpy", "pandas", "pandera", "pillow", "pyarrow", "scikit-learn", "scipy")
