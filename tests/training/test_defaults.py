"""Defaults follow the corpus, and the manual lists every option."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.training.corpora import topic_purity, topic_sentences, train
from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.limits import Limits
from wordwell.schema.options import TrainOptions
from wordwell.schema.records import TrainRequest
from wordwell.text.files.source import Source
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.recipe.defaults import choose


def zipf_corpus(tokens, is_sequences=False):
    """Counts alone, by Zipf's law, over as many words as Heaps' law gives."""
    weights = 1 / np.arange(1, int(15 * tokens**0.55))
    counts = np.maximum(1, tokens * weights / weights.sum()).astype(np.int64)
    return EncodedCorpus([], counts, np.zeros(0), Pipeline(), is_sequences, {})


def test_a_larger_corpus_gets_fewer_epochs_and_a_higher_min_count():
    small, usual, huge = (choose(TrainOptions(), zipf_corpus(n)) for n in (3000, 17_000_000, 10**9))
    assert small.epochs > usual.epochs > huge.epochs >= 2
    assert small.min_count < usual.min_count < huge.min_count


def test_every_item_of_a_sequence_corpus_is_kept():
    assert choose(TrainOptions(), zipf_corpus(10**6, is_sequences=True)).min_count == 1


def test_given_options_win_even_when_they_are_zero_or_false():
    given = {"subsample": 0, "noise_exponent": 0, "center": False, "deterministic": False, "epochs": 1}
    assert given.items() <= vars(choose(TrainOptions(**given), zipf_corpus(10**6))).items()


@pytest.mark.parametrize("sentences", [40, 4000])
def test_a_small_vocabulary_is_not_subsampled_away(tmp_path, sentences):
    model = train(tmp_path, topic_sentences("abcd", words=8, sentences=sentences))
    assert model.manifest.report["tokens"]["trained"] > 0.4 * 8 * sentences
    assert topic_purity(model) == 1


def test_raw_wikipedia_gives_vectors_that_agree_with_people(tmp_path, real_data):
    model = train(tmp_path, [Source(real_data / "corpora" / "en-wikipedia-raw.txt.gz")])
    assert evaluate(model, read_test(real_data / "eval" / "wordsim353.tsv", None, Limits())).score > 0.5


def test_the_manual_has_a_row_for_every_option_with_its_fixed_default():
    table = (Path(__file__).parents[2] / "docs" / "options.md").read_text().partition("\n## ")[0]
    rows = dict(re.findall(r"^\| `(\w+)` \|([^|]*)\|", table, re.MULTILINE))
    assert rows.keys() == TrainRequest.model_fields.keys()
    for name, field in TrainOptions.model_fields.items():
        assert field.default is None or rows[name] == f" `{str(field.default).lower()}` "
