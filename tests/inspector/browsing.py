"""A running inspector, and pages on it."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect


@contextmanager
def served(location):
    """Run `wdma inspect`, and yield the link that it prints."""
    command = [sys.executable, "-u", "-m", "wdma_cli", "inspect", "--store", location, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


class Inspector:
    """A store that is open here and in a running inspector."""

    def __init__(self, store, link, browser):
        self.store, self.link, self.address, self._browser = store, link, link.partition("#")[0], browser

    @contextmanager
    def page(self):
        """Yield a page that holds the token. It may raise no error, and may fetch nothing from elsewhere."""
        with self._browser.new_context(viewport={"width": 1280, "height": 860}, timezone_id="Europe/Berlin") as context:
            errors = []
            context.on("weberror", lambda error: errors.append(error.error))
            context.on("request", lambda each: each.url.startswith((self.address, "blob:")) or errors.append(each.url))
            page = context.new_page()
            page.goto(self.link)
            expect(page.locator("main section").first).to_be_visible()
            yield page
            assert errors == []


def visit(page, place):
    page.goto(f"{page.url.partition('#')[0]}#{place}")


def picture(page, name):
    if folder := os.environ.get("WDMA_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))
