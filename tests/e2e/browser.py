"""Headless Chromium that talks to nothing but the page."""
import json
import os

from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from waiting import wait_until

# Runs before the page's scripts, and stands between them and the network. RULES is filled in.
INTERCEPTOR = """
window.intercepted = { rules: RULES, sent: [], held: [], deadlines: [] };
window.plain = { fetch: fetch.bind(window), timeout: AbortSignal.timeout.bind(AbortSignal) };
AbortSignal.timeout = (milliseconds) => {
  const early = new AbortController();
  intercepted.deadlines.push(early);
  return AbortSignal.any([plain.timeout(milliseconds), early.signal]);
};
window.fetch = async (path, options) => {
  const url = `${path}?${options.headers["Thresher-Query"]}`;
  intercepted.sent.push(url);
  const ruleFor = () => intercepted.rules.findLast(({ part }) => url.includes(part)) ?? {};
  const pause = (start) => new Promise((resolve, reject) => {
    start(resolve);
    options.signal.addEventListener("abort", () => reject(options.signal.reason));
  });
  if (ruleFor().seconds) await pause((resume) => setTimeout(resume, 1000 * ruleFor().seconds));
  if (ruleFor().hold) await pause((resume) => intercepted.held.push({ url, resume }));
  const { fail, status, body } = ruleFor();
  if (fail && !status) throw new TypeError("Failed to fetch");
  return fail ? new Response(body, { status }) : plain.fetch(path, options);
};
"""


def start_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for flag in (
        "--headless=new",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=1280,900",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium's sandbox refuses to run as root.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.ignore_local_proxy_environment_variables()
    return webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)


class Requests:
    """Delays, holds or fails those of the page's requests whose URL contains `part`, such as "api/history".

    The parameters count as part of the URL, though the page sends them in a header.
    A rule lasts until release(), through reloads too, and can be set before the page opens. The latest wins.
    """

    def __init__(self, browser):
        self.browser = browser
        self.rules = []
        self.script = None
        self._install()

    def delay(self, part, seconds):
        self._add(part=part, seconds=seconds)

    def hold(self, part):
        self._add(part=part, hold=True)

    def fail(self, part, status=None, error=None):
        """As a lost connection, or with a `status` as a proxy's page, or with an `error` too as the API's."""
        self._add(part=part, fail=True, status=status, body=json.dumps({"error": error}) if error else "<p>")

    def release(self, part=""):
        """Drops the rules that contain `part`. Its held requests go on, or fail if another rule says so."""
        self.rules = [rule for rule in self.rules if part not in rule["part"]]
        self._install()
        self.browser.execute_script(
            "for (const { url, resume } of intercepted.held) if (url.includes(arguments[0])) resume()", part
        )

    def time_out(self):
        """Ends the page's patience with every request that it has made, without the wait."""
        self.browser.execute_script("for (const deadline of intercepted.deadlines) deadline.abort()")

    def sent(self, part):
        """The URLs that the page has asked for since it was loaded."""
        return [url for url in self.browser.execute_script("return intercepted.sent") if part in url]

    def wait_for(self, part, count=1):
        wait_until(lambda: len(self.sent(part)) >= count, f"{count} requests for {part}")

    def close(self):
        if self.script:
            self.browser.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", self.script)

    def _add(self, **rule):
        self.rules.append(rule)
        self._install()

    def _install(self):
        self.close()
        source = INTERCEPTOR.replace("RULES", json.dumps(self.rules))
        self.script = self.browser.execute_cdp_cmd(
            "Page.addScriptToEvaluateOnNewDocument", {"source": source}
        )
        self.browser.execute_script("if (window.intercepted) intercepted.rules = arguments[0]", self.rules)


class Page:
    def __init__(self, browser):
        self.browser = browser
        self.requests = Requests(browser)
        self.errors()

    def close(self):
        self.browser.get("about:blank")
        self.requests.close()
        self.browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})

    def set_screen(self, width, height=740, scheme="light"):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def fits_screen(self):
        return self.browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")

    def open(self, link):
        self.browser.get(link)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].filter(node => node.checkVisibility())"
            ".map(node => node.textContent)",
            selector,
        )

    def wait_for(self, selector, text=""):
        wait_until(lambda: any(text in each for each in self.texts(selector)), f"{text!r} in {selector}")

    def wait_for_none(self, selector):
        wait_until(lambda: not self.texts(selector), f"{selector} to go")

    def choose(self, group, value):
        self.click(f'#{group} label:has([value="{value}"])')

    def click(self, selector):
        self.wait_for(selector)
        self.browser.find_element(By.CSS_SELECTOR, selector).click()

    def type(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def errors(self):
        return [entry["message"] for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"]
