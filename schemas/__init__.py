"""The pandera contract of every table that a stage reads or writes."""
