"""The workspace on disk: paths, whole files, our own tables, stamps and pruning."""
