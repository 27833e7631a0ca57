"""Putting a saved model to work on new messages."""
