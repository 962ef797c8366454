"""Files that are easy to misread: each is read rightly, or is named."""

import bz2
import html
import json
import random
from datetime import datetime

import numpy as np
import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.reading import encoded, previewed, refusal, sentences
from tests.text.test_formats import BASKETS, TEXTS, TOKENS, json_lines, parquet, table

LINE = "we walked to the old mill"
NAMES = ["Oat Milk", "Rye Bread", "Green Tea", "Sea Salt", "Honey"]
ORDERS = [random.Random(seed).sample(NAMES, 1 + seed % 4) for seed in range(40)]


def lines(pattern, count=30):
    return "".join(pattern.replace("NN", str(10 + number)) + "\n" for number in range(count))


def codes(content, **options):
    found = [warning.code for warning in encoded(content, **options).warnings]
    assert found == [warning.code for warning in previewed(content, **options).warnings]
    return found


def page(text, namespace=0, more=""):
    return f"<page><ns>{namespace}</ns>{more}<revision><text>{html.escape(text)}</text></revision></page>\n"


def test_a_wikipedia_dump_gives_the_prose_of_its_articles():
    article = (
        "{{Infobox|a={{b}}}}'''Oaks''' are [[tree]]s of the [[North (region)|north]].<ref>{{cite|x}}</ref>\n"
        "== Uses ==\n[[Datei:Oak.jpg|thumb|A [[leaf]]]] caf&eacute; [http://x.org tables]<!-- todo -->\n"
        "{|\n| cell\n|}\n[[Category:Trees]][[fr:Chêne]]<math>x^2</math>"
    )
    dump = (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n<siteinfo><namespaces>'
        '<namespace key="6">Datei</namespace></namespaces></siteinfo>\n'
        f"{page('chatter', 1)}{page('#REDIRECT [[Oak]]', more='<redirect/>')}{page(article)}</mediawiki>"
    )
    corpus = encoded(bz2.compress(dump.encode()))
    assert list(map(" ".join, corpus.sentences())) == ["oaks are trees of the north", "uses", "café tables"]
    skipped = {"reason": "not_an_article", "count": 2, "file": "upload", "first_line": 3}
    assert corpus.report["corpora"][0]["skipped_records"] == [skipped]
    assert "cut short" in refusal(encoded, dump[:-20]).message


@pytest.mark.parametrize(
    "content",
    [
        "<posts>\n" + lines('  <row id="NN" body="some words"/>') + "</posts>",
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
        lines("{'id': NN, 'body': 'some plain words'}"),
        lines("# text = we walk\n1\twe\twe\tPRON\t_\t2\n2\twalk\twalk\tVERB\t_\t0\n"),
    ],
    ids=["xml", "lfs", "python", "conllu"],
)
def test_records_that_would_be_nonsense_as_prose_are_refused(content):
    assert refusal(previewed, content).status == 415
    assert sentences(content + LINE, format="text")[-1][-1] == "mill"


@pytest.mark.parametrize(
    ("pattern", "code"),
    [
        (f"[NN/02/2024, 09:NN:00] Kim: {LINE}", "repeated_frame"),
        (f"NN\n00:01:NN,000 --> 00:01:NN,900\n{LINE}\n", "repeated_frame"),
        ("we/PRP walked/VBD to/TO the/DT mill/NN".replace("NN", "NOUN"), "already_split"),
        ("我们 在 图书馆 研究 机器学习", "already_split"),
        (f"__label__NN {LINE}", "already_split"),
        (f'"Well, well," she said; {LINE}.', None),
        (f"<s> {LINE} <unk> </s>", None),
    ],
)
def test_a_frame_or_tokens_of_the_users_own_are_named(pattern, code):
    assert codes(lines(pattern)) == ([code] if code else [])
    if code == "already_split":
        assert not encoded(lines(pattern), train={"tokenizer": "whitespace"}).warnings


def test_records_without_the_field_are_counted_and_a_large_share_is_named():
    content = json_lines([{"text": LINE}] * 300 + [{"body": LINE}] * 100)
    assert codes(content) == ["records_skipped"]
    skipped = {"reason": "empty_field", "count": 100, "file": "upload", "first_line": 301}
    assert encoded(content).report["corpora"][0]["skipped_records"] == [skipped]
    assert codes(json_lines([{"text": LINE}] * 300 + [{"text": None}])) == []


def test_formatted_text_is_one_message():
    spans = ["we walked ", {"type": "bold", "text": "to the"}, " old mill"]
    assert sentences(json.dumps({"messages": [{"text": spans}, {"text": LINE}]})) == [LINE.split()] * 2


