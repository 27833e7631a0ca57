"""A model over a study's partitions, predictions made elsewhere, and learning curves."""
