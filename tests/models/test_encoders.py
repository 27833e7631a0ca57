import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from reliefbench import ReliefbenchError, parallel
from reliefbench.models.encoders import catalogue, vectors
from reliefbench.models.encoders.catalogue import IMAGE_ENCODER, TEXT_ENCODER
from reliefbench.models.encoders.vector_cache import VectorCache
from reliefbench.models.encoders.vectors import encode_images, encode_texts, forget_texts
from reliefbench.workspace.sample.pictures import picture
from tests.encoders import tiny_bert, tiny_dinov2
from tests.servers import free_port

TEXTS = ["We need water", "Nou bezwen dlo ak manje", "", "نحتاج إلى مأوى", "people are trapped " * 200]
PHOTOS = [picture(Random(seed))[0] for seed in range(3)]


def checkpoint_of(encoder, size, folder):
    if size == "tiny":
        return tiny_bert(folder) if encoder.input == "text" else tiny_dinov2(folder)
    weights = try_to_load_from_cache(encoder.weights, "model.safetensors", revision=encoder.revision)
    if not isinstance(weights, str):
        pytest.skip(f"{encoder.weights} has not been downloaded")
    return Path(weights).parent


@pytest.mark.slow
@pytest.mark.parametrize(("size", "least_cosine"), [("tiny", 0.998), ("real", 0.97)])
@pytest.mark.parametrize("encoder", [TEXT_ENCODER, IMAGE_ENCODER], ids=["text", "image"])
def test_an_encoder_gives_the_vectors_of_transformers(encoder, size, least_cosine, tmp_path):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    checkpoint = checkpoint_of(encoder, size, tmp_path / "checkpoint")
    catalogue.build(encoder, checkpoint)
    network = transformers.AutoModel.from_pretrained(checkpoint)
    with torch.no_grad():
        if encoder.input == "text":
            ours = encode_texts(TEXTS)
            outputs = [network(torch.tensor(vectors.token_ids(text))) for text in TEXTS]
            theirs = torch.cat([output.last_hidden_state.mean(dim=1) for output in outputs])
        else:
            ours = encode_images(PHOTOS)
            theirs = network(
                torch.tensor(np.vstack([vectors.pixels(photo) for photo in PHOTOS]))
            ).pooler_output
    cosines = torch.cosine_similarity(torch.tensor(ours), theirs)
    assert cosines.min() > least_cosine


@pytest.mark.parametrize(("encode", "inputs"), [(encode_texts, TEXTS), (encode_images, PHOTOS)])
def test_a_vector_is_the_same_alone_in_a_batch_and_from_the_cache(tiny_encoders, encode, inputs):
    with parallel.using(2):
        together = encode(inputs)
    assert np.array_equal(encode(inputs[::-1]), together[::-1])
    shutil.rmtree(tiny_encoders / "vectors")
    with parallel.using(1):
        assert np.array_equal(np.vstack([encode([single]) for single in inputs]), together)
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-3)
    assert len(np.unique(together, axis=0)) == len(inputs)


def test_a_text_is_encoded_once_whatever_its_links_and_mentions(tiny_encoders, monkeypatch):
    first = encode_texts(["We need water & food"])
    monkeypatch.setattr(vectors, "_runner", lambda encoder: pytest.fail("it was encoded again"))
    assert np.array_equal(
        encode_texts(["RT @relief: We need  water &amp; food https://example.org/1"]), first
    )
    assert encode_texts([]).shape == (0, vectors.WIDTH)


def test_half_of_an_emoji_is_encoded(tiny_encoders):
    assert np.isfinite(encode_texts(["water \ud83d"])).all()


def test_the_cache_is_private_and_holds_no_text(tiny_encoders):
    encode_texts(["We need insulin"])
    assert stat.S_IMODE((tiny_encoders / "vectors").stat().st_mode) == 0o700
    files = [file for file in (tiny_encoders / "vectors").rglob("*") if file.is_file()]
    assert files
    assert not any(b"insulin" in file.read_bytes() for file in files)


def cut_short(content):
    return content[:500]


