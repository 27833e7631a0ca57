"""What a saved model holds, and what is refused or migrated when one is opened."""

import io
import json
import zipfile

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

from reliefbench import Classifier, Model, ReliefbenchError, load_model, save_model
from reliefbench.models import archives
from reliefbench.models.codebooks.adapted import Adapted
from reliefbench.models.model_file import FORMAT_VERSION
from tests.examples import text_training_data
from tests.released import unpack

TFIDF = {"kind": "tfidf"}
PRIVATE_TEXTS = ["Marisela Okonkwo is hiv positive", "the road is open again"] * 6
LABELS = [1, 0] * 6


def unpacked(file):
    """The bytes of every member of an archive, and of the archives inside it."""
    with zipfile.ZipFile(file) as archive:
        members = [archive.read(name) for name in archive.namelist()]
    return b"".join(unpacked(io.BytesIO(member)) if member[:2] == b"PK" else member for member in members)


def rewritten(file, change):
    """An archive's bytes after `change(content)` on each JSON member, in the archives inside it too."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            member = old.read(name)
            if name.endswith(".skops"):
                member = rewritten(io.BytesIO(member), change)
            new.writestr(name, change(member) if name.endswith(".json") else member)
    return buffer.getvalue()


class OwnNaiveBayes(MultinomialNB):
    pass


class Wrapper(Classifier):
    """A user's class with one of our models inside it."""

    def _learn(self, training_data):
        self.inner_ = Model({"kind": "lr"}, TFIDF).learn(training_data)

    def _label(self, inputs):
        return self.inner_.label(inputs)


@pytest.mark.parametrize(
    "model",
    [
        Model({"kind": "lr"}, {"kind": "tfidf", "ngram_range": [1, 2]}),
        Model({"kind": "multinomial-nb"}, {"kind": "counts"}),
        Model({"kind": "tuned"}),
        Model({"kind": "new-event"}),
        Wrapper(),
        Adapted(Model({"kind": "lr"}, TFIDF).fit(["need water", "all is well"], [1, 0])),
    ],
    ids=["lr", "counts", "tuned", "new-event", "own", "adapted"],
)
def test_a_saved_model_holds_no_term_in_plain_text(model, tmp_path):
    save_model(model.fit(PRIVATE_TEXTS, LABELS), tmp_path / "model.zip")
    content = unpacked(tmp_path / "model.zip").lower()
    assert [term for term in (b"marisela", b"okonk", b"hiv positive") if term in content] == []
    loaded = load_model(tmp_path / "model.zip", [f"{__name__}.Wrapper"])
    assert loaded.predict_scores(PRIVATE_TEXTS).equals(model.predict_scores(PRIVATE_TEXTS))


def test_a_vectorizer_that_saves_its_words_gets_a_warning(tmp_path, caplog):
    model = Model({"kind": "lr"}, {"kind": "sklearn.feature_extraction.text.TfidfVectorizer"})
    save_model(model.fit(PRIVATE_TEXTS, LABELS), tmp_path / "model.zip")
    assert "TfidfVectorizer saves its vocabulary in plain text" in caplog.text


def test_a_damaged_or_newer_model_is_refused_by_name_and_with_harmless_advice(tmp_path):
    path = tmp_path / "lr.zip"
    save_model(Model({"kind": "lr"}, TFIDF).learn(text_training_data("binary")), path)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:80] + b"\0" * 20 + whole[100:], b""):
        path.write_bytes(damaged)
        with pytest.raises(ReliefbenchError, match=r"lr\.zip: the file is damaged") as refusal:
            load_model(path)
        assert "--force" not in str(refusal.value)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": FORMAT_VERSION + 1}))
    with pytest.raises(ReliefbenchError, match=rf"lr\.zip: it has format version {FORMAT_VERSION + 1}"):
        load_model(path)


def archive_of(model, **members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", json.dumps({"format": 2, "model": model}))
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("inside", [None, "saved", "skops"])
def test_a_file_that_would_unpack_to_too_much_is_refused(inside, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED_BYTES", 10**6)
    content = archive_of({"bytes": "zeros"}, zeros=bytes(3 * 10**6))
    if inside:
        content = archive_of({inside: "inner"}, inner=content)
    (tmp_path / "model.zip").write_bytes(content)
    with pytest.raises(ReliefbenchError, match=r"model\.zip: it would unpack to"):
        load_model(tmp_path / "model.zip")


def test_an_array_that_memory_cannot_hold_is_refused(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (2**55,)})
    (tmp_path / "model.zip").write_bytes(archive_of({"array": "huge"}, huge=header.getvalue()))
    with pytest.raises(ReliefbenchError, match=r"model\.zip: the model does not fit in memory"):
        load_model(tmp_path / "model.zip")


def test_a_model_with_a_users_own_class_opens_only_when_trusted(tmp_path):
    model = Model({"kind": f"{__name__}.OwnNaiveBayes"}, TFIDF).learn(text_training_data("binary"))
    save_model(model, tmp_path / "own.zip")
    with pytest.raises(ReliefbenchError, match=rf"--trust {__name__}\.OwnNaiveBayes"):
        load_model(tmp_path / "own.zip")
    loaded = load_model(tmp_path / "own.zip", [f"{__name__}.OwnNaiveBayes"])
    assert loaded.predict(["water"]).equals(model.predict(["water"]))


def test_a_class_that_lay_inside_the_library_opens_where_upgrade_puts_it(tmp_path, monkeypatch):
    released = unpack("models", tmp_path, format=1)
    recorded = json.loads((released / "predictions.json").read_text())["keywords"]
    file = tmp_path / "mine.zip"
    file.write_bytes(
        rewritten(
            released / "keywords.zip", lambda text: text.replace(b'"keywords', b'"reliefbench.models.mine')
        )
    )
    with pytest.raises(ReliefbenchError, match=r"add --trust own\.models\.mine\.Keywords$"):
        load_model(file)

    module = tmp_path / "own/models/mine.py"
    module.parent.mkdir(parents=True)
    module.write_text((released / "keywords.py").read_text())
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    with pytest.raises(ReliefbenchError, match=r"reliefbench\.frame.*change its imports as the changelog"):
        load_model(file, ["own.models.mine.Keywords"])

    source = module.read_text().replace(".frame.tasks", "").replace(".learning.classifier", "")
    module.write_text(source)
    model = load_model(file, ["own.models.mine.Keywords"])
    assert model.predict(recorded["inputs"])["water"].tolist() == recorded["answers"]["predicted_water"]
    assert model.estimator == {"kind": "own.models.mine.Keywords"}


def test_our_features_inside_a_users_class_are_migrated_too(tmp_path):
    model = Wrapper().fit(["need water", "need food"] * 3, [1, 0] * 3)
    expected = model.predict_scores(["water", "food"])
    del model.inner_.features_.digests_
    model.inner_.features_.terms_ = ["food", "need", "water"]
    save_model(model, tmp_path / "new.zip")

    def as_format_1(text):
        text = text.replace(b"reliefbench.models.features.text", b"reliefbench.features.text")
        return text.replace(f'"format": {FORMAT_VERSION}'.encode(), b'"format": 1')

    (tmp_path / "old.zip").write_bytes(rewritten(tmp_path / "new.zip", as_format_1))
    loaded = load_model(tmp_path / "old.zip", [f"{__name__}.Wrapper"])
    assert loaded.predict_scores(["water", "food"]).equals(expected)
