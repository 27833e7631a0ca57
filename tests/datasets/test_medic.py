import io
import json
import multiprocessing
import os
import shutil
import signal
import sys
import tarfile
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from reliefbench import ReliefbenchError
from reliefbench.config.datasets import Dataset, Download
from reliefbench.config.networks import Encoder
from reliefbench.config.params import Params
from reliefbench.datasets import images, read_dataset
from reliefbench.downloads import medic, medic_archive
from reliefbench.downloads.medic_layout import CLASSES, FILES
from reliefbench.models.features import encoders
from reliefbench.store import paths
from reliefbench.workspace.presets import entries_of
from reliefbench.workspace.sample.pictures import medic_files
from reliefbench.workspace.sample.texts import archive

ARCHIVE = medic_files(Random(0))["MEDIC.tar.gz"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("MEDIC.tar.gz").write_bytes(ARCHIVE)


def provide(**settings):
    download = Download(files={"MEDIC.tar.gz": None}, unpack="medic", **settings)
    medic.provide(download, paths.raw("medic"), paths.images("medic"), [], Path("scratch"))


def prepared(**settings):
    return read_dataset(Dataset(reader="medic", path="data/raw/medic", **settings))


def test_a_cut_download_resumes_and_leaves_one_copy_and_its_checksum(server):
    server.content, server.faults = ARCHIVE, ["cut"]
    provide(urls=[server.url])
    provide(urls=[server.url])
    assert len(server.starts) == 2
    assert server.starts[1] > 0
    assert not Path("scratch").exists()
    assert list(json.loads(Path("data/raw/medic/checksums.json").read_text())) == ["MEDIC.tar.gz"]
    assert (len(prepared().table), prepared().table["humanitarian"].isna().sum()) == (192, 3)


@pytest.mark.parametrize(("size", "said"), [({}, False), ({"gigabytes": 0.001}, True)])
def test_an_archives_size_is_announced_only_if_it_is_known(server, caplog, size, said):
    server.content = ARCHIVE
    with caplog.at_level("INFO", "reliefbench"):
        provide(urls=[server.url], **size)
    assert (" GB" in caplog.text) == said


def test_the_archive_a_folder_and_the_parquet_files_give_the_same_table():
    with tarfile.open("MEDIC.tar.gz") as packed:
        packed.extractall("folder", filter="data")
    Path("hub/data").mkdir(parents=True)
    names = {task: classes[::-1] for task, classes in CLASSES.items()}
    metadata = {
        "huggingface": json.dumps({"info": {"features": {t: {"names": n} for t, n in names.items()}}})
    }
    for split, name in zip(("train", "dev", "test"), FILES.values(), strict=True):
        rows = pd.read_csv(f"folder/{name}", sep="\t")
        columns = {task: pd.Index(names[task]).get_indexer(rows[task]) for task in CLASSES}
        pictures = [{"bytes": Path("folder", path).read_bytes(), "path": path} for path in rows["image_path"]]
        table = pa.table({"image": pictures, "image_path": rows["image_path"], **columns}, metadata=metadata)
        pq.write_table(table, f"hub/data/{split}-00000-of-00001.parquet")
    tables = []
    for local in ("MEDIC.tar.gz", "folder", "hub"):
        provide(local=local)
        tables.append(prepared().table)
    assert tables[0].equals(tables[1])
    assert tables[0].equals(tables[2])
    assert len(list(Path("folder").rglob("*.jpg"))) == 192


def restore():
    download = {"files": {"MEDIC.tar.gz": None}, "unpack": "medic", "local": "MEDIC.tar.gz"}
    dataset = {"reader": "medic", "path": "data/raw/medic"}
    medic.restore(Params(downloads={"medic": download}, datasets={"m": dataset}), "m")


def test_images_that_a_pull_did_not_bring_are_got_again_but_not_from_another_archive():
    provide(local="MEDIC.tar.gz")
    table = prepared().table
    shutil.rmtree("data/images")
    Path("MEDIC.tar.gz").write_bytes(medic_files(Random(1))["MEDIC.tar.gz"])
    for _ in range(2):
        with pytest.raises(ReliefbenchError, match=r"other files than those in data/raw/medic/checksums"):
            restore()
    Path("MEDIC.tar.gz").write_bytes(ARCHIVE)
    restore()
    assert prepared().table.equals(table)


def test_an_experiments_temporary_copy_links_the_workspaces_images(tmp_path, monkeypatch):
    provide(local="MEDIC.tar.gz")
    shutil.copytree("data/raw", "copy/data/raw")
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.chdir("copy")
    restore()
    assert paths.images("medic").resolve() == tmp_path / paths.images("medic")
    assert len(prepared().table) == 192


def unpack_until_killed():
    place, placed = medic_archive._place, []

    def dying(*arguments):
        placed.append(arguments)
        return place(*arguments) if len(placed) < 150 else os.kill(os.getpid(), signal.SIGKILL)

    medic_archive._place = dying
    provide(local="MEDIC.tar.gz")


@pytest.mark.slow
def test_a_kill_in_mid_extraction_leaves_nothing_that_passes_for_whole():
    process = multiprocessing.get_context("spawn").Process(target=unpack_until_killed)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert not paths.images("medic").exists()
    provide(local="MEDIC.tar.gz")
    assert len(prepared().table) == 192


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (archive({"../outside.jpg": b"x"}), "outside its folder"),
        (ARCHIVE[:-2000], "damaged"),
        (archive({"a": b""}), "holds neither"),
    ],
    ids=["outside", "cut", "other"],
)
def test_a_bad_archive_is_refused(content, cause):
    Path("MEDIC.tar.gz").write_bytes(content)
    with pytest.raises(ReliefbenchError, match=cause):
        provide(local="MEDIC.tar.gz")
    assert not list(Path().rglob("outside.jpg"))


