"""Firefox, watched as Chromium is. Selenium drives it, as Playwright needs a build of its own."""

import re

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from harness.browsers import BUSY, LINE_PATH, UNTIL_QUIET, is_outside, program

PATIENCE_S = 90
_REDRAWN = (
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
    exceptions.StaleElementReferenceException,
)
_KEEP_PICKER = """HTMLInputElement.prototype.click = function () {
    delete HTMLInputElement.prototype.click;
    document.body.append(Object.assign(this, { id: "picker" }));
}"""


class Firefox(webdriver.Firefox):
    """What goes wrong in it is added to `faults`. A place is a CSS selector, or an XPath."""

    def __init__(self, faults, downloads):
        options = webdriver.FirefoxOptions()
        options.binary_location = program("Firefox", "firefox-esr", "firefox")
        options.enable_bidi = True
        options.add_argument("--headless")
        options.set_preference("browser.download.folderList", 2)  # which means the next setting
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        super().__init__(options, webdriver.FirefoxService(program("geckodriver", "geckodriver")))
        self.set_window_size(1440, 1000)
        self.set_script_timeout(PATIENCE_S)
        self._watch(faults)

    def _watch(self, faults):
        def check_message(entry):
            if entry.level == "error":
                faults.append(entry.text)

        def check_request(event):
            if is_outside(url := event["request"]["url"]):
                faults.append(f"outside request to {url}")

        def check_response(event):  # Chromium logs these as errors, and Firefox does not.
            if (status := event["response"]["status"]) >= 400:
                faults.append(f"{status} from {event['request']['url']}")

        self.script.add_console_message_handler(check_message)
        self.script.add_javascript_error_handler(check_message)
        self.network.add_event_handler("before_request", check_request)
        self.network.add_event_handler("response_started", check_response)

    def until(self, condition, what):
        wait = WebDriverWait(self, PATIENCE_S, 0.1, _REDRAWN)
        return wait.until(lambda _: condition(), f"Waited in vain for {what}")

    def shown(self, place):
        found = self.find_elements(By.XPATH if place.startswith("/") else By.CSS_SELECTOR, place)
        return [each for each in found if each.is_displayed()]

    def find(self, place):
        return self.until(lambda: self.shown(place), place)[0]

    def read(self, place, pattern):
        """Wait until the text at a place has this pattern in it, and give that text."""

        def matching():
            return [text for each in self.shown(place) if re.search(pattern, text := each.text)]

        return self.until(matching, f"{pattern} in {place}")[0]

    def reach(self, pattern):
        """Wait until the address has this pattern in it, and its page is drawn."""
        self.until(lambda: re.search(pattern, self.current_url), f"{pattern} in the address")
        self.until(lambda: self.find_elements(By.TAG_NAME, "h1"), "a heading")
        self.execute_script(f"return ({UNTIL_QUIET})(arguments[0])", BUSY)

    def click(self, place):
        self.until(lambda: self.centred(place).click() or True, f"a click on {place}")

    def press(self, text, within=""):
        """Click the button, link, tab or option that has this text."""
        kinds = "self::button or self::a or self::summary or @role='option'"
        self.click(f"{within}//*[{kinds}][normalize-space()='{text}']")

    def box(self, label):
        labelled = f"@id=//label[normalize-space()='{label}']/@for or @aria-label='{label}'"
        return self.centred(f"//input[{labelled}]")

    def choose(self, label, option):
        self.box(label).click()
        self.press(option, within="//*[@role='listbox']")

    def upload(self, path):
        """WebDriver cannot answer a file dialog, but can fill the input that would open it."""
        self.execute_script(_KEEP_PICKER)
        self.click(".dropzone")
        self.find("#picker").send_keys(str(path))
        self.execute_script("document.getElementById('picker').remove()")

    def drag_line(self, graph, to, axis):
        """Drag a chart's line with the mouse, to a value on its axis."""
        plot = self.centred(f"#{graph} .js-plotly-plot")
        start, end, y = self.execute_script(f"return ({LINE_PATH})(...arguments)", plot, [to, axis])
        actions = ActionBuilder(self)
        mouse = actions.pointer_action.move_to_location(start, y).pointer_down()
        mouse.move_to_location((start + end) / 2, y).move_to_location(end, y).pointer_up()
        actions.perform()

    def open_afresh(self, url):
        """Go on in a tab that shares no cookie, storage or cache with the last."""
        profile = self.browser.create_user_context()
        self.switch_to.window(self.browsing_context.create(type="tab", user_context=profile))
        self.get(url)

    def centred(self, place):
        found = self.find(place)
        self.execute_script("arguments[0].scrollIntoView({ block: 'center' })", found)
        return found
