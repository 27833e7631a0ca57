import pytest

from tests.workspaces import small_workspace


@pytest.fixture(scope="session")
def small_built(tmp_path_factory):
    workspace = small_workspace(tmp_path_factory.mktemp("small") / "built")
    workspace.repro()
    workspace.commit()
    return workspace


@pytest.fixture
def small(small_built, tmp_path, monkeypatch):
    """A built and committed copy of the small workspace, which is also the current folder."""
    workspace = small_built.copy(tmp_path / "small")
    monkeypatch.chdir(workspace.path)
    return workspace


@pytest.fixture
def unbuilt(tmp_path, monkeypatch):
    """The small workspace before its first `dvc repro`, which is also the current folder."""
    workspace = small_workspace(tmp_path / "unbuilt")
    monkeypatch.chdir(workspace.path)
    return workspace
