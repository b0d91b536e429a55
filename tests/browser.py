"""Real Chromium, through Playwright. Import the `browser` fixture into a test file or its conftest."""

import shutil
from contextlib import closing, contextmanager

import pytest

LAPTOP, TABLET = {"width": 1366, "height": 768}, {"width": 820, "height": 1180}
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed; scripts/install-peers gets it")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=_QUIET)) as launched,
    ):
        yield launched


@pytest.fixture(scope="module")  # no longer, since Playwright holds the thread's event loop
def browser():
    with chromium() as launched:
        yield launched


@contextmanager
def page_at(browser, url, viewport=LAPTOP, **options):
    """An error in the page's scripts, or a breach of its security policy, fails the test."""
    faults = []
    with closing(browser.new_context(viewport=viewport, **options)) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        yield page
    assert not faults
