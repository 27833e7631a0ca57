"""The estimators that need no torch."""
