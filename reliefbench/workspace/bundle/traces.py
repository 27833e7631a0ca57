"""What could identify a bundle's author, and the last check that none of it is in any file."""

import configparser
import getpass
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from reliefbench.config.params import Params
from reliefbench.errors import ReliefbenchError, first_few, quoted
from reliefbench.store import paths
from reliefbench.store.programs import output_of
from reliefbench.workspace.bundle.archives import Members, content_of, layers
from reliefbench.workspace.layout import release_files

_ADDRESS_OR_HOME = re.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b|(?<![\w.])(?:/home/|/Users/|[A-Z]:\\+Users\\+)[\w.-]+"
)
_SHORTEST_NAME = 3
_WORD = rb"[a-z0-9]"


class Traces:
    """The author's paths, remotes, e-mail address and names, as this machine knows them.

    `outside` has the inputs that lie outside the workspace, and `allowed` what the author lets stay.
    """

    def __init__(self, params: Params, outside: Iterable[Path], allowed: Collection[str]) -> None:
        self._allowed = {text.lower() for text in allowed}
        names = [*_git_settings(r"^(user|author|committer)\.(name|email)$"), *_login_names()]
        mirrors = [Path(mirror).expanduser() for mirror in params.runtime.mirrors]
        places = [Path.cwd(), Path.home(), paths.TEMPLATE, *outside, *filter(Path.is_absolute, mirrors)]
        # A top folder such as /app or /work is no one's, and the same letters are in many a web address.
        folders = [str(place) for place in places if len(place.parts) > 2]
        remotes = [*_git_settings(r"^remote\..*url$"), *_dvc_remotes(), params.runtime.cluster or ""]
        remotes = [remote.removesuffix(".git") for remote in remotes if re.search(r"[/:].*\w", remote)]
        full_names = [name for name in names if " " in name or "@" in name]
        self._anywhere = self._not_allowed([*folders, *remotes, *full_names])

        # One word may well be in a message by chance. So may "root" or "test" be in any code.
        release = b"\n".join(release_files().values()).lower()
        words = [name for name in names if len(name) >= _SHORTEST_NAME and not _holds(release, name)]
        self._in_own_writing = self._not_allowed(words)

    def require_none_in(self, members: Members, written_by_author: Collection[str]) -> None:
        """Stop if any file holds a trace. Names of files, settings and code are held to stricter rules."""
        found: dict[str, list[str]] = {}
        for name, member in members.items():
            content = content_of(member)
            own_writing = name
            if name in written_by_author:
                own_writing += "\n" + content.decode(errors="replace")
            traces = self._in_writing(own_writing)
            for layer in layers(name, content):
                folded = layer.lower()
                traces += [trace for trace in self._anywhere if _holds(folded, trace)]
            for trace in dict.fromkeys(traces):
                found.setdefault(trace, []).append(name)
        if found:
            listing = "".join(
                f"\n  {quoted(trace)} is in {first_few(names)}" for trace, names in found.items()
            )
            raise ReliefbenchError(
                f"No bundle was written, since it could identify you:{listing}\nTake that out, and run "
                "`dvc repro`. If it gives nothing away, as in a citation, pass it to --allow."
            )

    def _in_writing(self, text: str) -> list[str]:
        folded = text.encode().lower()
        names = [name for name in self._in_own_writing if _holds(folded, name)]
        return names + self._not_allowed(_ADDRESS_OR_HOME.findall(text))

    def _not_allowed(self, traces: Iterable[str]) -> list[str]:
        return [trace for trace in dict.fromkeys(traces) if trace.lower() not in self._allowed]


def _holds(folded: bytes, trace: str) -> bool:
    """Whether content in lower case holds a trace as a whole word. Old workbooks and photos use UTF-16."""
    wanted = trace.encode().lower()
    if wanted in folded and re.search(rb"(?<!%b)%b(?!%b)" % (_WORD, re.escape(wanted), _WORD), folded):
        return True
    return trace.encode("utf-16-le").lower() in folded


def _git_settings(pattern: str) -> list[str]:
    lines = output_of(Path(), "git", "config", "--get-regexp", pattern).splitlines()
    return [line.partition(" ")[2].strip() for line in lines]


def _login_names() -> Iterator[str]:
    with suppress(OSError, KeyError):  # a container's user may have no name
        yield getpass.getuser()


def _dvc_remotes() -> list[str]:
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read([".dvc/config", ".dvc/config.local"], "utf-8")
    return [section["url"] for section in config.values() if "url" in section]
