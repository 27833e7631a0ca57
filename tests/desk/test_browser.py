"""A day's work in real browsers: Ana at a laptop with the keyboard, and Ben on a phone in dark mode."""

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
        ana, ben = (Browser(stack.enter_context(chromium())) for _ in range(2))
        ana.driver.set_window_size(1200, 900)
        downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
        ana.driver.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
        phone = {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True}
        ben.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
        dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
        ben.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
        server = stack.enter_context(Server(tmp_path / "flood.db", "--model", model_file))

        # The first export, whose column of messages has an unusual name.
        ana.sign_in(server.url, "Ana")
        ana.sees("This desk has no messages yet")
        ana.upload(inbox)
        ana.sees("Which column holds the messages?")
        ana.type("\n")
        ana.sees("added 22 new messages")
        eventually(lambda: server.person("A program").status()["sorted"] == 22)
        ana.go_to("Inbox")
        assert ana.text(".entry .text") == TRAPPED
        ben.sign_in(server.url, "Ben")
        assert ben.find('.entry[data-ids="2"] .text').value_of_css_property("direction") == "rtl"
        assert ben.find("body").value_of_css_property("background-color") == "rgba(14, 16, 18, 1)"

        # Both have the first message open, and Ana saves first.
        ben.tap(f"{first} [data-action=edit]")
        ben.tap(f"{first} [value=food]")
        ana.type("jo")
        ana.find(f"{first} form")
        ana.type("\t\t\t\t \t\tBoat sent\t\n")  # past two buttons and rescue to water, and on to the note
        ana.sees("by Ana", first)
        assert "water" in ana.text(f"{first} .facts")
        ben.tap(f"{first} form .primary")
        ben.sees("Ana labelled it rescue, water", ".failure")
        ben.tap(".failure .primary")
        ben.sees("by Ben", first)
        assert "Boat sent" in ben.text(first)
        assert not ben.is_too_wide()

        # Ana cannot close it without seeing that. Then she closes it, undoes that, and closes it again.
        ana.type("d")
        ana.sees("Ben labelled it rescue, food", ".failure")
        ana.type("\t\n")
        ana.sees("Done by Ana", first)
        ana.type("u")
        ana.find(f"{first} [data-action=done]")
        ana.type("d")
        ana.sees("Done by Ana", first)

        # Both label, and never the same message.
        shown = []
        for person in (ana, ben):
            person.go_to("Label")
            shown.append(person.find("#text").text)
        ana.type("2\n")
        ana.sees("Saved: water", "#toast")
        eventually(lambda: ana.text("#text") not in shown)
        shown.append(ana.text("#text"))
        ana.type("s")
        ana.sees("Skipped", "#toast")
        assert len(set(shown)) == 3
        assert not ben.is_too_wide()

        # The desk dies. Ben's answer waits, and is saved when it is back.
        server.kill()
        ben.tap("[name=none]")
        ben.sees("Not saved. The desk did not answer", ".failure")
        server = stack.enter_context(Server(tmp_path / "flood.db", "--port", server.port))
        ben.tap(".failure .primary")
        ben.sees("Saved: none of these", "#toast")
        ben.sees("The team has labelled 3 messages")

        # The next export repeats the first, and someone else has sent the words of the finished message.
        inbox.write_bytes(as_csv(*rows, (TRAPPED, "Bridge")))
        ana.upload(inbox)
        ana.sees("added 1 new message. 22 were here already")
        ben.go_to("Inbox")
        assert "Ana marked that message as done" in ben.text('.entry[data-ids="23"]')

        ana.go_to("Codebook")
        ana.tap("[data-action=add]")
        ana.type("gratitude\t\t\t\tthanks")
        ana.tap("#codebook .primary")
        ana.sees("gratitude", ".labels")
        eventually(lambda: server.person("A program").rows(label="gratitude"))

        for page in ("Add", "Codebook", "Export", "Summary"):
            ben.go_to(page)
            assert not ben.is_too_wide()
        assert ben.find("#column img").get_property("naturalWidth")
        assert re.search(r"Bridge\s+1\s+1\s+0", ben.text("#column tbody"))

        ana.go_to("Export")
        ana.tap("[data-export=shared] [value=place]")
        ana.tap("[data-export=shared] [value=csv]")
        (download,) = eventually(lambda: list(tmp_path.glob("flood-shared-*.csv")))
        assert csv_rows(download.read_bytes())[0] == {
            "text": TRAPPED.replace("3712 3456", "[phone]"),
            "labels": "rescue; food",
            "guessed_labels": "",
            "status": "done",
            "place": "Mill",
        }

        for person in (ana, ben):
            assert all(url.startswith((server.address, "data:", "blob:")) for url in person.addresses_asked())
            assert [entry for entry in person.driver.get_log("browser") if entry["source"] != "network"] == []