def test_other_content_than_expected_and_unknown_classes_are_refused():
    provide(local="MEDIC.tar.gz")
    with pytest.raises(
        ReliefbenchError, match="the train split has 120 rows, and the dataset's `expect` says 49,353"
    ):
        prepared(expect={"sizes": {"train": 49353}})
    labels = Path("data/raw/medic/MEDIC_dev.tsv")
    labels.write_text(labels.read_text().replace("\tmild", "\tMILD!"))
    with pytest.raises(ReliefbenchError, match='column "damage_severity": found "MILD!"'):
        prepared()


def test_an_unreadable_image_stops_the_reader_unless_it_may_be_skipped():
    provide(local="MEDIC.tar.gz")
    Path("data/images/medic/data/test/3.jpg").write_text("no image")
    Path("data/images/medic/data/test/4.jpg").unlink()
    with pytest.raises(ReliefbenchError, match=r"(?s)test/3\.jpg.*test/4\.jpg.*unreadable_images"):
        prepared()
    assert prepared(unreadable_images="skip").counts["left out: the image cannot be read"] == 2


def encoded(image, kind, **options):
    image.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def half_bright():
    pixels = np.random.default_rng(0).integers(0, 40, (200, 120, 3), np.uint8)
    pixels[:, :60] += 200
    return Image.fromarray(pixels)


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(half_bright().transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


KINDS = {
    **{mode: encoded(half_bright().convert(mode), "PNG") for mode in ("RGB", "L", "P", "RGBA", "LA")},
    "CMYK": encoded(half_bright().convert("CMYK"), "JPEG"),
    "16 bits": encoded(Image.fromarray(np.asarray(half_bright().convert("L")).astype(np.uint16) << 8), "PNG"),
    "MPO": encoded(half_bright(), "MPO", save_all=True, append_images=[Image.new("RGB", (120, 200))]),
    "tiny": encoded(half_bright().resize((4, 6)), "PNG"),
    "truncated": encoded(half_bright(), "JPEG")[:-200],
    "turned": turned(),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_image_loads_upright(kind):
    pixels = np.asarray(images.square(KINDS[kind], kind, 32))
    assert pixels.shape == (32, 32, 3)
    assert pixels[:, :12].mean() > 190
    assert pixels[:, 20:].mean() < 50


def test_an_image_over_the_pixel_limit_or_mostly_lost_is_refused():
    with pytest.raises(ReliefbenchError, match=r"huge\.png: the image is over the limit"):
        images.decode(encoded(Image.new("1", (9000, 9000)), "PNG"), "huge.png", 32)
    with pytest.raises(ReliefbenchError, match="cut short"):
        images.decode(KINDS["truncated"][:2000], "stub.jpg", 32)


def test_a_cut_image_that_passes_the_check_decodes_at_every_scale():
    whole = encoded(half_bright().resize((600, 1000)), "JPEG")

    def decodes(length, side):
        try:
            return bool(images.decode(whole[:length], "cut.jpg", side))
        except images.UnreadableImage:
            return False

    lengths = range(len(whole) * 7 // 10, len(whole) * 8 // 10, len(whole) // 400)
    assert {(decodes(length, 32), decodes(length, 600)) for length in lengths} == {
        (True, True),
        (False, False),
    }


@pytest.mark.slow
def test_make_medic_runs_whole_on_an_archive_with_a_cut_jpeg(empty, server, tiny_encoders):
    with tarfile.open("MEDIC.tar.gz") as packed:
        members = {member.name: packed.extractfile(member).read() for member in packed}
    server.content = archive(members | {"data/validation/5.jpg": KINDS["truncated"][:2000]})
    preset = {name: entries_of("medic")[name, "medic"][0] for name in ("downloads", "datasets")}
    empty.set(
        downloads={"medic": preset["downloads"] | {"urls": [server.url], "gigabytes": 0.001}},
        datasets={"medic": preset["datasets"] | {"expect": {"sizes": {"train": 120, "validation": 24}}}},
    )
    assert "torch" not in empty.run("make --dry-run medic").output
    output = empty.run(f"make medic VENV={sys.prefix} --old-file={sys.prefix}/.pinned").output
    assert not any(b'"torch"' in stamp for stamp in empty.contents("data/stamps/*/*").values())
    assert "data/validation/5.jpg: the file is cut short" in output
    assert len(empty.contents("metrics/medic-full*/*.json")) == 9
    learnt, guessed = (empty.metrics("medic-full", name)["test"] for name in ("pixels-lr", "majority"))
    assert learnt["weighted_f1"] > guessed["weighted_f1"] + 0.2

    features = empty.contents("data/features/medic-pixels.parquet")
    shutil.rmtree(empty / "data/images")  # as after `dvc pull`
    empty.run("python -m stages.features medic-pixels")
    assert empty.contents("data/features/medic-pixels.parquet") == features


def test_encoding_resumes_from_its_last_shard(monkeypatch):
    monkeypatch.setattr(encoders, "SHARD", 50)
    provide(local="MEDIC.tar.gz")
    files, pixels = prepared().table["image"].to_numpy(dtype=object), Encoder(kind="pixels")
    whole = encoders.encode(pixels, files)
    Path(files[120]).rename("away")
    with pytest.raises(ReliefbenchError):
        encoders.encode_in_shards(pixels, files, Path("shards"))
    Path("away").rename(files[120])
    Path(files[0]).unlink()  # its shard is done, so it is not read again
    assert np.array_equal(encoders.encode_in_shards(pixels, files, Path("shards")), whole)