@pytest.mark.parametrize("orient", ["columns", "index", "split", "records"])
@pytest.mark.parametrize("index", [None, list("abcd")])
def test_a_dataframe_saved_as_json_is_a_table(orient, index):
    assert sentences(pandas.DataFrame({"stars": 3, "review": TEXTS}, index).to_json(orient=orient)) == TOKENS


def test_a_time_that_python_cannot_hold_stops_nothing():
    far = pyarrow.array([2**60] * 4, pyarrow.timestamp("us"))
    post = pyarrow.StructArray.from_arrays([far, pyarrow.array(TEXTS)], ["until", "body"])
    assert sentences(parquet({"until": far, "post": post})) == TOKENS


def test_questions_are_headings():
    rows = [[datetime(2025, 1, day), LINE, LINE] for day in range(1, 6)]
    header = ["Sent at", "What did you do on the first day?", "Tell us more about the second day."]
    assert refusal(previewed, table([header, *rows])).fields["suggestions"] == header[1:]


def test_stray_quotation_marks_in_tsv_join_no_rows():
    content = f'id\ttext\n1\t"{LINE}\n2\t{LINE}\n3\t{LINE}"\n'
    assert sentences(content) == [LINE.split()] * 3


@pytest.mark.parametrize("mark", ",\t")
def test_quotation_marks_may_be_escaped_by_a_backslash(mark):
    content = f'id{mark}text\n1{mark}"we \\"walked\\", to the old mill"\n2{mark}"{LINE}"\n'
    assert sentences(content) == [LINE.split()] * 2


@pytest.mark.parametrize(
    "printed",
    [
        lambda keys: str([*keys, float("nan"), None]),
        lambda keys: str(np.array(keys)).replace("' '", "'\n '", 1),
        lambda keys: repr(np.array(keys)),
        lambda keys: str(list(np.array(keys))),
        lambda keys: str(tuple(keys)),
        lambda keys: f"[{', '.join(keys)}]",
        lambda keys: "{" + ",".join(f'"{key}"' if " " in key else key for key in keys) + "}",
        lambda keys: f"c({json.dumps(keys)[1:-1]})",
    ],
    ids=["list", "numpy", "numpy repr", "numpy scalars", "tuple", "duckdb", "postgres", "r"],
)
def test_a_cell_gives_its_items_however_it_spells_a_list(printed):
    assert sentences(table([["user", "items"], *enumerate(map(printed, BASKETS))])) == BASKETS


@given(st.lists(st.lists(st.text("a'\"\\, ]é", min_size=1), min_size=2), min_size=1))
def test_any_list_that_python_prints_comes_back(lists):
    assert (
        sentences(table([["user", "items"], *enumerate(lists)]), format="sequences", encoding="utf-8")
        == lists
    )


def test_an_array_that_was_cut_short_in_print_is_refused():
    assert sentences(table([["user", "items"], [1, np.array([7, 120])]])) == [["7", "120"]]
    assert "cut short" in refusal(encoded, table([["user", "items"], [1, np.arange(2000)]])).message


@pytest.mark.parametrize("format", [None, "sequences"])
@pytest.mark.parametrize(
    "rows",
    [
        ORDERS,
        [["order_id", "items"], *([number, *order] for number, order in enumerate(ORDERS))],
        [["id", "item1", "item2", "item3", "item4"], *([7, *order, "", "", ""][:5] for order in ORDERS)],
    ],
    ids=["bare", "running on", "numbered"],
)
def test_baskets_of_names_are_items(rows, format):
    assert sentences(table(rows), format=format, name="baskets.csv") == ORDERS


def test_order_numbers_under_no_header_are_named():
    content = table([number, *order] for number, order in enumerate(ORDERS))
    assert codes(content, format="sequences") == ["ids_as_items"]


def test_the_separator_is_found_though_few_lines_have_it():
    assert set(encoded("A1\nB2\nC3\n" * 20 + "A1, B2\n", format="sequences").keys) == {"A1", "B2", "C3"}


@pytest.mark.parametrize("time", [",2024-05-01 10:00", ",1714557600", ""])
def test_events_under_no_header_are_not_taken_for_sequences(time):
    content = "".join(f"u{number // 4},A{number % 7}{time}\n" for number in range(40))
    assert refusal(previewed, content, format="sequences").fields["param"] == "group"
    assert len(sentences(content, format="sequences", separator="comma")) == 40
