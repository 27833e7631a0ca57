"""A day's work at a real server: Clinic at a laptop with the keyboard, and Depot on a phone in dark mode."""

from contextlib import ExitStack

import pytest

from tests.desk.desks import Server, as_csv, eventually, invented

pytestmark = pytest.mark.slow
TRAPPED = "We are trapped <img src=x onerror=alert(1)> at the mill"
FIRST = '.entry[data-id="1"]'


def test_a_days_work_by_two_people_across_a_restart(tmp_path, model_file, laptop, phone):
    clinic, depot = laptop, phone
    inbox = tmp_path / "inbox.csv"
    inbox.write_bytes(as_csv(["text"], [TRAPPED], *zip(invented(20, ["thirsty", "thanks"]))))
    depot.command("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])

    with ExitStack() as stack:
        server = stack.enter_context(Server(tmp_path / "flood.db", "--model", model_file, "--inbox", inbox))
        clinic.sign_in(server.url, "Clinic")
        clinic.sees("21 to do, the most urgent first")
        assert clinic.text(".entry .text") == TRAPPED
        depot.sign_in(server.url, "Depot")
        assert depot.find("body").value_of_css_property("background-color") == "rgba(14, 16, 18, 1)"

        # The desk dies while Depot writes a note. The note waits, and is saved when the desk is back.
        depot.tap(f"{FIRST} [data-action=open]")
        depot.find(f"{FIRST} textarea").send_keys("Boat sent")
        server.kill()
        depot.tap(f"{FIRST} form .primary")
        depot.sees("Not saved. The desk did not answer", ".failure")
        clinic.sees("No connection to the desk")
        server = stack.enter_context(Server(tmp_path / "flood.db", "--port", server.port))
        depot.tap(".failure .primary")
        clinic.sees("Boat sent", FIRST)

        clinic.type("jt")
        depot.sees("Clinic has it", FIRST)
        clinic.pause()
        clinic.type("d")
        depot.sees("Done by Clinic", FIRST)
        eventually(lambda: server.person("A program").exported(1)["status"] == "done")

        for page in ("Label", "Add", "Summary", "Codebook", "Export"):
            depot.go_to(page)
            assert not depot.is_too_wide(), page
        for person in (clinic, depot):
            assert all(url.startswith((server.address, "data:", "blob:")) for url in person.addresses_asked())
            assert person.script_errors() == []
