"""`suggest` and `adapt` on photos."""

import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

from reliefbench import Model, ReliefbenchError, Task, TrainingData, adapt, suggest
from reliefbench.config.networks import Encoder
from reliefbench.models.encoders.vectors import encode_images
from reliefbench.models.features.frozen import Frozen

COLOURS = {"fire": (220, 40, 20), "flood": (20, 60, 220), "forest": (30, 200, 40)}


def write_photos(folder, kinds, count, seed):
    folder.mkdir(parents=True)
    random = np.random.default_rng(seed)
    paths = []
    for kind in kinds:
        for number in range(count):
            pixels = np.clip(random.normal(COLOURS[kind], 25, (24, 32, 3)), 0, 255).astype(np.uint8)
            paths.append(str(folder / f"{kind} {number}.png"))
            Image.fromarray(pixels).save(paths[-1])
    return paths


@pytest.fixture
def model(tmp_path, tiny_encoders):
    paths = write_photos(tmp_path / "past", ["fire", "flood"], 3, seed=0)
    task = Task("multiclass", ["scene"], {"scene": ["fire", "flood"]}, input="image")
    training_data = TrainingData(task, encode_images(paths), np.repeat([[0], [1]], 3, axis=0), "macro_f1")
    head = Model({"kind": "lr"}, {"kind": "frozen", "encoder": "dinov2"}).learn(training_data)
    return Frozen.around(Encoder(kind="dinov2-small").model_dump(), head)


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "event/photos", COLOURS, 5, seed=1)


def fill_in(path):
    """Label each row as a person would, in the workbook itself."""
    book = openpyxl.load_workbook(path)
    header = [cell.value for cell in book.active[1]]
    for row in book.active.iter_rows(min_row=2):
        row[header.index("scene")].value = row[header.index("image")].value.split("/")[-1].split()[0]
    book.save(path)


def test_a_sheet_shows_each_photo_once_in_its_own_row(tmp_path, model, photos):
    shutil.copy(photos[0], tmp_path / "event/photos/fire copy.png")
    assert suggest(model, tmp_path / "event/photos", tmp_path / "sheet.xlsx") == 15
    sheet = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active
    header = [cell.value for cell in sheet[1]]
    assert len(sheet._images) == 15
    for picture in sheet._images:
        assert header[picture.anchor._from.col] == "thumbnail"
        path = sheet.cell(picture.anchor._from.row + 1, header.index("image") + 1).value
        assert Image.open(picture.ref).getpixel((9, 9)) == pytest.approx(
            np.mean(Image.open(tmp_path / path), axis=(0, 1)), abs=70
        )


@pytest.mark.parametrize("moved", ["sheet", "folder"])
def test_the_photos_are_found_when_the_sheet_comes_back(tmp_path, model, photos, moved):
    pd.DataFrame({"image": [path.split("event/")[1] for path in photos]}).to_csv(tmp_path / "event/list.csv")
    sheet = tmp_path / "event/sheets/sheet.xlsx"
    suggest(model, tmp_path / "event/list.csv", sheet)
    fill_in(sheet)
    if moved == "sheet":
        sheet = sheet.rename(tmp_path / "returned.xlsx")
    else:
        sheet = (tmp_path / "event").rename(tmp_path / "elsewhere") / "sheets/sheet.xlsx"

    adapted = adapt(model, sheet).model
    new_photos = write_photos(tmp_path / "new", COLOURS, 1, seed=2)
    assert adapted.predict(new_photos)["scene"].tolist() == list(COLOURS)


def test_a_photo_that_has_a_label_is_not_suggested_again_under_another_name(tmp_path, model, photos):
    sheet = tmp_path / "sheet.xlsx"
    suggest(model, tmp_path / "event/photos", sheet, count=6)
    fill_in(sheet)
    renamed = shutil.copytree(tmp_path / "event/photos", tmp_path / "second day")
    assert suggest(model, renamed, tmp_path / "next.csv", labelled=[sheet]) == 9
    assert suggest(adapt(model, sheet).model, renamed, tmp_path / "next.csv") == 9


def test_a_labelled_photo_that_is_gone_is_named_with_its_row(tmp_path, model, photos):
    suggest(model, tmp_path / "event/photos", tmp_path / "sheet.xlsx", count=2)
    fill_in(tmp_path / "sheet.xlsx")
    shutil.rmtree(tmp_path / "event")
    with pytest.raises(ReliefbenchError, match="row 2, 3: the photo is not there"):
        adapt(model, tmp_path / "sheet.xlsx")
