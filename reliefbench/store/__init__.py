"""The workspace on disk: its paths, atomic writes, and our own tables."""
