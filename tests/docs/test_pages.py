"""The manual's links lead somewhere, its code is fenced, and its limits are the real ones."""

import json
import re

import pytest

from tests.docs.manual import PAGES, ROOT, blocks, prose
from wordwell.limits import Limits


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append((path, anchor))
    assert not broken


@pytest.mark.parametrize("page", PAGES)
def test_code_is_fenced_and_names_its_language_so_that_no_example_goes_unrun(page):
    assert not re.findall(r"\n\n {4}.*|```.*", prose(page))
    for language, code in blocks(page):
        assert language in ("sh", "python", "json", "text"), code
        if language == "json":
            json.loads(code)


def test_the_limits_have_their_real_defaults():
    rows = re.findall(
        r"^\| `WORDWELL_MAX_(\w+)` \| ([\d,]+) ?(\w*)", prose("docs/deployment.md"), re.MULTILINE
    )
    bits = {"": 0, "MiB": 20, "GiB": 30}
    listed = {name.lower(): int(number.replace(",", "")) << bits[unit] for name, number, unit in rows}
    assert listed == {name: field.default for name, field in Limits.model_fields.items() if field.default}
