"""The report, and tables and plots for a paper. Nothing here computes a metric."""

# The report prints their versions.
PACKAGES = (
    "dvc",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "pandera",
    "pillow",
    "pyarrow",
    "scikit-learn",
    "scipy",
)
