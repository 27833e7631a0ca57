"""What an estimator reads: terms that are fitted on a training part, and frozen vectors."""
