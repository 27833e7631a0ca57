import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from tests.servers import FileServer
from tests.workspaces import Workspace, new_workspace

os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The sample, built and committed once for all test processes. Tests that change it take `sample`."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with FileLock(shared / "built.lock"):
        if not (shared / "built.done").exists():
            workspace = new_workspace(shared / "built", "--sample")
            workspace.repro()
            workspace.commit()
            (shared / "built.done").touch()
    return Workspace(shared / "built")


@pytest.fixture
def sample(built, tmp_path):
    return built.copy(tmp_path / "sample")


@pytest.fixture
def empty(tmp_path):
    return new_workspace(tmp_path / "own", "--empty")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("reliefbench.downloads.transfer.FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with FileServer() as running:
        yield running


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The folders of a tiny text encoder and a tiny image backbone, with random weights."""
    torch, transformers = (pytest.importorskip(name) for name in ("torch", "transformers"))
    from tests.examples import text_training_data

    folder = tmp_path_factory.mktemp("tiny")
    words = sorted(
        {word for text in text_training_data("multilabel").inputs for word in text.lower().split()}
    )
    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    torch.manual_seed(0)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder / "text")
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **shape)).save_pretrained(
        folder / "text"
    )
    backbone = transformers.ResNetConfig(embedding_size=16, hidden_sizes=[32], depths=[1], layer_type="basic")
    transformers.ResNetModel(backbone).save_pretrained(folder / "image")
    return {kind: str(folder / kind) for kind in ("text", "image")}


@pytest.fixture(autouse=True)
def user_cache(tmp_path_factory, monkeypatch):
    """No test reads or fills the cache of whoever runs it."""
    folder = tmp_path_factory.mktemp("user-cache")
    monkeypatch.setenv("RELIEFBENCH_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def tiny_encoder_folders(tmp_path_factory):
    from tests.encoders import install_tiny_encoders

    folder = tmp_path_factory.mktemp("tiny-encoders")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELIEFBENCH_CACHE", str(folder))
        install_tiny_encoders(folder / "checkpoints")
    return folder / "encoders"


@pytest.fixture
def tiny_encoders(tiny_encoder_folders, user_cache):
    """This test's cache, with tiny stand-ins for the text encoder and the image encoder."""
    shutil.copytree(tiny_encoder_folders, user_cache / "encoders")
    return user_cache
