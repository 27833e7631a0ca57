"""Which differences between two revisions, or two models, are more than noise."""
