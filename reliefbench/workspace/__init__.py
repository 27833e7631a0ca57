"""Making and changing a workspace: its layout, its presets and the tables that users add."""
