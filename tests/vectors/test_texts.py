"""Text vectors: batches, the space made for texts, and the test of labelled texts."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import wordwell
from tests.vectors.examples import refusal, saved, trained_contents
from wordwell.schema.corpora import TokenOptions
from wordwell.text.tokens.batches import number_tokens
from wordwell.text.tokens.pipeline import Pipeline

PIECES = [
    "King",
    "café",
    " ",
    "\n",
    "\r",
    "\t",
    "\u00a0",
    "\u2028",
    "\x1c",
    "c++",
    "<b>",
    "</b>",
    "&amp;",
    "数学",
    ".",
    "-",
    "'",
]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
@given(texts=st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=16, max_size=20))
def test_a_batch_is_split_as_each_of_its_texts_would_be(tokenizer, texts):
    pipeline = Pipeline.for_text(TokenOptions(tokenizer=tokenizer))
    keys, ids = number_tokens(texts, pipeline, bool)
    expected = [token for text in texts for token in (*pipeline.tokenize(text, bool), None)]
    assert [keys[id] if id >= 0 else None for id in ids] == expected


@pytest.fixture
def model(tmp_path):
    contents = trained_contents()
    contents.arrays["text_weights"] = np.linspace(1, 5, 501, dtype=np.float32)
    return saved(tmp_path, contents)


def test_the_vectors_that_users_have_stored_stay_as_they_are(model):
    vector = model.embed("The king, the king and a zebra")
    np.testing.assert_allclose(
        [vector @ np.sin(np.arange(1024)), vector[20:].sum()], [1.136643, -0.527632], atol=1e-5
    )


def test_a_model_without_a_space_for_texts_gives_sif(tmp_path):
    model = saved(tmp_path, trained_contents())
    np.testing.assert_array_equal(model.embed("the king"), model.embed("the king", weighting="sif"))


def test_an_unknown_word_counts_by_its_spelling_but_makes_no_vector_alone(model):
    same, misspelt, other = model.embed(["the zebras", "the zebraz", "the walrus"]) @ model.embed(
        "the zebras"
    )
    assert (same, misspelt > 0.5, other < 0.2) == (pytest.approx(1), True, True)
    assert refusal(model.embed, "zebras").code == "zero_query"
    matrix = model.embed(["zebras", "", None, ["king", "man"], "King, man!"])
    assert matrix.any(axis=1).tolist() == [False, False, False, True, True]
    np.testing.assert_allclose(matrix[3], matrix[4])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_texts_beat_tf_idf_and_that_baseline_is_scikit_learns(real_data):
    path = real_data / "corpora/banking77.csv"
    model = wordwell.train(path)
    result = model.evaluate(path, kind="texts")
    with path.open(newline="") as file:
        texts, labels = np.array(
            list({(row["text"].strip(), row["category"]): 0 for row in csv.DictReader(file)})
        ).T
    bags = TfidfVectorizer(
        sublinear_tf=True, analyzer=lambda text: model.pipeline.tokenize(text, bool)
    ).fit_transform(texts)
    cosines = (bags[::3] @ bags.T).toarray()
    cosines[np.arange(len(cosines)), np.arange(len(texts))[::3]] = -1
    assert result.detail["baselines"]["tf_idf"] == pytest.approx(
        np.mean(labels[cosines.argmax(1)] == labels[::3]), abs=0.002
    )
    assert result.score > result.detail["baselines"]["tf_idf"] + 0.02


def test_a_test_of_texts_asks_for_the_column_that_is_not_plain(model, tmp_path):
    rows = [f"{word} and the word{row};{word};{row}" for row in range(30, 50) for word in ("king", "sushi")]
    (path := tmp_path / "test.csv").write_text("\n".join(["text;first;second", *rows]))
    model = wordwell.load(model.folder)
    assert refusal(model.evaluate, path, kind="texts").fields["param"] == "label"
    assert model.evaluate(path, label="first").total == 40
    score = model.evaluate(path, label="first").score
    path.write_text("\n".join(["text;first;second", *rows]).replace(";king;3", ";KING;3"))
    assert model.evaluate(path, label="first").score == score
    path.write_text("\n".join(["text,", *(row.split(";")[0] + "," for row in rows)]))
    assert "label" in str(refusal(model.evaluate, path, kind="texts"))
