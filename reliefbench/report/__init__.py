"""The report and its tables. Nothing here computes a metric."""