def with_a_changed_byte(content, place=None):
    changed = bytearray(content)
    changed[len(content) // 2 if place is None else place] ^= 0x55
    return bytes(changed)


@pytest.mark.parametrize("name", [catalogue.GRAPH, catalogue.TOKENIZER])
@pytest.mark.parametrize("damage", [cut_short, with_a_changed_byte])
def test_a_damaged_encoder_is_named_and_works_once_it_is_repaired(tiny_encoders, name, damage):
    file = TEXT_ENCODER.folder / name
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    with pytest.raises(ReliefbenchError, match=f"{name} is damaged"):
        encode_texts(["We need water"])
    file.write_bytes(whole)
    assert encode_texts(["We need water"]).shape == (1, vectors.WIDTH)


def test_a_damaged_download_is_not_built(tmp_path, monkeypatch):
    monkeypatch.setenv("RELIEFBENCH_CACHE", str(tmp_path / "cache"))
    checkpoint = tiny_bert(tmp_path / "hub")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda weights, name, revision: checkpoint / name)
    with pytest.raises(ReliefbenchError, match=r"config\.json is damaged"):
        catalogue.installed(TEXT_ENCODER)
    assert not TEXT_ENCODER.folder.exists()


def test_a_damaged_cache_is_rebuilt_and_changes_no_vector(tiny_encoders):
    texts = [f"water {letter}" for letter in "abcdefghijkl"]
    expected = encode_texts(texts)
    file = VectorCache(TEXT_ENCODER).file
    whole = file.read_bytes()
    random = Random(0)
    places = [*range(0, 100, 3), *range(3900, 4130, 3), *random.sample(range(len(whole)), 60)]
    damaged = [cut_short(whole), b"no database" * 500, *(with_a_changed_byte(whole, at) for at in places)]
    for content in damaged:
        file.write_bytes(content)
        assert np.array_equal(encode_texts(texts), expected)
    file.write_bytes(cut_short(whole))
    encode_texts(texts)
    assert file.read_bytes().count(expected[0].astype(np.float16).tobytes()) == 1


def test_the_unchecked_vectors_of_an_earlier_release_are_removed(tiny_encoders):
    old_cache = tiny_encoders / "vectors" / TEXT_ENCODER.folder.name
    old_cache.mkdir(parents=True)
    (old_cache / "cache.db").write_bytes(b"vectors")
    encode_texts(["We need water"])
    assert not old_cache.exists()


def test_a_full_cache_drops_its_oldest_vectors(tiny_encoders, monkeypatch):
    monkeypatch.setattr("reliefbench.models.encoders.vector_cache._MOST_VECTORS", 2)
    cache = VectorCache(TEXT_ENCODER)
    for key in (b"a", b"b", b"c"):
        cache.put({key: b"vector"})
    assert list(cache.get([b"a", b"b", b"c"])) == [b"b", b"c"]


def test_a_forgotten_text_leaves_no_byte_in_the_cache(tiny_encoders):
    texts = [f"water {first} {second}" for first in "abcdefghijklmnopqrst" for second in "abcdefghijklmno"]
    stored = [vector.tobytes() for vector in encode_texts(texts).astype(np.float16)]
    forget_texts(f"{text} https://example.org" for text in texts[::7])
    content = b"".join(file.read_bytes() for file in (tiny_encoders / "vectors").iterdir())
    is_kept = [row % 7 != 0 for row in range(len(texts))]
    assert [vector[:32] in content for vector in stored] == is_kept
    assert [vectors._digest(text.encode()) in content for text in texts] == is_kept


@pytest.mark.slow
def test_an_encoder_is_carried_to_a_machine_with_no_network_and_no_torch(tiny_encoders, tmp_path):
    program = (
        "import sys; sys.modules['torch'] = None\n"
        "from reliefbench.models.encoders.vectors import encode_texts\n"
        "print(encode_texts(['We need water'])[0, 0])"
    )
    environment = os.environ | {
        "RELIEFBENCH_CACHE": str(tmp_path / "field"),
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_OFFLINE": "0",
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "NO_PROXY": "127.0.0.1",
    }

    def encode_in_the_field():
        return subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, text=True
        )

    place = tmp_path / "field/encoders"
    refusal = encode_in_the_field().stderr
    assert "(huggingface.co could not be reached)" in refusal
    assert "Retrying" not in refusal
    assert f"copy the folder {TEXT_ENCODER.folder.name} from a computer that has it into {place}" in refusal
    shutil.copytree(TEXT_ENCODER.folder, place / TEXT_ENCODER.folder.name)
    assert float(encode_in_the_field().stdout) == pytest.approx(encode_texts(["We need water"])[0, 0])
