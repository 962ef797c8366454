"""Markup, languages, stop words and terms: the same in a corpus and in a query."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.reading import encoded, refusal, sentences
from wordwell.schema.base import parse_options
from wordwell.schema.corpora import TokenOptions
from wordwell.text.tokens.markup import without_markup
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.text.tokens.terms import terms_pattern


def both_ways(text, **options):
    corpus = encoded(text, format="text", train=options)
    stored = Pipeline.model_validate_json(corpus.pipeline.model_dump_json())
    tokens = [token for sentence in corpus.sentences() for token in sentence]
    assert stored.tokenize(text, lambda key: False) == tokens
    return " ".join(tokens)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("one<br>two<BR />three<hr/>four</p><p>five", "one two three four five"),
        ('see <a href="http://x.org/a b" rel=nofollow>this</a><img\nsrc="a.png" alt=\'x > y\'>', "see this"),
        ("it&#39;s caf&eacute; at&amp;t don&#x27;t R&D &copy=1", "it's café at&t don't r&d copy 1"),
        ("if a < b and x<y or z>0 I <3 <b>you</b>", "if a b and x y or z 0 i 3 you"),
        ("un<i>tidy</i> <unk> <!-- a note --> <style>p {color: red}</style>end", "untidy unk end"),
        ('<doc id="7" title="Oaks">\nOaks\n&lt;a href=&quot;x&quot;&gt;grow&lt;/a&gt;\n</doc>', "oaks grow"),
        ('load <script src="a.js"> then <title>wait', "load then title wait"),
        ("<div>" * 20_000 + "deep", "deep"),
    ],
    ids=lambda value: value[:12],
)
def test_markup_goes_and_its_text_stays(text, tokens):
    assert both_ways(text) == tokens


@given(st.lists(st.tuples(st.text("ab <>\n", max_size=4), st.sampled_from(["<p>", "</td>", '<i id="x">']))))
def test_no_letter_or_line_end_between_tags_is_lost(parts):
    text = "".join(html.escape(words.replace("<", "< ")) + tag for words, tag in parts)
    expected = "".join(words for words, _ in parts)
    assert re.findall("[ab\n]", without_markup(text)) == re.findall("[ab\n]", expected)


def test_the_whitespace_tokenizer_keeps_markup():
    assert both_ways("<s> &amp; <br> </s>", tokenizer="whitespace") == "<s> &amp; <br> </s>"


def test_turkish_has_two_letters_i():
    corpus = encoded("KIR Kır kır KİR kir\nağaç ışığı")
    assert next(corpus.sentences()) == ["kır", "kır", "kır", "kir", "kir"]
    assert "kir" not in corpus.pipeline.spellings("KIR")
    assert both_ways("I saw İzmir") == "i saw izmir"
    assert both_ways("KIR", language="tr") == "kır"


def test_persian_has_one_key_for_each_word():
    corpus = encoded("یک يك یـک یِک می\u200cگویم میگویم")
    assert list(corpus.keys) == ["یک", "میگویم"]
    assert "یک" in corpus.pipeline.spellings("يك")
    assert both_ways("كِتاب في البيت") == "كتاب في البيت"


def test_a_pipeline_that_lists_no_steps_applies_none():
    tokens = Pipeline().tokenize('#tag <a href="x">IŞIK</a> http://a.org', lambda key: False)
    assert tokens == ["tag", "a", "href", "x", "işik", "http", "a.org"]


def test_stop_words_are_left_out_and_counted():
    assert both_ways("The cat, OF the hat", stop_words=["THE", "of"]) == "cat hat"
    report = encoded("a cat\nthe hat the\n", train={"stop_words": ["the", "unmet"]}).report
    assert report["dropped_tokens"] == [
        {"reason": "stop_word", "count": 2, "file": "upload", "first_line": 2}
    ]
    assert sentences("A1 POST post", format="sequences", train={"stop_words": ["POST"]}) == [["A1", "post"]]
    assert "stop words" in refusal(encoded, "the", train={"stop_words": ["the"]}).message


def test_a_dropped_token_of_a_table_has_the_line_of_its_row():
    content = 'id,text\n1,"one row of\ntwo lines"\n\n2,the next row here\n'
    assert encoded(content, train={"stop_words": ["the"]}).report["dropped_tokens"][0]["first_line"] == 5


@pytest.mark.parametrize(
    ("text", "terms", "tokens"),
    [
        ("Use .NET, not asp.net or TCP/IPv6", [".net", "tcp/ipv6"], "use .net not asp.net or tcp/ipv6"),
        ("New  York City; new yorker", ["New York", "new york city"], "new_york_city new yorker"),
        ("我喜欢深度学习和词向量", ["深度学习", "词向量"], "我 喜欢 深度学习 和 词向量"),
        ("an e-mail, a mail", ["mail"], "an e-mail a mail"),
    ],
)
def test_terms_stay_whole(text, terms, tokens):
    assert both_ways(text, terms=terms) == tokens


@given(st.lists(st.text("数学.*", min_size=1, max_size=3), min_size=1), st.text("数学.*"))
def test_terms_are_found_as_by_trying_each_from_the_longest(terms, text):
    each = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    assert terms_pattern(terms).findall(text) == re.findall(each, text)


@pytest.mark.parametrize("terms", [[""], ["x" * 101]])
def test_a_term_has_a_bounded_length(terms):
    error = refusal(lambda given: parse_options(TokenOptions, given), {"terms": terms})
    assert error.fields == {"param": "terms"} and "1 to 100" in error.message


def test_a_child_that_inherits_the_options_gets_the_same_pipeline():
    options = TokenOptions(lowercase=False, phrases=1, stop_words=["a"], terms=["b c"], language="tr")
    for pipeline in (Pipeline.for_text(options), Pipeline.for_text(TokenOptions(tokenizer="whitespace"))):
        assert Pipeline.for_text(TokenOptions(**pipeline.inherited_options())) == pipeline


def test_a_text_is_split_and_folded_to_find_keys_that_were_made_elsewhere():
    known = {"the", "king", "Paris", "do", "n't", "u.s.", "研究", "数学"}.__contains__
    tokens = Pipeline.for_token_lists(TokenOptions()).tokenize(
        "The king. (Paris) Don't U.S. 研究数学 Zzz!", known
    )
    assert tokens == ["the", "king", "Paris", "do", "n't", "u.s.", "研究", "数学", "Zzz"]
