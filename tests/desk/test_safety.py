import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from reliefbench.desk.database import Database
from reliefbench.desk.server import Address, serve
from reliefbench.errors import ReliefbenchError
from tests.desk.desks import TOKEN, Desk, as_csv
from tests.desk.files import previewed


def every_request(desk):
    routes = [route for route in desk.client.app.routes if hasattr(route, "methods")]
    return [("GET", "/static/desk.js"), *((max(route.methods - {"HEAD"}), route.path) for route in routes)]


@pytest.mark.parametrize("header", [None, "Bearer wrong", "Bearer", "Basic YTp3cm9uZw==", "Basic ?", TOKEN])
def test_every_address_needs_the_token(desk, header):
    headers = {"Authorization": header} if header else {}
    for method, path in [*every_request(desk), ("GET", "/?token=wrong"), ("GET", "/?token=é")]:
        assert desk.client.request(method, path, headers=headers).status_code == 401, path


def test_the_token_works_as_a_password_and_from_the_printed_address_as_a_cookie(desk):
    assert desk.client.get("/", auth=("anyone", TOKEN)).status_code == 200
    response = desk.client.get(f"/?token={TOKEN}")
    assert response.headers["location"] == "/"
    assert "HttpOnly" in response.headers["set-cookie"]
    assert "SameSite=lax" in response.headers["set-cookie"]
    assert desk.client.get("/").status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://testserver:81"},
        {"Origin": "null"},
    ],
)
def test_another_site_cannot_make_a_browser_change_anything(desk, headers):
    desk.client.get(f"/?token={TOKEN}")
    for method, path in every_request(desk):
        if method == "POST":
            assert desk.client.post(path, json={"text": "help"}, headers=headers).status_code == 403
    own_page = {"Origin": "http://testserver"}
    assert desk.client.post("/api/messages", json={"text": "help"}, headers=own_page).json()["number"] == 1


def test_what_people_write_stays_text_on_every_page(desk):
    markup = '"><img src=x>'
    desk.clinic.headers["Cookie"] = "reliefbench_name=%22%3E%3Cimg%20src%3Dx%3E"
    desk.clinic.upload(as_csv(["text", f"place{markup}"], [markup, markup]), "<img src=x>.csv")
    desk.clinic.change("note", 1, note=markup)
    desk.clinic.edit_codebook([{"name": markup, "words": "img", "description": markup}])
    desk.settle()
    for method, path in every_request(desk)[1:]:
        if method == "GET":
            response = desk.clinic.get(
                path.format(table="place", number=1), id=1, message=1, opened="", search=markup
            )
            assert response.status_code == 200, path
            assert "<img src=x" not in response.text or "html" not in response.headers["content-type"]
            assert "script-src 'self'" in response.headers["content-security-policy"]
    preview = previewed(desk.clinic, as_csv([markup, f"2{markup}"], [markup, markup]), text=markup)
    assert "<img src=x" not in preview["html"]


def test_bodies_and_uploads_have_limits(desk, monkeypatch):
    monkeypatch.setattr("reliefbench.desk.screens.add.UPLOAD_MEGABYTES", 1)
    assert "limit of 1 MB" in desk.clinic.upload(b"text\n" + b"help\n" * 300_000).json()["error"]
    without_a_length = (b" " * 1_000_000 for _ in range(3))
    response = desk.client.post("/api/messages", content=without_a_length, headers=desk.clinic.headers)
    assert (response.status_code, desk.clinic.status()["messages"]) == (413, 0)


def test_only_its_owner_can_read_the_database(desk):
    desk.clinic.send("help")
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in desk.path.parent.glob("flood.db*")}
    assert modes == {"flood.db": 0o600}


@pytest.mark.parametrize(
    ("address", "token", "words"),
    [
        (
            Address("0.0.0.0"),
            "",
            "--certificate and --key or, on a network that you trust, add --unencrypted",
        ),
        (Address("0.0.0.0", unencrypted=True), "secret", "RELIEFBENCH_TOKEN has 6 characters"),
        (Address(certificate=Path("missing.pem")), "", "missing.pem cannot be used"),
    ],
)
def test_other_computers_are_served_only_on_purpose(tmp_path, monkeypatch, address, token, words):
    monkeypatch.setenv("RELIEFBENCH_TOKEN", token)
    monkeypatch.setattr("socket.create_server", None)  # so that nothing could listen if the check failed
    with pytest.raises(ReliefbenchError, match=words):
        serve(tmp_path / "flood.db", address)
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_no_desk_is_left_alone(tmp_path):
    (tmp_path / "inbox.csv").write_text("text\n" + "help\n" * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE messages (text)")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for file in before:
        with pytest.raises(ReliefbenchError, match="is not a desk"):
            Desk(file)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_new_desk_does_not_take_the_log_of_one_that_was_moved(tmp_path):
    (tmp_path / "flood.db-wal").write_bytes(b"the latest work")
    with pytest.raises(ReliefbenchError, match="Put the two files together"):
        Desk(tmp_path / "flood.db")


def test_a_later_format_is_refused(desk):
    with closing(sqlite3.connect(desk.path)) as connection:
        connection.execute("PRAGMA user_version = 3")
    with pytest.raises(ReliefbenchError, match=r"format version 3.*Install a newer"):
        Database(desk.path)
