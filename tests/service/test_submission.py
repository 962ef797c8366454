"""What a job names is checked when it is sent."""

import pytest

from tests.service.stocking import add_corpus, code_of
from wordwell.errors import WordwellError
from wordwell.schema.records import TrainRequest
from wordwell.service.settings import Settings


def test_items_must_be_a_catalogue(service):
    corpus = add_corpus(service).id
    with pytest.raises(WordwellError, match="format=items") as raised:
        service.jobs.submit(TrainRequest(corpus=corpus, items=corpus))
    assert raised.value.fields["param"] == "items" and not service.lifecycle.active()


def test_only_the_listed_teachers_are_offered(monkeypatch):
    Settings().check_teacher("Xenova/all-MiniLM-L6-v2")
    monkeypatch.setenv("WORDWELL_TEACHERS", "ours/small, ours/large")
    Settings().check_teacher("ours/large")
    for teacher in ("Xenova/all-MiniLM-L6-v2", "ours", "/etc"):
        with pytest.raises(WordwellError, match="ours/small, ours/large") as raised:
            Settings().check_teacher(teacher)
        assert (raised.value.code, raised.value.status) == ("teacher_unavailable", 422)


def test_a_catalogue_is_no_corpus_and_stays_while_a_job_needs_it(service):
    corpus, items = add_corpus(service).id, add_corpus(service, b"sku,title\ncat,A cat\n", format="items").id
    assert code_of(service.jobs.submit, TrainRequest(corpus=items)) == "invalid_request"
    assert code_of(service.jobs.submit, TrainRequest(corpus=corpus, teacher="/etc")) == "teacher_unavailable"
    assert service.jobs.submit(TrainRequest(corpus=corpus, items=items)).items == items
    assert code_of(service.corpora.delete, items) == "corpus_in_use"
