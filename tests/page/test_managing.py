"""Training, importing, evaluating, exporting and deleting, with and without a key, in a browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.client.samples import archive_of_baskets
from tests.page.examples import (
    VECTORS,
    choose_file,
    corpus,
    drop,
    import_model,
    press,
    run_command,
    vector_file,
    visit,
)
from wordwell.schema.options import TuneOptions


def test_a_dropped_file_is_previewed_trained_and_explored(page, server, name):
    page.goto("/#/train")
    drop(page, {"My pets.txt": corpus().decode()})
    expect(page.locator(".sentences li").first.locator("bdi")).to_have_text(["the", "cat", "sat"])
    offered = page.locator("form [name]").evaluate_all("fields => fields.map(field => field.name)")
    assert set(offered) >= set(TuneOptions.model_fields)

    page.get_by_label("Name (alias)").fill(name)
    page.get_by_text("Training options").click()
    for title, value in {"Dim": "8", "Epochs": "6", "Subsample": "0"}.items():
        page.get_by_label(title, exact=True).fill(value)
    page.get_by_label("Center").select_option("no")
    page.get_by_label("Stop words").fill("the\npink")
    expect(page.locator(".command")).to_contain_text('"subsample":0,"center":false')
    press(page, "Train")
    expect(page.get_by_role("heading", name="Your model is ready")).to_be_visible()
    trained = server.client.get(f"/models/{name}").json()
    assert (trained["dim"], trained["options"]["center"]) == (8, False)
    assert server.client.get("/vector", params={"model": name, "word": "pink"}).status_code == 404
    expect(page.locator(".loss g").first.locator("circle")).to_have_count(6)

    page.get_by_role("link", name="Explore the model").click()
    page.locator(".scores").get_by_text("cat").click()
    expect(page.get_by_role("heading", name="Nearest to cat")).to_be_visible()
    assert set(page.locator(".scores bdi").all_text_contents()[:3]) == {"dog", "horse", "sheep"}


def test_the_preview_tells_what_was_left_out_and_that_the_words_look_like_items(page, server, tmp_path):
    page.goto(f"/#/corpus?id={server.upload(archive_of_baskets(tmp_path).read_bytes())}")
    for told in ("logo.png", "look like item ids"):
        expect(page.get_by_text(told)).to_be_visible()


def test_a_running_job_shows_a_growing_bar_and_curve_and_can_be_canceled(page, server):
    job = server.submit(server.upload(corpus() * 20), epochs=10_000, subsample=0, threads=1)
    try:
        page.goto(f"/#/job?id={job}")
        curve, bar = page.locator(".loss polyline").first, page.get_by_role("progressbar")
        for part, attribute in [(curve, "points"), (bar, "value")]:
            expect(part).not_to_have_attribute(attribute, part.get_attribute(attribute))
        expect(page.get_by_text("Time left")).to_be_visible()
        press(page, "Cancel")
        expect(page.get_by_role("heading", name="The job was canceled")).to_be_visible()
    finally:
        server.client.post(f"/jobs/{job}/cancel")


def test_a_refused_file_is_sent_again_and_a_failed_job_leads_back(page):
    page.goto("/#/train")
    page.get_by_text("Reading options", exact=True).click()
    page.get_by_label("Field").fill("missing")
    choose_file(page, "notes.jsonl", b'{"body": "one two three"}\n' * 3)
    expect(page.get_by_role("alert")).to_contain_text("body")
    page.get_by_label("Field").fill("body")
    press(page, "Send notes.jsonl again")
    page.get_by_text("Training options").click()
    page.get_by_label("Min count").fill("50")
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("min_count")
    page.get_by_role("link", name="try again").click()
    expect(page.get_by_label("Min count")).to_have_value("50")
    press(page, "Delete file")
    press(page, "Delete")
    expect(page.locator(".dropzone")).to_be_visible()


def test_tuning_takes_a_test_file(page, server, name):
    animals, colours = ["cat", "dog", "horse", "sheep"], ["red", "green", "blue", "pink"]
    pairs = [f"{a}\t{b}\t{9 if b in animals else 1}\n" for a in animals for b in animals + colours if a != b]
    page.goto(f"/#/corpus?id={server.upload(corpus())}")
    page.get_by_label("Name (alias)").fill(name)
    page.get_by_text("Tuning", exact=True).click()
    page.get_by_role("checkbox").check()
    page.get_by_label("Budget seconds").fill("1")
    test = {"name": "pairs.tsv", "mimeType": "text/plain", "buffer": "".join(pairs).encode()}
    page.get_by_label("Test file").set_input_files(test)
    press(page, "Train")
    page.get_by_role("link", name="Details and export").click()
    page.get_by_text("Report", exact=True).click()
    expect(page.get_by_text("Best trial")).to_be_visible()


def test_a_model_is_evaluated_aliased_and_deleted(page, server, model, name):
    doomed = import_model(server, VECTORS)
    page.goto(f"/#/model?model={doomed}")
    choose_file(
        page, "test.txt", b": royal\nman king woman queen\nman king woman filler1\nno such words here\n"
    )
    expect(page.locator(".evaluation .figures")).to_contain_text("Accuracy50%")
    expect(page.locator(".evaluation .figures")).to_contain_text("Coverage66.7%")
    choose_file(page, "test.txt", b": royal\nno such words here\n")
    expect(page.locator(".evaluation")).to_contain_text("there is no score")

    choose_file(page, "pairs.tsv", b"king\tqueen\t8\n")
    expect(page.locator(".evaluation")).to_contain_text("needs 3 pairs")
    expect(page.locator(".evaluation .figures")).to_have_count(0)

    page.get_by_label("New alias").fill(name)
    press(page, "Point it here")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    press(page, "Delete model")
    expect(page.get_by_role("alert")).to_contain_text(f"while it has the alias {name}")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, f"Remove the alias {name}")
    press(page, "Keep it")
    assert server.client.get(f"/aliases/{name}").status_code == 200
    press(page, f"Remove the alias {name}")
    press(page, "Remove")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Imported vectors")
    press(page, "Delete model")
    press(page, "Keep it")
    assert server.client.get(f"/models/{doomed}").status_code == 200
    press(page, "Delete model")
    press(page, "Delete")
    expect(page.get_by_role("heading", level=1)).to_have_text("Models")
    assert server.client.get(f"/models/{doomed}").status_code == 404


def test_a_new_server_is_used_with_its_key_and_then_its_read_key(page, start_server, tmp_path):
    def enter(key):
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")

    server = start_server("--api-processes", "1", api_key="the-full-key", read_key="the-read-key")
    page.goto(server.url)
    enter("a-wrong-key")
    expect(page.get_by_role("alert")).to_have_text("The key is wrong. Check it, and enter it again.")
    enter("the-full-key")
    expect(page.locator(".dropzone")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("heading", name="No models yet")).to_be_visible()
    page.get_by_role("link", name="Import vectors").click()
    choose_file(page, "vectors.txt", vector_file(VECTORS))
    page.get_by_role("link", name="Details and export").click()
    page.get_by_label("Format").select_option("glove")
    with page.expect_download() as download:
        press(page, "Download")
    assert [line.split()[0] for line in download.value.path().read_text().splitlines()] == list(VECTORS)
    assert "the-full-key" not in page.content()
    assert json.loads(run_command(page, tmp_path, WORDWELL_API_KEY="the-full-key"))["words"] == len(VECTORS)

    server.client.put("/aliases/other", json={"model": "default"}).raise_for_status()
    page.get_by_role("link", name="Key", exact=True).click()
    enter("the-read-key")
    expect(page.get_by_label("Model").locator("option")).to_have_text(["default", "other"])
    page.locator(".scores").get_by_text("king").click()
    expect(page.get_by_role("heading", name="Nearest to king")).to_be_visible()
    page.get_by_role("link", name="Models").click()
    expect(page.get_by_role("alert")).to_contain_text("The read key can only query")

    server.stop()
    page.get_by_role("link", name="Explore").click()
    expect(page.get_by_role("alert")).to_contain_text("Check that wordwell is running")


def test_a_models_page_acts_on_the_model_shown_after_its_alias_has_moved(page, server, name):
    shown, newer = import_model(server, VECTORS), import_model(server, dict(list(VECTORS.items())[4:]))
    server.client.put(f"/aliases/{name}", json={"model": shown}).raise_for_status()
    page.goto(f"/#/model?model={name}")
    page.get_by_label("Format").select_option("glove")
    server.client.put(f"/aliases/{name}", json={"model": newer}).raise_for_status()

    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == f"{shown}.glove.txt"
    choose_file(page, "test.txt", b": royal\nman king woman queen\n")
    expect(page.locator(".evaluation .figures")).to_contain_text("Coverage100%")
    press(page, f"Remove the alias {name}")
    expect(page.get_by_role("alert")).to_contain_text(f"now points at {newer}")
    assert server.client.get(f"/aliases/{name}").json()["model"] == newer


def test_a_question_does_not_outlive_its_view(page, server):
    spared = server.upload(corpus())
    visit(page, "import")
    visit(page, "corpus", id=spared)
    press(page, "Delete file")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert server.client.get(f"/corpora/{spared}").status_code == 200


@pytest.mark.parametrize("view", ["model", "job", "corpus"])
def test_errors_speak_of_no_route(page, view):
    visit(page, view, model="v1.no", id="v1.no")
    expect(page.get_by_role("alert")).to_contain_text(f"There is no {view} 'v1.no'.")
    expect(page.get_by_role("alert")).not_to_contain_text("/")


def test_models_with_no_alias_are_told_by_corpus_and_date(page, server, model, name):
    job = server.finished(server.submit(server.upload(corpus(), name=f"{name}.txt"), dim=8, epochs=1))
    title = re.compile(rf"{name}\.txt · \w+ \d+, {job['created_at'][:2]}")
    visit(page, "models")
    expect(page.get_by_role("heading", name=title)).to_be_visible()
    visit(page, "explore", model=model)
    expect(page.get_by_role("option", name=title)).to_have_attribute("value", job["model"])


def test_an_alias_shows_its_history_and_is_rolled_back(page, server, model, name):
    newer = import_model(server, VECTORS)
    for each in (model, newer):
        server.client.put(f"/aliases/{name}", json={"model": each}).raise_for_status()
    visit(page, "model", model=name)
    page.get_by_text(f"History of {name}").click()
    expect(page.locator("details td a")).to_have_text([newer, model])
    press(page, f"Roll back {name}")
    press(page, "Roll back")
    expect(page.locator(".heading")).to_contain_text(model)
    assert server.client.get(f"/aliases/{name}").json()["model"] == model
    server.client.delete(f"/aliases/{name}").raise_for_status()


def test_a_list_is_stored_changed_and_deleted(page, server, name):
    visit(page, "lists")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Keys").fill("whole milk\n007\n")
    press(page, "Save")
    page.get_by_role("link", name=name).click()
    expect(page.get_by_label("Keys")).to_have_value("whole milk\n007")
    assert server.client.get(f"/lists/{name}").json()["keys"] == ["whole milk", "007"]
    press(page, f"Delete the list {name}")
    press(page, "Delete")
    expect(page.get_by_role("link", name=name)).to_have_count(0)
    assert server.client.get(f"/lists/{name}").status_code == 404
