"""The models of triage: codebooks, their words and examples, `needs`, and what adapts them."""
