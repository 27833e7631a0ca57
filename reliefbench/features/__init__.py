"""Features that are fitted on a training part."""
