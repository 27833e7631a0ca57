"""The entries under `replays`."""

from reliefbench.config.settings import Name, Settings


class Replay(Settings):
    run: Name
    study: Name
    model: Name
