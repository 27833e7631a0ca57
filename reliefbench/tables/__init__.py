"""Tables as people save them: reading every common format, and writing text that stays text."""
