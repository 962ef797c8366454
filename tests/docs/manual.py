"""The manual's pages, and their code blocks."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted(str(path.relative_to(ROOT)) for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
GUIDES = [page for page in PAGES if page.startswith("docs/guides/")]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Pairs of language and code."""
    return _BLOCK.findall((ROOT / page).read_text("utf-8"))


def prose(page):
    return _BLOCK.sub("", (ROOT / page).read_text("utf-8"))
