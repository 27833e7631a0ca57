"""A day's work in real browsers: Clinic at a laptop with the keyboard, and Depot on a phone in dark mode."""

import json
import re
from contextlib import ExitStack

import pytest

from tests.browsers import chromium
from tests.desk.desks import Server, as_csv, csv_rows, eventually, invented

pytestmark = pytest.mark.slow
TRAPPED = "We are trapped <img src=x onerror=alert(1)> at the mill, call 3712 3456"
ARABIC = "نحتاج إلى الماء في المخيم"


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        def shown():
            return [
                each for each in self.driver.find_elements("css selector", selector) if each.is_displayed()
            ]

        return eventually(shown)[0]

    def text(self, selector):
        script = "return document.querySelector(arguments[0])?.innerText ?? ''"
        return self.driver.execute_script(script, selector)

    def sees(self, words, selector="body"):
        eventually(lambda: words in self.text(selector))

    def tap(self, selector):
        control = self.find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", control)
        control.click()

    def type(self, keys):
        from selenium.webdriver import ActionChains

        ActionChains(self.driver).send_keys(keys).perform()

    def go_to(self, page):
        self.driver.find_element("link text", page).click()
        eventually(lambda: self.driver.title.startswith(page))

    def sign_in(self, url, name):
        self.driver.get(url)
        self.find("dialog input")
        self.type(f"{name}\n")
        self.sees(name, "#who")

    def upload(self, file):
        self.go_to("Add")
        self.find("[type=file]").send_keys(str(file))
        self.tap("#upload button")

    def is_too_wide(self):
        return self.driver.execute_script("return document.documentElement.scrollWidth > 360")

    def addresses_asked(self):
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        asked = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return {each["request"]["url"] for each in asked if each["documentURL"].startswith("http")}


def test_a_days_work_by_two_people_across_a_restart(tmp_path, model_file):
    rows = [("Contenu", "place"), (TRAPPED, "Mill"), (ARABIC, "Camp")]
    rows += [(text, "Town") for text in invented(20, ["thirsty", "thanks"])]
    inbox = tmp_path / "inbox.csv"
    inbox.write_bytes(as_csv(*rows))
    first = '.entry[data-ids="1"]'

    with ExitStack() as stack:
        clinic, depot = (Browser(stack.enter_context(chromium())) for _ in range(2))
        clinic.driver.set_window_size(1200, 900)
        downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
        clinic.driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
        depot.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
        depot.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
        server = stack.enter_context(Server(tmp_path / "flood.db", "--model", model_file))

        # The first export, whose column of messages has an unusual name.
        clinic.sign_in(server.url, "Clinic")
        clinic.sees("This desk has no messages yet")
        clinic.upload(inbox)
        clinic.sees("Which column holds the messages?")
        clinic.type("\n")
        clinic.sees("added 22 new messages")
        eventually(lambda: server.person("A program").status()["sorted"] == 22)
        clinic.go_to("Inbox")
        assert clinic.text(".entry .text") == TRAPPED
        depot.sign_in(server.url, "Depot")
        assert depot.find('.entry[data-ids="2"] .text').value_of_css_property("direction") == "rtl"
        assert depot.find("body").value_of_css_property("background-color") == "rgba(14, 16, 18, 1)"

        # Both have the first message open, and Clinic saves first.
        depot.tap(f"{first} [data-action=edit]")
        depot.tap(f"{first} [value=food]")
        clinic.type("jo")
        clinic.find(f"{first} form")
        clinic.type("\t\t\t\t \t\tBoat sent\t\n")  # past two buttons and rescue to water, and on to the note
        clinic.sees("by Clinic", first)
        assert "water" in clinic.text(f"{first} .facts")
        depot.tap(f"{first} form .primary")
        depot.sees("Clinic labelled it rescue, water", ".failure")
        depot.tap(".failure .primary")
        depot.sees("by Depot", first)
        assert "Boat sent" in depot.text(first)
        assert not depot.is_too_wide()

        # Clinic cannot close it without seeing that. Then she closes it, undoes that, and closes it again.
        clinic.type("d")
        clinic.sees("Depot labelled it rescue, food", ".failure")
        clinic.type("\t\n")
        clinic.sees("Done by Clinic", first)
        clinic.type("u")
        clinic.find(f"{first} [data-action=done]")
        clinic.type("d")
        clinic.sees("Done by Clinic", first)

        # Both label, and never the same message.
        shown = []
        for person in (clinic, depot):
            person.go_to("Label")
            shown.append(person.find("#text").text)
        clinic.type("2\n")
        clinic.sees("Saved: water", "#toast")
        eventually(lambda: clinic.text("#text") not in shown)
        shown.append(clinic.text("#text"))
        clinic.type("s")
        clinic.sees("Skipped", "#toast")
        assert len(set(shown)) == 3
        assert not depot.is_too_wide()

        # The desk dies. Depot's answer waits, and is saved when it is back.
        server.kill()
        depot.tap("[name=none]")
        depot.sees("Not saved. The desk did not answer", ".failure")
        server = stack.enter_context(Server(tmp_path / "flood.db", "--port", server.port))
        depot.tap(".failure .primary")
        depot.sees("Saved: none of these", "#toast")
        depot.sees("The team has labelled 3 messages")

        # The next export repeats the first, and someone else has sent the words of the finished message.
        inbox.write_bytes(as_csv(*rows, (TRAPPED, "Bridge")))
        clinic.upload(inbox)
        clinic.sees("added 1 new message. 22 were here already")
        depot.go_to("Inbox")
        assert "Clinic marked that message as done" in depot.text('.entry[data-ids="23"]')

        clinic.go_to("Codebook")
        clinic.tap("[data-action=add]")
        clinic.type("gratitude\t\t\t\tthanks")
        clinic.tap("#codebook .primary")
        clinic.sees("gratitude", ".labels")
        eventually(lambda: server.person("A program").rows(label="gratitude"))

        for page in ("Add", "Codebook", "Export", "Summary"):
            depot.go_to(page)
            assert not depot.is_too_wide()
        assert depot.find("#column img").get_property("naturalWidth")
        assert re.search(r"Bridge\s+1\s+1\s+0", depot.text("#column tbody"))

        clinic.go_to("Export")
        clinic.tap("[data-export=shared] [value=place]")
        clinic.tap("[data-export=shared] [value=csv]")
        (download,) = eventually(lambda: list(tmp_path.glob("flood-shared-*.csv")))
        assert csv_rows(download.read_bytes())[0] == {
            "text": TRAPPED.replace("3712 3456", "[phone]"),
            "labels": "rescue; food",
            "guessed_labels": "",
            "status": "done",
            "place": "Mill",
        }

        for person in (clinic, depot):
            assert all(url.startswith((server.address, "data:", "blob:")) for url in person.addresses_asked())
            assert [entry for entry in person.driver.get_log("browser") if entry["source"] != "network"] == []
