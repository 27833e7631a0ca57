"""The entries under `codebooks`."""

from reliefbench.config.settings import Name, Settings


class CodebookData(Settings):
    """The datasets from which `needs` is built: MDRM in English, MDRM as it was sent, and CrisisLex."""

    english: Name
    sent: Name
    tweets: Name
