"""Searching, analogies, the map and comparisons, in a browser."""

import json
import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.page.examples import HOSTILE, VECTORS, corpus, import_model, nearest, press, run_command, visit

BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"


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
    upload = server.upload(f"{'long' * 20} word\n" * 9, name="long" * 30)
    views = {
        "explore": {"model": model, "word": HOSTILE[0]},
        "analogy": {"model": model, "a": "man", "b": "king", "c": HOSTILE[0]},
        "compare": {"model": model, "other": model, "word": "king"},
        "model": {"model": model},
        "corpus": {"id": upload},
        **{view: {} for view in ["models", "train", "import", "lists", "context", "recommend"]},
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


def test_the_caret_stays_at_the_end_of_a_searched_word(page, model):
    visit(page, "explore", model=model)
    box = page.get_by_role("combobox", name="Word")
    box.press_sequentially("king\n")
    expect(page.get_by_role("heading", name="Nearest to king")).to_be_visible()
    page.keyboard.type("s")
    expect(box).to_have_value("kings")


@pytest.mark.parametrize(
    ("view", "route", "box"), [("analogy", "analogy", "#c"), ("compare", "similar", "#word")]
)
def test_what_is_typed_while_an_answer_loads_is_kept(page, model, view, route, box):
    visit(page, view, model=model, other=model, a="man", b="king")
    held = []
    page.route(f"**/{route}?*", lambda request: held.append(request))
    with page.expect_request(f"**/{route}?*"):
        page.locator(box).press_sequentially("woman\n")
    for key in ["x", "z", "ArrowLeft"]:
        page.keyboard.press(key)
    page.unroute(f"**/{route}?*")  # lets the held requests go
    expect(page.locator(".scores").first).to_be_visible()
    page.keyboard.type("y")
    expect(page.locator(box)).to_have_value("womanxyz")


def test_back_returns_to_the_same_place_on_the_map_and_the_page(page, model):
    page.set_viewport_size({"width": 390, "height": 700})
    visit(page, "explore", model=model)
    for key in ["+", "+", "ArrowLeft", "Tab"]:
        page.locator(".map-frame").press(key)
    word = page.locator(".map .label:focus").text_content()
    labels = page.locator(".map .label:visible")
    before, scroll = labels.all_text_contents(), page.evaluate("scrollY")
    assert scroll > 0
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=f"Nearest to {word[:20]}")).to_be_visible()
    page.go_back()
    expect(labels).to_have_text(before)
    assert page.evaluate("scrollY") == scroll


@pytest.fixture(scope="module")
def foreign(server):
    keys = ["corazón", "85123A", "olive_oil", "olives", "año", "ano"]
    return import_model(server, dict(zip(keys, list(VECTORS.values())[-6:], strict=True)))


def test_completion_ignores_accents_case_and_the_phrase_joiner(page, server, foreign):
    visit(page, "explore", model=foreign)
    typed = {"corazo": ["corazón"], "85123a": ["85123A"], "olive ": ["olive_oil"], "AN": ["año", "ano"]}
    for prefix, words in (typed | {"añ": ["año"]}).items():
        page.get_by_role("combobox", name="Word").fill(prefix)
        expect(page.get_by_role("listbox").get_by_role("option")).to_have_text(words)
    strict = server.client.get(f"/models/{foreign}/words", params={"prefix": "an"}).json()
    assert [result["word"] for result in strict["results"]] == ["ano"]


def test_the_example_analogy_comes_from_the_model(page, model, foreign):
    for each, start in {model: "man is to king", foreign: "ano is to"}.items():
        visit(page, "analogy", model=each)
        page.get_by_role("link", name=f"Try {start[:3]}").click()
        expect(page.locator(".sentence")).to_contain_text(start)


def test_context_takes_several_words_or_a_gap(page, server):
    trained = server.train(corpus(), dim=8, epochs=3, subsample=0)
    visit(page, "context", model=trained)
    for text, asked in {
        "cat dog": {"word": ["cat", "dog"]},
        "red _ blue": {"before": "red", "after": "blue"},
    }.items():
        page.get_by_label("Words").fill(text)
        press(page, "Search")
        results = server.client.get("/context", params={"model": trained, **asked}).json()["results"]
        expect(page.locator(".scores bdi")).to_have_text([result["word"] for result in results])
