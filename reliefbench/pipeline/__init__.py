"""What DVC needs from us: stamps, watched files, pruning and a stage's entry point."""
