"""From dropped files to a queued job, in a browser. The server has no worker, so its jobs stay queued."""

import pytest
from playwright.sync_api import expect

from tests.page.examples import VECTORS, choose_file, corpus, drop, press, vector_file, visit
from tests.system.processes import Server

TEXT = corpus().decode()
REVIEWS = "summary,review\n" + "a short one here,the long story of it\n" * 9
BASKETS = "".join(f"A{number}1 B{number}2 C{number}3\n" for number in range(30))
ORDERS = "order_id,sku,shelf,timestamp\n" + "".join(
    f"{row // 3},A{row % 7},S{row % 5},{1700000000 + row}\n" for row in range(90)
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("idle"), "--workers", "0") as running:
        yield running.await_ok("/health")


def jobs_on(server, corpus):
    return [job for job in server.client.get("/jobs").json()["results"] if corpus in job["corpus"]]


def submitted(page, server):
    expect(page.get_by_role("heading", name="Waiting for a worker")).to_be_visible()
    return server.job(page.url.rpartition("=")[2])


def first_sentence(page):
    return page.locator(".sentences li").first.locator("bdi")


@pytest.mark.parametrize("pause", [0, 60])
def test_a_double_click_makes_one_job(page, server, pause):
    upload = server.upload(TEXT)
    visit(page, "corpus", id=upload)
    page.get_by_role("button", name="Train", exact=True).dblclick(delay=pause)
    assert [submitted(page, server)] == jobs_on(server, upload)


def test_the_button_stays_busy_until_the_job_is_shown(page, server):
    upload, held = server.upload(TEXT), []
    visit(page, "corpus", id=upload)
    page.route("**/jobs/job_*", lambda request: held.append(request))
    with page.expect_request("**/jobs/job_*"):
        press(page, "Train")
    press(page, "Train")
    page.unroute("**/jobs/job_*")
    assert [submitted(page, server)] == jobs_on(server, upload)


def test_a_suggested_name_is_plain_and_free_even_of_queued_jobs(page, server):
    upload = server.upload(TEXT, name="Réclamations.txt")
    server.submit(upload, alias="Reclamations")
    visit(page, "corpus", id=upload)
    expect(page.get_by_label("Name (alias)")).to_have_value("Reclamations-2")
    server.submit(upload, alias="Reclamations-2")
    press(page, "Train")
    assert submitted(page, server)["alias"] == "Reclamations-3"


def test_an_import_asks_before_it_takes_a_name_in_use(page, server, name):
    server.submit(server.upload(TEXT), alias=name)
    visit(page, "import")
    page.get_by_label("Alias").fill(name)
    choose_file(page, "vectors.txt", vector_file(VECTORS))
    press(page, "Choose another")
    assert server.client.get("/jobs").json()["results"][0]["kind"] == "train"
    press(page, "Send vectors.txt again")
    press(page, "Move the name")
    assert submitted(page, server)["alias"] == name


def test_an_old_unfinished_job_stays_listed_and_the_list_refreshes(page, server, name):
    upload = server.upload(TEXT)
    oldest = server.submit(upload, alias=name)
    later = [server.submit(upload) for _ in range(8)]
    first = server.client.get("/jobs", params={"unfinished": True, "limit": 8}).json()
    second = server.client.get("/jobs", params={"unfinished": True, "cursor": first["next"]}).json()
    assert [job["id"] for job in first["results"] + second["results"]][:9] == [*later[::-1], oldest]

    visit(page, "train")
    newest = page.locator(f"tr:has(a[href$={later[-1]}])")
    expect(newest).to_contain_text("queued")
    server.client.post(f"/jobs/{later[-1]}/cancel").raise_for_status()
    expect(newest).to_contain_text("canceled")
    press(page, f"Cancel the job Train {name}")
    assert server.finished(oldest)["status"] == "canceled"
    newest.get_by_role("button", name="Delete").click()
    press(page, "Delete")
    expect(newest).to_have_count(0)
    assert server.client.get(f"/jobs/{later[-1]}").status_code == 404


def test_a_text_column_is_chosen_by_a_click(page):
    visit(page, "train")
    drop(page, {"reviews.csv": REVIEWS})
    page.get_by_role("alert").get_by_role("button", name="review").click()
    expect(first_sentence(page)).to_have_text(["the", "long", "story", "of", "it"])


