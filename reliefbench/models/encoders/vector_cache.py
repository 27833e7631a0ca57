"""The vectors that an encoder has made on this computer, in one SQLite file. Losing it costs only time."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from reliefbench.errors import log
from reliefbench.models.encoders.catalogue import PinnedEncoder, cache_folder
from reliefbench.store.files import remove

_MOST_VECTORS = 500_000  # about 500 MB
_SECONDS_TO_WAIT = 60  # for another process that is writing
# Damage to the file's schema can make SQLite's own message unreadable.
_SIGNS_OF_DAMAGE = (sqlite3.Error, UnicodeDecodeError)


class VectorCache:
    """Vectors as bytes, by the digest of their input.

    Each is stored with a checksum, because SQLite does not notice a changed byte inside a value.
    """

    def __init__(self, encoder: PinnedEncoder) -> None:
        # It lies apart from the encoder, which people copy, since a vector tells much of what a message says.
        folder = cache_folder() / "vectors"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.file = folder / f"{encoder.folder.name}.db"
        if not self.file.exists():
            self._remove_unchecked_vectors()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The vector of each of these keys that has a sound one."""
        vector_of = {}
        with self._discarded_if_damaged(), self._opened() as database:
            database.execute("BEGIN")  # or each look-up locks the file anew
            for key in keys:
                rows = database.execute("SELECT vector, checksum FROM vectors WHERE key = ?", [key])
                for vector, checksum in rows:
                    if isinstance(vector, bytes) and checksum == zlib.crc32(key + vector):
                        vector_of[key] = vector
        return vector_of

    def put(self, vector_of: Mapping[bytes, bytes]) -> None:
        """Store vectors. A full cache drops its oldest."""
        rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in vector_of.items()]
        with self._discarded_if_damaged(), self._opened() as database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            database.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [_MOST_VECTORS]
            )

    def forget(self, keys: Iterable[bytes]) -> None:
        """Leave no byte of these keys or of their vectors in the cache's files."""
        self._remove_unchecked_vectors()
        with self._discarded_if_damaged(), self._opened() as database:
            database.executemany("DELETE FROM vectors WHERE key = ?", [[key] for key in keys])
            database.commit()
            database.execute("VACUUM")  # a deleted row stays in the file until that is written anew

    def _remove_unchecked_vectors(self) -> None:
        """Release 0.3 kept a folder of vectors, which may have come from a damaged encoder."""
        remove(self.file.with_suffix(""))

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """The file is open only while it is used, so anyone may delete it, even under a running desk."""
        with closing(sqlite3.connect(self.file, timeout=_SECONDS_TO_WAIT)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # a power cut costs no more than other damage
            database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, checksum)")
            yield database

    @contextmanager
    def _discarded_if_damaged(self) -> Iterator[None]:
        try:
            yield
        except _SIGNS_OF_DAMAGE:
            log.info("The cache %s could not be used, so it is made anew. Nothing is lost.", self.file)
            remove(self.file)
