"""Where the running reliefbench was installed from, so that a co-author can install the same code."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution

from reliefbench.store import paths
from reliefbench.store.programs import output_of


def installed_source() -> str:
    """What to give pip to get this very code, such as `git+https://...@COMMIT`. Empty if it is unknown."""
    try:
        origin = json.loads(distribution("reliefbench").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        origin = {}
    if "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    if paths.FROM_WHEEL:
        return origin.get("url", "")
    return _source_of_checkout()


def _source_of_checkout() -> str:
    """A checkout is known by its commit while that holds all its code, and otherwise by its folder."""
    checkout = paths.TEMPLATE
    if not (checkout / ".git").exists() or output_of(paths.LIBRARY, "git", "status", "--porcelain", "."):
        return checkout.as_uri()
    commit = output_of(checkout, "git", "rev-parse", "--verify", "HEAD").strip()
    if not commit:
        return checkout.as_uri()
    url = ""
    if output_of(checkout, "git", "branch", "--remotes", "--contains", commit):
        url = _as_url(output_of(checkout, "git", "ls-remote", "--get-url").strip())
    return f"git+{url or checkout.as_uri()}@{commit}"


def _as_url(remote: str) -> str:
    """A remote as pip spells it, without a password or token. Empty for a remote on this machine."""
    remote = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", remote)
    if "://" not in remote:
        return ""
    return re.sub(r"^(https?://)[^/]*@", r"\1", remote)