def test_reading_options_do_not_stick_to_the_next_file(page):
    visit(page, "train")
    page.get_by_text("Reading options", exact=True).click()
    page.get_by_label("Field").fill("missing")
    drop(page, {"reviews.csv": REVIEWS})
    expect(page.get_by_role("alert")).to_contain_text("missing")
    drop(page, {"notes.jsonl": '{"body": "one two three"}\n' * 3})
    expect(first_sentence(page)).to_have_text(["one", "two", "three"])


def test_baskets_are_read_as_items_without_being_sent_again(page):
    visit(page, "train")
    drop(page, {"baskets.txt": BASKETS})
    expect(first_sentence(page)).to_have_text(["a01", "b02", "c03"])
    with page.expect_request(lambda request: request.method == "POST") as sent:
        press(page, "Read as items")
    expect(first_sentence(page)).to_have_text(["A01", "B02", "C03"])
    assert not sent.value.post_data


def test_event_columns_are_chosen_from_the_headings(page, server):
    visit(page, "corpus", id=server.upload(ORDERS, name="orders.csv"))
    expect(first_sentence(page)).to_have_text(["A0", "A1", "A2"])
    page.get_by_role("combobox", name="Item").select_option("shelf")
    page.get_by_role("combobox", name="Time").select_option("no column")
    press(page, "Use these columns")
    expect(first_sentence(page)).to_have_text(["S0", "S1", "S2"])
    reread = server.client.get(f"/corpora/{page.url.rpartition('=')[2]}").json()
    assert reread["columns"] == {"group": "order_id", "item": "shelf"}


def test_events_with_foreign_headings_are_read_by_clicks(page):
    visit(page, "train")
    drop(page, {"pedidos.csv": ORDERS.replace("order_id,sku,shelf,timestamp", "uno,dos,tres,cuatro")})
    press(page, "Read as events")
    for _ in range(2):
        question = page.get_by_role("alert").filter(has_text="No heading")
        column = "dos" if "the item" in question.text_content() else "uno"
        press(page, column)
    expect(first_sentence(page)).to_have_text(["A0", "A1", "A2"])


def test_three_files_make_one_corpus_whose_job_can_be_tried_again(page, server, name):
    visit(page, "train")
    drop(page, {"one.txt": TEXT, "two.csv": REVIEWS, "three.jsonl": '{"text": "a b c"}\n'})
    page.get_by_role("alert").get_by_role("button", name="review").click()
    page.get_by_label("Name (alias)").fill(name)
    page.get_by_label("Teacher").select_option("Xenova/all-MiniLM-L6-v2")
    page.get_by_text("Training options").click()
    page.get_by_label("Dim", exact=True).fill("12")
    page.get_by_label("Terms").fill("machine learning\n.net")
    page.get_by_text("Retraining", exact=True).click()
    page.get_by_label("Promote", exact=True).select_option("if_not_worse")
    page.get_by_label("Keep models").fill("0")
    press(page, "Train")
    first = submitted(page, server)
    names = [server.client.get(f"/corpora/{id}").json()["name"] for id in first["corpus"]]
    assert names == ["one.txt", "two.csv", "three.jsonl"]
    teacher = "Xenova/all-MiniLM-L6-v2"
    assert first["options"] == {"dim": 12, "terms": ["machine learning", ".net"], "teacher": teacher}

    press(page, "Cancel")
    page.get_by_role("link", name="try again").click()
    expect(page.get_by_label("Dim", exact=True)).to_be_visible()
    press(page, "Train")
    second = submitted(page, server)
    assert second["id"] != first["id"]
    assert (second["promote"], second["keep_models"]) == ("if_not_worse", 0)
    assert all(second[field] == first[field] for field in ("corpus", "options", "alias"))


def test_an_uploads_warnings_are_shown(page, server):
    upload = server.upload('{"text": "one two three"}\n{"other": 1}\n' * 20)
    warnings = server.client.get(f"/corpora/{upload}").json()["warnings"]
    assert warnings
    visit(page, "corpus", id=upload)
    expect(page.locator(".warning")).to_have_text([each["message"].replace("`", "") for each in warnings])


def test_a_long_file_name_leaves_the_rest_of_its_row_in_sight(page, server):
    server.upload(TEXT, name="long" * 60)
    page.set_viewport_size({"width": 390, "height": 700})
    visit(page, "train")
    row = page.locator("tr", has_text="long" * 60)
    size = row.locator("td").last.bounding_box()
    assert size["x"] + size["width"] <= 390
