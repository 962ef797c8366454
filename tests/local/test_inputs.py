"""What `wordwell.train` takes for a corpus."""

import io

import numpy as np
import pandas
import pytest

import wordwell
from wordwell.errors import WordwellError

QUICK = {"dim": 4, "epochs": 1, "min_count": 1, "threads": 1}
TEXTS = ["Red fox, red hen.", "The hen ran"] * 10
WORDS = {"red", "fox", "hen", "the", "ran"}


@pytest.mark.parametrize(
    "corpus",
    [
        pandas.Series(TEXTS),
        np.array(TEXTS),
        pandas.DataFrame({"n": 1, "body": TEXTS}),
        io.StringIO("\n".join(TEXTS)),
    ],
    ids=["series", "array", "frame", "text file"],
)
def test_texts_are_read_as_a_file_of_them_is(corpus):
    assert set(wordwell.train(corpus, **QUICK)) == WORDS


def test_a_folder_is_a_corpus_less_its_hidden_files(tmp_path):
    for name, text in [("a.txt", TEXTS[0]), ("deep/b.txt", TEXTS[1]), (".git/c", "secret words")]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert set(wordwell.train(tmp_path, **QUICK)) == WORDS


@pytest.mark.parametrize("cells", [TEXTS, [text.split() for text in TEXTS]], ids=["texts", "token lists"])
def test_empty_cells_are_counted_and_warned_of_once(cells):
    with pytest.warns(UserWarning, match="5 of the 25 records") as heard:
        model = wordwell.train(pandas.Series([*cells, *[None] * 4, np.nan]), **QUICK)
    assert [each.filename for each in heard if "records" in str(each.message)] == [__file__]
    assert model.manifest.report["corpus"]["corpora"][0]["skipped_records"][0]["first_line"] == 21


def test_a_frame_of_events_may_mix_numbers_and_codes():
    frame = pandas.DataFrame({"bill": [1, 1, 2, 2, np.nan], "what": [71, "85A", 71, "POST", 9]})
    with pytest.warns(UserWarning, match="no order"):
        model = wordwell.train(frame, format="events", group="bill", item="what", **QUICK)
    assert set(model) == {"71", "85A", "POST"}


def test_token_lists_may_be_items_and_integers():
    model = wordwell.train(np.array([[1, 2, 3], [3, 2, 0]]), format="sequences", **QUICK)
    assert set(model) == set("0123") and model.pipeline.opaque


def test_strings_are_paths_and_texts_among_them_are_named():
    for texts in (TEXTS, ["我们研究数学"], "word " * 100):
        with pytest.raises(WordwellError, match="Series"):
            wordwell.train(texts)
    with pytest.raises(FileNotFoundError):
        wordwell.train(["my corpus.txt"])


def test_a_frame_of_texts_takes_field():
    frame = pandas.DataFrame({"title": "Not this one", "body": TEXTS})
    assert set(wordwell.train(frame, field="body", **QUICK)) == WORDS


def test_token_lists_of_items_get_the_defaults_for_items():
    options = wordwell.train([[1, 2, 3], [3, 2, 0]], format="sequences", epochs=1).manifest.options
    assert (options["objective"], options["min_count"]) == ("sampled_softmax", 1)
