"""Each request is logged under its id, and counted once whichever process answers."""

from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.app.royal_text import royal_text
from tests.service.stocking import add_model


def total(server, name, **labels):
    families = text_string_to_metric_families(
        server.client.get("/metrics", headers={"Connection": "close"}).text
    )
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def logged(server, request_id):
    return server.await_(
        lambda: [line for line in server.events("request") if line["request_id"] == request_id]
    )


def test_a_request_is_logged_under_the_id_of_its_answer_without_its_words(guarded):
    answer = guarded.client.get("/similar?word=confidential&model=none")
    [line] = logged(guarded, answer.headers["x-request-id"])
    assert (line["method"], line["path"], line["status"]) == ("GET", "/similar", 404)
    assert "confidential" not in guarded.output()


def test_a_callers_request_id_is_kept_only_if_it_is_plain(guarded):
    assert (
        guarded.client.get("/health", headers={"X-Request-ID": "mine-1"}).headers["x-request-id"] == "mine-1"
    )
    assert guarded.client.get("/health", headers={"X-Request-ID": '"}{'}).headers["x-request-id"].isalnum()


def test_a_query_that_went_well_is_logged_only_if_its_caller_gave_an_id(guarded):
    query = f"/similar?word=cat&model={add_model(guarded.service)}"
    routine = guarded.client.get(query).raise_for_status().headers["x-request-id"]
    guarded.client.get(query, headers={"X-Request-ID": "followed"})
    assert logged(guarded, "followed")[0]["status"] == 200
    assert routine not in guarded.output()


def test_the_log_ties_a_job_to_the_request_that_made_it(guarded):
    answer = guarded.client.post("/jobs/train", json={"corpus": guarded.upload(royal_text())})
    [line] = [line for line in guarded.events("job queued") if line["job"] == answer.json()["id"]]
    assert line["request_id"] == answer.headers["x-request-id"]


def test_requests_are_summed_over_processes_under_the_routes_pattern(guarded):
    def counted():
        return total(guarded, "wordwell_request_seconds_count", route="/models/{ref}", status="404")

    def ask(number):
        return guarded.client.get(f"/models/none-{number}", headers={"Connection": "close"})

    before = counted()
    with ThreadPoolExecutor(8) as pool:
        for answer in list(pool.map(ask, range(40))):
            logged(guarded, answer.headers["x-request-id"])
    assert [counted() - before for _ in range(6)] == [40] * 6


def test_queue_depth_and_finished_jobs_follow_the_queue(guarded):
    def figures():
        canceled = total(guarded, "wordwell_jobs_finished_total", kind="train", status="canceled")
        return total(guarded, "wordwell_queue_depth"), canceled

    depth, canceled = figures()
    id = guarded.submit(guarded.upload(royal_text()))
    assert figures() == (depth + 1, canceled)
    guarded.client.post(f"/jobs/{id}/cancel")
    assert figures() == (depth, canceled + 1)
