"""From predictions to figures: metric files, intervals, plots and what the report shows."""
