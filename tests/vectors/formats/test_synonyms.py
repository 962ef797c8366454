"""The synonyms that go live: which pairs they hold, which stay out, and whether Lucene fires them."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import wordwell
from tests.vectors.examples import LOWER_CASED, contents, saved
from wordwell.errors import WordwellError
from wordwell.vectors.formats import synonym_pairs, synonyms

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FORMS = [(word, word + "s") for word in ("oven", "onion", "lemon", "tomato", "pepper", "carrot")]
OTHERS = [("the", "a"), ("other", "others"), ("1990", "1990s"), ("salt", "sugar"), ("safe", "unsafe")]
SPELLINGS = [("café", "cafe"), ("crème", "creme"), ("recipe", "recpie"), ("capital", "capitol")]


@pytest.fixture
def model(tmp_path):
    """Each pair lies close together, and far from the others."""
    pairs = FORMS + OTHERS + SPELLINGS + [("of", "and"), ("to", "in")]
    keys, counts = [word for pair in pairs for word in pair], np.tile([100, 5], len(pairs))
    vectors = np.repeat(np.eye(len(pairs)), 2, axis=0) + np.random.default_rng(0).normal(
        0, 0.01, (len(keys), len(pairs))
    )
    return wordwell.load(
        saved(
            tmp_path / "model", contents(keys=keys, vectors=vectors, counts=counts, pipeline=LOWER_CASED)
        ).folder
    )


def rules(model, folder, **options):
    model.save(folder / "synonyms.txt", "synonyms", **options)
    lines = (folder / "synonyms.txt").read_text().splitlines()
    return {
        word: near.split(", ")[1:] for word, _, near in (line.partition(" => ") for line in lines) if near
    }


def test_only_forms_and_spellings_are_joined_without_a_teacher(model, tmp_path):
    both_ways = [*FORMS, ("crème", "creme")]
    expected = {a: [b] for pair in both_ways for a, b in (pair, pair[::-1])} | {"recpie": ["recipe"]}
    assert rules(model, tmp_path) == expected
    assert rules(model, tmp_path, strict=False)["salt"] == ["sugar"]


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_rejected_pairs_stay_out_and_stay_marked(model, tmp_path, separator, encoding):
    def reviewed(**options):
        model.save(tmp_path / "pairs.review.csv", **options)
        with (tmp_path / "pairs.review.csv").open(encoding="utf-8-sig") as file:
            return list(csv.reader(file))

    header, *rows = reviewed()
    assert ["oven", "ovens", "", "form", "0.998", "100", "5"] in [
        [*row[:4], "0.998", *row[5:]] for row in rows
    ]
    with (marked := tmp_path / "marked.csv").open("w", encoding=encoding, newline="") as file:
        rows = [
            [*row[:2], {"oven": "x", "crème": "Yes", "lemon": "no"}.get(row[0], ""), *row[3:]] for row in rows
        ]
        csv.writer(file, delimiter=separator).writerows([header, *rows])
    assert rules(model, tmp_path).keys() - rules(model, tmp_path, rejected=marked).keys() == {
        "oven",
        "ovens",
        "crème",
        "creme",
    }
    assert {row[0] for row in reviewed(rejected=marked) if row[2] == "x"} == {"oven", "crème"}


def test_the_file_fits_zookeeper_unless_more_words_are_asked_for(model, tmp_path, monkeypatch):
    monkeypatch.setattr(synonyms, "MOST_BYTES", 300)
    assert len(rules(model, tmp_path)) < len(rules(model, tmp_path, words=100)) == 15
    rules(model, tmp_path)
    assert (tmp_path / "synonyms.txt").stat().st_size <= 300


def lucene(folder, lines, *tokenizer):
    jars = [
        str(jar)
        for name in ("core", "analyzers-common")
        for jar in Path("/usr/share/java").glob(f"lucene-{name}-8*.jar")
    ]
    if not (jars and shutil.which("javac")):
        pytest.skip("a JDK and Debian's liblucene8-java are not installed")
    command = [
        "java",
        "-Dfile.encoding=UTF-8",
        "-Dstdout.encoding=UTF-8",
        "-cp",
        ":".join(jars),
        Path(__file__).with_name("Rules.java"),
        folder,
        *tokenizer,
    ]
    return [
        line.split()
        for line in subprocess.check_output(command, input="\n".join(lines), encoding="utf-8").splitlines()
    ]


@pytest.mark.parametrize(
    ("corpus", "options"), [("cooking.jsonl", {}), ("zh-wikipedia.txt.xz", {"strict": False})]
)
def test_every_rule_fires_in_lucene_with_the_manuals_settings(real_data, tmp_path, corpus, options):
    [tokenizer] = re.findall(
        r'tokenizerFactory="solr.(\w+)"', (Path(__file__).parents[3] / "docs/synonyms.md").read_text()
    )
    found = rules(wordwell.train(real_data / "corpora" / corpus, phrases=1), tmp_path, **options)
    # "stir-fry => stir fry" adds no term, since this tokenizer splits at the hyphen.
    found = {word: near for word, near in found.items() if "-" not in word + near[0]}
    assert len(found) > 200

    def fired(*settings):
        return np.mean(
            [
                len(terms) > len(plain)
                for terms, plain in zip(lucene(tmp_path, found, *settings), unchanged, strict=True)
            ]
        )

    (tmp_path / "none").mkdir()
    (tmp_path / "none/synonyms.txt").write_text("unused => unused")
    unchanged = lucene(tmp_path / "none", found)
    assert fired(f"org.apache.lucene.analysis.standard.{tokenizer}") == 1
    assert not options or fired() < 0.5


def test_an_ending_that_follows_one_letter_joins_no_other_stem():
    stems = "use", "bake", "move", "like", "save", "close", "share", "live", "love", "hope"
    verbs = [(stem, stem + "d") for stem in stems]
    assert synonym_pairs._forms([*verbs, ("car", "card")]) == set(verbs)


def test_a_review_file_without_its_column_is_told_which(model, tmp_path):
    (marked := tmp_path / "marked.csv").write_text("word,synonym,kind\noven,ovens,form\n")
    with pytest.raises(WordwellError, match="no column `reject`"):
        rules(model, tmp_path, rejected=marked)
