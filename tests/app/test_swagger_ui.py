"""The whole job can be done in Swagger UI, in a real browser, with no network and with a key."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.app.royal_text import royal_text
from tests.page.examples import import_model


@pytest.fixture
def page():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        ) as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        yield page


def open_docs(page, server):
    """Returns a list that gathers what the page asks of other hosts. None of that is sent."""
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(server.url), refuse)
    page.goto(f"{server.url}/docs")
    return elsewhere


def unfold(page, tag, name):
    block = page.locator(f"#operations-{tag}-{name}")
    block.locator(".opblock-summary-control").click()
    return block


def execute(block):
    block.get_by_role("button", name="Execute").click()
    answer = block.locator(".live-responses-table .response")
    body = json.loads(answer.locator(".highlight-code pre").inner_text())
    return int(answer.locator(".response-col_status").inner_text().split()[0]), body


def test_from_the_file_picker_to_an_analogy_beside_an_earlier_model(page, start_server, tmp_path):
    server = start_server("--api-processes", "1", api_key="swagger-key")
    import_model(server.await_ok(), {"earlier": [1] * 12, "model": [2] * 12})
    (tmp_path / "royal.txt").write_bytes(royal_text())
    elsewhere = open_docs(page, server)
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill("swagger-key")
    page.locator(".auth-container button[type=submit]").click()
    page.locator(".auth-container .btn-done").click()

    upload = unfold(page, "Corpora", "upload_corpus")
    upload.locator("input[type=file]").set_input_files(tmp_path / "royal.txt")
    status, corpus = execute(upload)
    assert (status, corpus["name"]) == (201, "royal.txt")

    train = unfold(page, "Jobs", "train")
    body = train.locator("textarea")
    body.fill(body.input_value().replace("PASTE_THE_CORPUS_ID", corpus["id"]))
    status, job = execute(train)
    assert status == 202, job

    follow = unfold(page, "Jobs", "get_job")
    follow.get_by_placeholder("id").fill(job["id"])
    assert execute(follow)[1]["status"] in ("running", "succeeded")
    model = server.finished(job["id"])["model"]

    similar = unfold(page, "Queries", "similar")
    status, answer = execute(similar)
    earlier = server.client.get("/aliases/default").json()["model"]
    assert (status, answer["error"]["model"]) == (404, earlier)
    assert earlier in answer["error"]["message"]

    assert "put that id in model" in page.locator(".information-container").inner_text()
    for name in ("analogy", "vector"):
        block = unfold(page, "Queries", name)
        block.get_by_placeholder("model").fill(model)
        status, answer = execute(block)
        assert (status, answer.get("model")) == (200, model), answer

    server.client.put("/aliases/default", json={"model": model}).raise_for_status()
    status, answer = execute(unfold(page, "Queries", "similar_batch"))
    assert (status, answer.get("model")) == (200, model), answer
    assert elsewhere == []
