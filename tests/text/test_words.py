"""The word rules, and how queries meet them."""

import subprocess
import sys
import unicodedata

import pytest

from tests.text.reading import sentences
from wordwell.schema.corpora import TokenOptions
from wordwell.text.tokens.pipeline import Pipeline


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("¿Qué año? ¡El ano—dijo «Núñez»!", "qué año el ano dijo núñez"),
        ("C++, c#. (km/h) don’t 3.14 50% c++11", "c++ c# km/h don't 3.14 50% c++11"),
        ("e-mail at&t 1,000 12:30 node.js snake_case", "e-mail at&t 1,000 12:30 node.js snake_case"),
        (
            "cats/dogs so--then _very_ 'quoted' a+b wait... #tag",
            "cats dogs so then very quoted a b wait #tag",
        ),
        ("85116,22375,71477", "85116 22375 71477"),
        ("l'homme qu'il o'clock", "l homme qu il o'clock"),
        ("हिन्दी भाषा। தமிழ்", "हिन्दी भाषा தமிழ்"),
        ("می\u200cخواهم، Привет good morning", "می\u200cخواهم привет good morning"),
        ('צה״ל צה"ל "שלום" ג׳ירפה', "צה״ל צה״ל שלום ג׳ירפה"),
        ("(@ana) a@b.org #1 # ##x", "@ana a@b.org 1 x"),
        ("see https://a.org/x?y=1, or [here](http://b.org) www.c.org awww.no", "see or here awww.no"),
        ("我們在臺灣研究數學", "我們 在 臺灣 研究 數學"),
        ("İstanbul Straße ΟΔΟΣ Samsung의", "istanbul straße οδος samsung의"),
        ("ﬁn ＡＢＣ１ Brand™ co\u00adoperate no\u00a0break", "fin abc1 brand cooperate no break"),
        ("<p>Salt &amp; pepper</p>", "salt pepper"),
        ("log " * 50 + "\x1b[32mgreen", "log " * 50 + "green"),
        ("fine👍🏽👍 ❤️ 🇪🇸🇲🇽", "fine 👍🏽 👍 ❤ 🇪🇸 🇲🇽"),
        ("我们研究数学，用Python和C++语言。", "我们 研究 数学 用 python 和 c++ 语言"),
        ("私は東京でラーメンを食べる。", "私 は 東京 で ラーメン を 食べる"),
        ("ภาษาไทยทำงานง่าย", "ภาษา ไทย ทำงาน ง่าย"),
    ],
)
def test_corpus_and_query_are_split_into_the_same_words(text, tokens):
    assert sentences(text, format="text") == [tokens.split()]
    assert Pipeline.for_text(TokenOptions()).tokenize(text, lambda key: False) == tokens.split()


def test_composed_and_decomposed_accents_are_one_word():
    assert sentences("café " + unicodedata.normalize("NFD", "café")) == [["café", "café"]]


def test_a_pile_of_marks_is_cut_before_it_is_sorted():
    [token] = Pipeline().tokenize("x" + "\u0301\u0316" * 200_000, lambda key: False)
    assert len(token) == 31


def test_whitespace_tokenizer_keeps_keys_exactly():
    keys = ["Sushi", "..", "50%", "e\u0301", "汉" * 40, "研究数学"]
    assert sentences("\u3000".join(keys), train={"tokenizer": "whitespace"}) == [keys]


def test_case_is_an_option_of_every_tokenizer():
    assert sentences("Big, Apple", train={"lowercase": False}) == [["Big", "Apple"]]
    assert sentences("Big, Apple", train={"tokenizer": "whitespace", "lowercase": True}) == [
        ["big,", "apple"]
    ]


def test_characters_keep_their_marks():
    assert sentences("数学, Añ हिन", train={"tokenizer": "characters"}) == [["数", "学", "a", "ñ", "हि", "न"]]


def test_spellings_start_exact_and_never_cut_a_word_down():
    assert Pipeline().spellings("Sushi") == ["Sushi", "sushi"]
    assert Pipeline(phrases=2).spellings("C++!") == ["C++!", "c++!"]
    assert "c" not in Pipeline().spellings("c  ")  # as an unescaped c++ arrives in a URL
    assert "café" in Pipeline().spellings("CAFE\u0301")
    assert "new_york" in Pipeline().spellings("New  York")
    assert "st_louis" in Pipeline(phrases=1).spellings("St. Louis")


def test_spellings_follow_the_model():
    assert "king" not in Pipeline(tokenizer="whitespace", lowercase=False).spellings("King")
    assert Pipeline(tokenizer="whitespace", lowercase=False, opaque=True).spellings("a b") == ["a b"]


def test_the_longest_known_phrase_is_taken():
    known = {"new_york", "new_york_times"}.__contains__
    tokens = Pipeline(phrases=2).tokenize("The New York Times, in New York", known)
    assert tokens == ["the", "new_york_times", "in", "new_york"]


def test_serving_and_previews_load_no_compiler_or_dictionary():
    code = "import sys, wordwell.text.preview; print({'numba', 'rjieba', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
