"""Real Chromium, and small models whose answers are known."""

import secrets
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.page.examples import VECTORS, import_model

expect.set_options(timeout=90_000)  # only ends a hang; the first map waits for its kernel to compile


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other tests must not meet
def browser():
    program = shutil.which("chromium")
    if not program:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, server):
    """A fresh tab. The test fails if a script throws, or the page breaks its Content-Security-Policy."""
    context = browser.new_context(base_url=server.url)
    context.set_default_timeout(90_000)
    tab, faults = context.new_page(), []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
    yield tab
    context.close()
    assert not faults


@pytest.fixture
def name():
    """An alias that no other test on the shared server uses."""
    return f"page-{secrets.token_hex(4)}"


@pytest.fixture(scope="session")
def model(server):
    return import_model(server, VECTORS)
