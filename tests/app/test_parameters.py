"""No route passes over a parameter: one that is unknown, or given twice, is refused by name."""

import re

import pytest

from tests.app.guarded import refusal


def operations(server):
    for path, methods in server.client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            yield method, re.sub(r"\{\w+\}", "none", path)


def test_every_route_refuses_an_unknown_parameter_before_it_does_anything(guarded):
    for method, path in operations(guarded):
        error = refusal(guarded.client.request(method, f"{path}?modle=es"), 422)
        assert (error["code"], error["param"]) == ("invalid_request", "modle"), (method, path)


@pytest.mark.parametrize(
    ("method", "url", "nearest"),
    [
        ("GET", "/similar?word=x&modle=es", "model"),
        ("GET", "/similar?word=x&K=", "k"),
        ("GET", "/vector?wrod=x", "word"),
        ("GET", "/models/none/drift?form=old", "from"),
        ("GET", "/models/none/export?min-score=0.5", "min_score"),
        ("POST", "/corpora?feild=text", "field"),
    ],
)
def test_the_refusal_names_the_nearest_parameter(guarded, method, url, nearest):
    error = refusal(guarded.client.request(method, url), 422)
    assert error["suggestions"] == [nearest]
    assert f"`{nearest}`" in error["message"]


def test_a_batch_is_told_that_its_model_goes_in_the_body(guarded):
    answer = guarded.client.post("/similar?model=es", json={"queries": [{"word": "x"}]})
    assert "JSON body" in refusal(answer, 422)["message"]


@pytest.mark.parametrize(
    ("url", "param"),
    [
        ("/similar?word=a&word=b", "word"),
        ("/similar?positive=a&positive=b&deny=c&deny=d&model=en&model=es", "model"),
        ("/similarity?a=x&a=y&b=z&model=en&model=es", "model"),
        ("/models?limit=1&limit=2", "limit"),
        ("/models/none/export?format=npz&format=glove", "format"),
    ],
)
def test_only_a_list_may_be_repeated(guarded, url, param):
    error = refusal(guarded.client.get(url), 422)
    assert (error["param"], "more than once" in error["message"]) == (param, True)


@pytest.mark.parametrize(
    ("url", "field", "told"),
    [
        ("/corpora", "feild", "`field`"),
        ("/jobs/import", "alais", "`alias`"),
        ("/jobs/tune", "budget_seconds", "`options`"),
        ("/corpora?field=title", "field", "more than once"),
    ],
)
def test_the_fields_of_a_form_are_held_to_the_same(guarded, url, field, told):
    error = refusal(guarded.client.post(url, files={"file": b"a 1 2\n"}, data={field: "5"}), 422)
    assert (error["param"], told in error["message"]) == (field, True)


def test_a_link_to_the_page_may_carry_anything(guarded):
    assert guarded.client.get("/?utm_source=mail").status_code == 200
