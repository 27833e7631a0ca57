"""A person at a real browser, on a laptop or a phone."""

import json
import time

from tests.desk.desks import eventually

PHONE_WIDTH = 360
# Longer than the moment within which a page takes a tap for the second of a double tap.
MOMENT_SECONDS = 0.55
# Between the page and the desk: saves wait while `held`, and the next `lost` answers never arrive.
_LINE = """
window.line = { held: false, lost: 0 };
const realFetch = window.fetch;
window.fetch = async (address, options) => {
  if (options?.method !== "POST" || address === "/label") return realFetch(address, options);
  while (line.held) await new Promise((resolve) => setTimeout(resolve, 20));
  const response = await realFetch(address, options);
  if (line.lost && line.lost--) throw new TypeError("Failed to fetch");
  return response;
};
"""
# A tap that the page ignores is seen on its way down, and not on its way back up.
_TAPS = """
window.taps = { made: 0, taken: 0 };
addEventListener("click", () => taps.made++, { capture: true });
addEventListener("click", () => taps.taken++);
"""


class Browser:
    def __init__(self, driver, *, is_phone=False):
        self.driver = driver
        self.is_phone = is_phone
        size = {"width": PHONE_WIDTH, "height": 740} if is_phone else {"width": 1200, "height": 900}
        self.command("Emulation.setDeviceMetricsOverride", **size, deviceScaleFactor=1, mobile=is_phone)
        self.command("Page.addScriptToEvaluateOnNewDocument", source=_LINE + _TAPS)

    def command(self, name, **parameters):
        return self.driver.execute_cdp_cmd(name, parameters)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].find((each) => each.checkVisibility())"
        return eventually(lambda: self.run(script, selector))

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0])?.innerText ?? ''", selector)

    def sees(self, words, selector="body"):
        eventually(lambda: words in self.text(selector))

    def is_on_screen(self, selector):
        """Whether a tap at an element's middle would reach it, with no scrolling."""
        script = """const box = arguments[0].getBoundingClientRect();
            const topmost = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return arguments[0].contains(topmost)"""
        return self.run(script, self.find(selector))

    def tap(self, selector, times=1, seconds_between=0.1):
        """Tap where an element is. Further taps go to the same place, whatever is there by then.

        A page that has just moved by itself ignores taps for a moment, and a person then tries again.
        """
        for _ in range(3):
            self._tap(selector, times, seconds_between)
            if self.is_waiting() or not self.run("return window.taps?.made && !taps.taken"):
                return

    def _tap(self, selector, times, seconds_between):
        from selenium.webdriver import ActionChains

        self.pause()
        self.run("window.taps = { made: 0, taken: 0 }")
        self.run("arguments[0].scrollIntoView({block: 'center'})", self.find(selector))
        taps = ActionChains(self.driver, duration=0).move_to_element(self.find(selector)).click()
        for _ in range(times - 1):
            taps.pause(seconds_between).click()
        taps.perform()

    def pause(self):
        eventually(
            lambda: self.run("return !document.querySelector('[aria-busy=true]')") or self.is_waiting()
        )
        time.sleep(MOMENT_SECONDS)

    def is_waiting(self):
        """Whether a save waits for the line, or for the person's answer."""
        return self.run("return window.line?.held || Boolean(document.querySelector('.failure'))")

    def type(self, keys):
        from selenium.webdriver import ActionChains

        ActionChains(self.driver).send_keys(keys).perform()

    def hold_saves(self, is_held=True):
        self.run("line.held = arguments[0]", is_held)

    def lose_next_answer(self):
        self.run("line.lost = 1")

    def go_to(self, page):
        self.run("scrollTo(0, 0)")
        self.run("arguments[0].click()", self.driver.find_element("link text", page))
        eventually(lambda: page in self.driver.title)

    def sign_in(self, url, name):
        self.command("Network.clearBrowserCookies")
        self.driver.get(url)
        self.find("dialog input")
        self.type(f"{name}\n")
        self.sees(name, "#who")

    def is_too_wide(self):
        return self.run("return document.documentElement.scrollWidth") > PHONE_WIDTH

    def addresses_asked(self):
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        asked = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return {each["request"]["url"] for each in asked if each["documentURL"].startswith("http")}

    def script_errors(self):
        return [entry for entry in self.driver.get_log("browser") if entry["source"] != "network"]
