import pytest

from reliefbench.triage.first_model import start
from tests.browsers import chromium
from tests.desk.browsing import Browser
from tests.desk.desks import CODES, Desk


@pytest.fixture
def model_file(tmp_path):
    start(CODES, tmp_path / "today.zip", words_only=True)
    return tmp_path / "today.zip"


@pytest.fixture
def desk(tmp_path, model_file):
    return Desk(tmp_path / "flood.db", model_file)


@pytest.fixture(scope="module")
def laptop():
    with chromium() as driver:
        yield Browser(driver)


@pytest.fixture(scope="module")
def phone():
    with chromium() as driver:
        yield Browser(driver, is_phone=True)


@pytest.fixture
def url(desk, laptop, phone):
    """The address of `desk` for the two browsers, in which no script may fail."""
    with desk.served() as address:
        yield address
        for browser in (laptop, phone):
            browser.driver.get("about:blank")
    assert laptop.script_errors() + phone.script_errors() == []
