"""A user's moves in a real browser."""

from playwright.sync_api import expect


class Dashboard:
    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.outside_requests = []
        page.set_default_timeout(60_000)
        page.route(lambda url: not url.startswith(address), self._refuse)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")

    def sign_in(self, name, password):
        self.page.get_by_label("User name").fill(name)
        self.page.get_by_label("Password").fill(password)
        self.page.get_by_role("button", name="Sign in").click()

    def settle(self):
        """Widgets take the place of their skeletons after the run, and move what lies below."""
        self.page.wait_for_timeout(300)
        drawn = "[data-test-script-state=notRunning]:not(:has([data-testid=stSkeleton]))"
        self.page.locator(drawn).wait_for()
        self.page.wait_for_function(
            "[...document.querySelectorAll('details')].every(at => !at.getAnimations().length)"
        )

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def click(self, name, role="button"):
        self.settle()
        self.page.get_by_role(role, name=name).first.click()

    def press(self, text):
        """For toggles, check boxes and folded sections. The last may still be sliding away from
        a section above, so they are opened by keyboard.
        """
        self.settle()
        label = self.page.get_by_text(text).first
        if label.evaluate("at => at.closest('summary') !== null"):
            label.locator("xpath=ancestor::summary").press("Enter")
        else:
            label.click()

    def choose(self, label, option):
        self.settle()
        box = self.page.get_by_role("combobox", name=label).first
        # Scrolling closes a list, and the page hears of it only in the next frame.
        box.scroll_into_view_if_needed()
        box.evaluate("new Promise(on => requestAnimationFrame(() => requestAnimationFrame(on)))")
        box.click()
        self.page.get_by_role("option").first.wait_for()
        if not (wanted := self.page.get_by_role("option", name=option, exact=True)).count():
            box.press_sequentially(option)  # A long list draws only the options in view.
        wanted.click()
        self.settle()
        if self.page.get_by_role("listbox").count():  # A list of several choices stays open.
            self.page.keyboard.press("Escape")

    def type(self, label, text, role="spinbutton"):
        """Without Enter, and the cursor stays in the field."""
        self.page.get_by_role(role, name=label).first.fill(text)

    def hit(self, name, role="button", **options):
        """A click that does not wait for the page to be drawn."""
        self.page.get_by_role(role, name=name).first.click(**options)

    def drag_across_the_chart(self, start, end, meanwhile=lambda: None):
        plot, mouse = self.page.locator(".st-key-draggable .nsewdrag"), self.page.mouse
        self.settle()
        plot.hover()
        box = plot.bounding_box()
        y = box["y"] + box["height"] / 2
        mouse.move(box["x"] + start * box["width"], y)
        mouse.down()
        meanwhile()
        mouse.move(box["x"] + end * box["width"], y, steps=5)
        mouse.up()
        expect(self.page.get_by_role("textbox", name="Exclude to")).not_to_be_empty()

    def upload(self, *files):
        self.settle()
        self.page.locator("input[type=file]").set_input_files(files)

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        path = self.folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    def wait_for_jobs(self, text="runs are finished"):
        """Training has a low priority, so on a busy machine it takes many times as long."""
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=600_000)
