"""What a person does on the page for each feature, up to the moment when its result shows."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Page

SET_VALUE = """(field, text) => {
    field.value = field.options ? [...field.options].find((option) => option.text === text).value : text;
}"""
SHOWN = (
    "wanted => document.querySelector(wanted) ? 'shown' : document.querySelector('[role=alert]')?.textContent"
)
READY = "a.primary[href*='explore?model']"


def view(page: Page, name: str, shows: str, **parameters: str) -> None:
    page.goto(f"/#/{name}?{urlencode(parameters)}")
    _await(page, shows)


def train(page: Page, file: Path, reading: dict[str, Any], options: dict[str, Any]) -> None:
    page.goto("/#/train")
    _choose(page, file, reading)
    _await(page, ".sentences")
    if "budget_seconds" in options:
        page.get_by_text("Tuning", exact=True).click()
        page.get_by_label("Search for the options").check()
    _fill(page, {"alias": "", **options})
    page.get_by_role("button", name="Train", exact=True).click()
    _await(page, READY)


def import_vectors(page: Page, file: Path) -> None:
    page.goto("/#/import")
    _choose(page, file, {})
    _await(page, READY)


def export(page: Page, format: str) -> None:
    page.goto("/#/model?model=default")
    _fill(page, {"format": format})
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.path()


def evaluate(page: Page, file: Path, kind: str) -> None:
    page.goto("/#/model?model=default")
    _choose(page, file, {"kind": kind})
    _await(page, ".evaluation")


def _choose(page: Page, file: Path, options: dict[str, Any]) -> None:
    _fill(page, options)
    page.locator(".dropzone input").set_input_files(file)


def _fill(page: Page, options: dict[str, Any]) -> None:
    """Set directly, since typing and unfolding are the person's time and not the page's."""
    for name, value in options.items():
        page.locator(f"form [name={name}]").evaluate(SET_VALUE, "yes" if value is True else str(value))


def _await(page: Page, selector: str) -> None:
    # Checked at every frame; a locator would wait up to half a second between its looks.
    found = page.wait_for_function(SHOWN, arg=selector).json_value()
    if found != "shown":
        raise RuntimeError(found)
