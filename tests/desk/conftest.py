import pytest

from reliefbench.triage.first_model import start
from tests.desk.desks import CODES, Desk


@pytest.fixture
def model_file(tmp_path):
    start(CODES, tmp_path / "today.zip", words_only=True)
    return tmp_path / "today.zip"


@pytest.fixture
def desk(tmp_path, model_file):
    return Desk(tmp_path / "flood.db", model_file)
