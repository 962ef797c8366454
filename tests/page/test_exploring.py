"""Searching, analogies, the map and comparisons, in a browser."""

import json
import re
from itertools import combinations
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.page.examples import HOSTILE, VECTORS, import_model, nearest, press, run_command

BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"


def visit(page, view, **parameters):
    page.goto(f"/#/{view}?{urlencode(parameters)}")


def test_a_chinese_word_is_completed_and_searched_by_keyboard_and_keeps_its_url(page, model):
    visit(page, "explore", model=model)
    expect(page.locator("main")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.insert_text("数")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(["数学", "数学家"])
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expected = nearest("数学家", 15)
    expect(page.locator(".scores bdi")).to_have_text(list(expected))
    expect(page.get_by_role("combobox", name="Word")).to_be_focused()

    page.reload()
    expect(page.locator(".score")).to_have_text([f"{cosine:.2f}" for cosine in expected.values()])
    shares = page.locator(".bar").evaluate_all(
        "bars => bars.map(bar => parseFloat(getComputedStyle(bar, '::before').width) / bar.offsetWidth)"
    )
    assert shares == pytest.approx(list(expected.values()), abs=0.02)
    page.go_back()
    expect(page.get_by_role("heading", name="Frequent words", exact=True)).to_be_visible()


def test_words_stay_text_in_the_page_its_links_and_the_shell(page, model, tmp_path):
    visit(page, "explore", model=model, word=HOSTILE[-1])
    for word in HOSTILE:
        page.locator(".scores").get_by_text(word).click()
        expect(page.get_by_role("heading", name=f"Nearest to {word}")).to_be_visible()
        expect(page.locator(".map text").first).to_contain_text(word[:20])
        assert page.locator("main img").count() == 0
        assert json.loads(run_command(page, tmp_path))["matched"] == {word: word}
    assert not list(tmp_path.iterdir())


def test_map_labels_never_overlap_and_zooming_reveals_more(page, model):
    def labelled():
        labels = page.locator(".map .label:visible")
        for a, b in combinations(labels.evaluate_all(BOXES), 2):
            apart = [a["right"] <= b["left"], b["right"] <= a["left"]]
            assert any([*apart, a["bottom"] <= b["top"], b["bottom"] <= a["top"]])
        return set(labels.all_text_contents())

    visit(page, "explore", model=model)
    expect(page.locator(".map .dot")).to_have_count(len(VECTORS))
    expect(page.locator(".map .label").first).to_be_visible()
    colours = page.locator(".map circle").evaluate_all("dots => dots.map(dot => getComputedStyle(dot).fill)")
    assert len(set(colours)) == page.locator(".legend button").count() > 1
    at_first = labelled()
    frame = page.locator(".map-frame")
    frame.press("+")
    frame.press("+")
    assert labelled() - at_first

    label = page.locator(".map .label:visible").first
    before, address = labelled(), page.url
    label.drag_to(frame, target_position={"x": 300, "y": 200})
    assert labelled() != before
    assert page.url == address
    press(page, "Fit the whole map")
    assert labelled() == at_first

    page.locator(".map .label", has_text="king").click()
    expect(page.get_by_role("heading", name="Nearest to king")).to_be_visible()


def test_an_analogy_offers_the_right_spelling_and_is_solved(page, model):
    visit(page, "analogy", model=model)
    for title, word in {"This word": "man", "is to this": "kingg", "as this is to": "woman"}.items():
        page.get_by_label(title).fill(word)
    page.keyboard.press("Enter")
    page.get_by_role("alert").get_by_role("link", name="king", exact=True).click()
    expect(page.locator(".sentence")).to_have_text("man is to king as woman is to queen")


def test_two_models_are_compared_with_their_differences_marked(page, server, model):
    changed = VECTORS | {"数学": VECTORS["数学"] + VECTORS["filler0"]}
    visit(page, "compare", model=model, other=import_model(server, changed), word="数学")
    sides = [list(nearest("数学", 10, vectors)) for vectors in (VECTORS, changed)]
    own = [word for word in sides[0] if word not in sides[1]]
    assert 0 < len(own) < 10
    expect(page.locator(".scores bdi")).to_have_text(sides[0] + sides[1])
    expect(page.locator(".scores").first.locator(".marked bdi")).to_have_text(own)
    expect(page.locator("td").first).to_have_text("数学")


def test_no_view_is_wider_than_a_phone(page, server, model):
    page.set_viewport_size({"width": 340, "height": 700})
    corpus = server.upload(f"{'long' * 20} word\n" * 9, name="long" * 30)
    views = {
        "explore": {"model": model, "word": HOSTILE[0]},
        "analogy": {"model": model, "a": "man", "b": "king", "c": HOSTILE[0]},
        "compare": {"model": model, "other": model, "word": "king"},
        "model": {"model": model},
        "corpus": {"id": corpus},
        **{view: {} for view in ["models", "train", "import"]},
    }
    for view, parameters in views.items():
        page.goto("about:blank")
        visit(page, view, **parameters)
        expect(page.locator("main h1, main h2").first).to_be_attached()
        expect(page.locator(".waiting")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, view


def test_the_colours_follow_the_system(page):
    def brightness(selector, style):
        colour = page.locator(selector).evaluate(f"node => getComputedStyle(node).{style}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    visit(page, "import")
    assert brightness("html", "backgroundColor") > 200 > 60 > brightness("h1", "color")
    page.emulate_media(color_scheme="dark")
    assert brightness("h1", "color") > 200 > 60 > brightness("html", "backgroundColor")
