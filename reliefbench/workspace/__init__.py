"""Making and changing a workspace: its layout, its presets and the tables that users add."""

from reliefbench.errors import plain_failures


def __getattr__(name: str) -> object:
    # The stages of a workspace that awaits `upgrade` import this first. They should end with advice.
    if name == "startup":
        from reliefbench.pipeline.manifest import require_release

        with plain_failures():
            require_release()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
