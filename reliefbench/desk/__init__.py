"""The desk: a local web page on which a team works through a growing inbox. It holds no model logic.

Two processes share one SQLite file. The web process (`app`) answers requests from memory, and never waits
for a model. The other (`services`) learns, scores, reads uploads and writes exports.
"""
