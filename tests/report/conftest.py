import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a report offline. Afterwards no script may have failed, or raised a dialog."""
    context, faults = browser.new_context(offline=True), []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r))
        page.goto(path.as_uri())
        page.evaluate("for (const image of document.images) image.loading = 'eager'")
        page.wait_for_function("() => [...document.images].every(image => image.complete)")
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture(scope="module")
def coarse_figures():
    """For tests that read the SVG files alone: a PNG of print quality takes long to draw."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mitoj.report.plots.canvas._DPI", 40)
        yield
