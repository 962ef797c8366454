"""A shop's recommendations and a search engine's synonyms, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.page.examples import HOSTILE, choose_file, corpus, press, visit
from tests.worker.shops import AISLES, OPTIONS, SHELF, as_file, orders

PRODUCTS = {
    f"a{aisle}x{item}": (f"<b>Product {item}</b> of aisle {aisle}", "red" if item % 2 else "blue")
    for aisle in range(AISLES)
    for item in range(SHELF)
}
CATALOGUE = "sku,title,colour\n" + "".join(f"{key},{','.join(cells)}\n" for key, cells in PRODUCTS.items())


@pytest.fixture(scope="module")
def events(server):
    rows = [f"{number},{key}\n" for number, order in enumerate(orders(4000)) for key in order]
    return server.upload("order_id,sku\n" + "".join(rows), name="orders.csv")


@pytest.fixture(scope="module")
def shop(server, events):
    catalogue = server.upload(CATALOGUE, name="products.csv", format="items")
    job = server.finished(server.submit(events, items=catalogue, **OPTIONS))
    return server.client.get(f"/models/{job['model']}").raise_for_status().json()


def test_a_catalogue_is_added_beside_the_events(page, server, events):
    visit(page, "corpus", id=events)
    page.get_by_text("Add a catalogue").click()
    choose_file(page, "range.csv", CATALOGUE.encode())
    expect(page.get_by_role("link", name="range.csv")).to_be_visible()
    uploaded = server.client.get("/corpora").json()["results"][0]
    assert uploaded["format"] == "items"
    expect(page.locator(".command").last).to_contain_text(f'"items":"{uploaded["id"]}"')


def test_a_basket_shows_titles_and_is_filtered(page, server, shop, name):
    def check(**asked):
        results = server.client.get("/recommend", params={"model": shop["id"], **asked}).json()["results"]
        expect(page.locator(".scores bdi")).to_have_text([PRODUCTS[result["word"]][0] for result in results])
        return results[0]["word"]

    server.client.put(f"/lists/{name}", json={"keys": ["a3x1", "a3x2", "a4x1"]}).raise_for_status()
    visit(page, "model", model=shop["id"])
    page.get_by_role("link", name="Try a basket").click()
    check()
    page.get_by_label("Add an item").fill("a3x0")
    page.keyboard.press("Enter")
    second = check(item="a3x0")
    page.locator(".scores a").first.click()
    expect(page.locator(".basket bdi")).to_have_text([PRODUCTS["a3x0"][0], PRODUCTS[second][0]])
    press(page, f"Take out {second}")
    expect(page.locator(".basket li")).to_have_count(1)
    page.get_by_label("Only where").fill("colour:red")
    page.get_by_label("Only from the list").select_option(name)
    expect(page.locator(".scores small")).to_have_text(["a3x1", "a4x1"])
    page.get_by_label("Add an item").fill("gone")
    page.keyboard.press("Enter")
    expect(page.locator(".basket li").last).to_contain_text("not in this model")


def test_items_are_explored_by_their_titles(page, shop):
    visit(page, "explore", model=shop["id"], word="a3x0")
    expect(page.get_by_role("heading", name=f"Nearest to {PRODUCTS['a3x0'][0]}")).to_be_visible()
    for place in (".scores bdi", ".map text"):
        expect(page.locator(place).first).to_contain_text("<b>Product")


def test_a_score_stands_beside_its_baselines(page, server, shop):
    def check(bars, scores):
        expect(bars).to_have_count(len(scores))
        shown = [float(text.rstrip("%")) / 100 for text in bars.all_text_contents()]
        assert shown == pytest.approx(scores, abs=0.001)

    visit(page, "model", model=shop["id"])
    tasks = shop["report"]["held_out"]["tasks"].values()
    assert tasks
    scores = [task[name] for task in tasks for name in ("model", "counts", "most_popular")]
    check(page.locator(".baselines .score"), scores)

    test = as_file(orders(50, seed=2))
    page.get_by_text("Test options").click()
    page.get_by_label("Kind").select_option("sequences")
    choose_file(page, "later.txt", test)
    scored = server.client.post(f"/models/{shop['id']}/evaluate?kind=sequences", content=test).json()
    check(page.locator(".evaluation .score"), [scored["score"], *scored["detail"]["baselines"].values()])


def test_a_jobs_warnings_and_comparison_are_shown(page, server, name):
    options = {"alias": name, "dim": 8, "epochs": 1}
    server.train(corpus() * 3, **options)
    job = server.finished(server.submit(server.upload(corpus()), promote="if_not_worse", **options))
    assert job["promoted"] is False
    for view, parameters in {"job": {"id": job["id"]}, "model": {"model": job["model"]}}.items():
        visit(page, view, **parameters)
        expect(page.get_by_role("heading", level=1)).to_contain_text("Train" if view == "job" else "·")
        expect(page.locator(".warning")).to_have_text(
            [each["message"].replace("`", "") for each in job["warnings"]]
        )
        expect(page.locator(".card", has_text="Beside the model before")).to_contain_text("Tokens")


def test_a_rejected_synonym_stays_out_of_the_export_until_it_is_restored(page, server, model):
    def saving(act):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            act()
        return server.client.get("/lists/rejected-synonyms").json()["keys"]

    def rules():
        return server.client.get(f"/models/{model}/export?format=synonyms&strict=false").text

    visit(page, "model", model=model)
    page.get_by_role("link", name="Review synonyms").click()
    page.get_by_role("link", name="Show all close pairs").click()
    expect(page.get_by_role("link", name="Show the usual pairs")).to_be_visible()
    page.get_by_label("Find a word").fill("物理")
    expect(page.locator("tbody tr:not(:has-text('物理'))")).to_have_count(0)
    assert "物理 => " in rules()
    for box in page.get_by_role("checkbox").all():
        saving(box.check)
    assert "物理" not in rules()

    page.reload()
    page.get_by_label("Find a word").fill("物理")
    for box in page.get_by_role("checkbox").all():
        expect(box).to_be_checked()
        saving(box.uncheck)
    assert "物理 => " in rules()

    page.get_by_label("Find a word").fill("@file")
    box = page.locator("tr", has_text=HOSTILE[0]).get_by_role("checkbox")
    [key] = saving(box.check)
    assert set(key.split("\t")) == {HOSTILE[0], "@file"}
    assert saving(box.uncheck) == []
