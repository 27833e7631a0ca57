"""What all models share: their interface, their runs on a study, and their saved form."""
