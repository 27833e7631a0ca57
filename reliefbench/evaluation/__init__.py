"""From a study's stored predictions to its metric files, its summary and comparisons between runs."""
