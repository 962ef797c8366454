"""Test files as they are published, and as people and spreadsheets save them."""

import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.vectors.examples import refusal
from wordwell.errors import WordwellError
from wordwell.evaluation.cases import Case
from wordwell.evaluation.evaluate import read_test
from wordwell.limits import Limits
from wordwell.schema.corpora import ReadOptions


@pytest.fixture
def read(tmp_path):
    def from_content(content, kind=None, **limits):
        (tmp_path / "test").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_test(tmp_path / "test", kind, Limits(**limits))

    return from_content


@pytest.mark.parametrize(
    ("name", "kind", "size", "first"),
    [
        ("questions-words.txt", "analogies", 19_544, ("Athens", "Greece", "Baghdad", "Iraq")),
        (
            "questions-phrases.txt",
            "analogies",
            3218,
            ("Albuquerque", "Albuquerque_Journal", "Baltimore", "Baltimore_Sun"),
        ),
        ("es-questions-words.txt", "analogies", 14_764, ("Atenas", "Grecia", "Bagdad", "Irak")),
        ("zh-ca8-semantic.txt", "analogies", 7636, ("广东", "粤剧", "浙江", "越剧")),
        ("wordsim353.tsv", "pairs", 353, ("love", "sex")),
        ("simlex999.txt", "pairs", 999, ("old", "new")),
        ("es-simlex.tsv", "pairs", 999, ("viejo", "nuevo")),
        ("es-simlex.dataset", "pairs", 999, ("viejo", "nuevo")),
        ("zh-wordsim-297.txt", "pairs", 297, ("足球", "足球")),
    ],
)
def test_published_files_are_read_as_they_stand(real_data, name, kind, size, first):
    test = read_test(real_data / "eval" / name, None, Limits())
    assert (test.kind, len(test), test.cases[0].words) == (kind, size, first)


PAIRS = "tiger\tcat\t7.35\nbook\tpaper\t7\nyear\t1984\t0.5\n"


@pytest.mark.parametrize(
    "content",
    [
        PAIRS,
        PAIRS.replace("\t", " "),
        PAIRS.replace("\t", ", "),
        PAIRS.replace("\t", ";").replace(".", ","),
        PAIRS.replace("\t", " ").replace("\n", "\r\n\r\n"),
        PAIRS.encode("utf-16"),
        gzip.compress(PAIRS.encode()),
        "\ufeffOur ratings\n\nWord 1\tWord 2\tHuman (mean)\n" + PAIRS + "\t\t\n# the end",
        '"tiger","cat","7,35"\n"book","paper","7"\n"year","1984","0,5"\n',
        "sep=;\n;tiger;cat;7.35\n;book;paper;7\n;year;1984;0.5\n",
        "score,word1,,word2\n7.35,tiger,,cat\n7,book,,paper\n0.5,year,,1984\n",
        ",a,b,score\n0,tiger,cat,7.35\n1,book,paper,7\n2,year,1984,0.5\n",
        ",word1,word2,score\n0,tiger,cat,7.35\n1,book,paper,7\n2,year,1984,0.5\n3,,,\n",
        "#id;word1;word2;score;\n0;tiger;cat;7.35;\n1;book;paper;7;\n2;year;1984;0.5;\n",
        "pos,word2,word1,value\nN,cat,tiger,7.35\nN,paper,book,7.0\nN,1984,year,0.5\n",
        "```tsv\n" + PAIRS.replace("7.35", "７．３５").replace("cat", "cat\0") + "```\n",
        "word1 word2 POS conc SimLex999\ntiger cat N 5 7.35\nbook paper N 4.9 7\nyear 1984 N 3 0.5\n",
    ],
    ids=lambda _: "",
)
def test_pairs_are_the_same_however_they_were_saved(read, content):
    test = read(content)
    assert test.kind == "pairs"
    assert [(*case.words, case.rating) for case in test.cases] == [
        ("tiger", "cat", 7.35),
        ("book", "paper", 7),
        ("year", "1984", 0.5),
    ]


def test_pairs_may_be_of_item_ids_or_of_several_words(read):
    assert read("1 22375 4\n2 22492 3\n", "pairs").cases[1] == Case(("2", "22492"), rating=3)
    noted = "word1,word2,score,note\n11,22375,4,same\n12,22492,3,other\n"
    assert read(noted, "pairs").cases[1] == Case(("12", "22492"), rating=3)
    assert read("fin de semana\tsemana\t3.0\n").cases[0].words == ("fin de semana", "semana")


@pytest.mark.parametrize(
    "content",
    [
        ": family\nman king woman queen\n: past tense\ngo went see saw\n",
        "My own analogies\n\n:family\n  man\tking\twoman\tqueen\n: past tense\ngo\twent\tsee\tsaw",
        "These are my analogies\n: family\nman king woman queen\n: past tense\ngo went see saw\n",
        "d,c,b,a,note\n: family\nqueen,woman,king,man,easy\n: past tense\nsaw,see,went,go,\n",
        "a b c d\n: family\n1 man king woman queen\n: past tense\n2 go went see saw\n",
        "a,b,c,d\n: family,,,\nman,king,woman,queen\n,,,\n: past tense,,,\ngo,went,see,saw\n",
    ],
)
def test_analogies_are_the_same_however_they_were_saved(read, content):
    assert read(content, "analogies" if "note" in content or "1" in content else None).cases == (
        Case(("man", "king", "woman", "queen"), "family"),
        Case(("go", "went", "see", "saw"), "past tense"),
    )


@pytest.mark.parametrize(
    "content",
    [
        "fruit: apple pear plum\nbig cats: lion tiger\n",
        "Our groups\nfruit: apple, pear, plum\nbig cats: lion, tiger\n",
        "fruit:;apple;pear;plum\nbig cats:;lion;tiger;\n",
        "fruit:\tapple pear plum\nbig cats:\tlion tiger\n",
        ": fruit\napple pear\nplum\n: big cats\nlion tiger\n",
        "word,group\napple,fruit\npear,fruit\nplum,fruit\nlion,big cats\ntiger,big cats\n",
        "fruit\tapple\nfruit\tpear\nfruit\tplum\nbig cats\tlion\nbig cats\ttiger\n",
        "fruit\tapple pear plum\nbig cats\tlion tiger\n",
        "fruit：apple pear plum\nbig cats：lion tiger\n",
        "apple,fruit\npear,Fruit\nplum,fruit.\nlion,big cats\ntiger,ｂig cats\n",
        "word,group,note\napple,fruit,red\npear,fruit,\nplum,fruit,x\nlion,big cats,y\ntiger,big cats,z\n",
    ],
)
def test_groups_are_the_same_however_they_were_saved(read, content):
    members = [(case.label, *case.words) for case in read(content, "groups").cases]
    assert members == [("fruit", word) for word in ("apple", "pear", "plum")] + [
        ("big cats", word) for word in ("lion", "tiger")
    ]


def test_a_short_file_needs_no_kind_where_it_is_plain(read):
    assert read(",group,word\n0,pet,cat\n1,pet,dog\n2,tree,oak\n3,tree,elm\n").kind == "groups"
    assert len(read("a,b,c,d\ngo,went,see,saw\nman,men,ox,oxen\n")) == 2
    assert read("go went see saw\nman men ox oxen\nbig bigger old older\n").kind == "analogies"


def test_sequences_are_split_at_the_separator_that_is_set(tmp_path):
    (tmp_path / "test").write_text("a,b c\nc,a b\n")
    for separator, first in [("comma", ("a", "b c")), ("space", ("a,b", "c"))]:
        options = ReadOptions(format="sequences", separator=separator)
        assert read_test(tmp_path / "test", None, Limits(), options).cases[0].words == first


def test_a_group_of_words_that_sound_like_headings_is_no_header(read):
    assert len(read("word term class\ncat dog pig\nred blue green\n", "groups")) == 9


@pytest.mark.parametrize(
    ("content", "kind"), [("a,b,c,d", "analogies"), ("word1,word2,score", "pairs"), ("word,group", "groups")]
)
def test_a_header_alone_is_named(read, content, kind):
    assert "header with nothing under it" in refusal(read, content, kind).message


def test_groups_need_no_names_and_may_hold_hashtags(read):
    assert [(case.label, *case.words) for case in read("#nlp #ml\ncat dog\n", "groups").cases] == [
        ("line 1", "#nlp"),
        ("line 1", "#ml"),
        ("line 2", "cat"),
        ("line 2", "dog"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "A b c\nb c c\nc\nc b A\n",
        "A,b,c\r\nb,c,c\r\nc\r\nc,b,A",
        "A b c\0\nb c c\nc\nc b A\n",
        '["A", "b", "c"]\n["b", "c", "c"]\n["c"]\n["c", "b", "A"]\n',
    ],
)
def test_sequences_give_their_last_two_items_unless_those_are_equal(read, content):
    assert [case.words for case in read(content, "sequences").cases] == [("b", "c"), ("b", "A")]


@pytest.mark.parametrize(
    "content", ["p q r s\ne f g h\n", "1 2 3\n4 5 6\n", "85116 22375 POST\n1 2\n", "cat dog\n"]
)
def test_a_kind_that_is_not_plain_is_asked_for(read, content):
    assert refusal(read, content).fields == {"param": "kind"}


@pytest.mark.parametrize(
    ("content", "kind", "line"),
    [
        (": s\nman king woman queen\n\nman king woman\n", "analogies", 4),
        ("a b 1.5\nc d high\ne f 2.5\n", "pairs", 2),
        ("a b 1.5\nc d nan\ne f 2.5\n", "pairs", 2),
        ("a\tb\t\nc\td\t1.5\ne\tf\t2.5\n", "pairs", 1),
        ("a b\nc d 1.5\ne f 2.5\n", "pairs", 1),
        ("a b n/a\nc d 1.5\ne f 2.5\n", "pairs", 1),
        ("w1,w2,score\na,b,\nc,d,1.5\ne,f,2.5\n", "pairs", 2),
        (": s\nman king woman\nman king woman queen\n", "analogies", 2),
        ('a,b,c,d\n"man\nkind",king,woman,queen\n', "analogies", 2),
        ("a b c d\nman king woman queen\nnew york usa paris france\n", "analogies", 3),
        ("a b 1.5 3\nc d 2.5 4\n", "pairs", 2),
        ("man king woman queen\n", "pairs", 1),
        ("fruit: apple pear\ncats: lion tiger\nplum fig\n", "groups", 3),
    ],
)
def test_a_line_that_does_not_fit_is_named_rather_than_dropped(read, content, kind, line):
    error = refusal(read, content, kind)
    assert (error.code, error.fields) == ("bad_file", {"line": line})


@pytest.mark.parametrize("kind", [None, "analogies", "pairs", "groups", "sequences"])
def test_an_empty_file_is_refused(read, kind):
    error = refusal(read, "\n\n", kind)
    assert (error.code, "is empty" in error.message) == ("bad_file", True)


@pytest.mark.parametrize("kind", ["pairs", "sequences"])
@pytest.mark.parametrize("limit", ["body_bytes", "k"])
def test_limits_apply_to_what_the_file_unpacks_to(read, kind, limit):
    error = refusal(read, gzip.compress(PAIRS.encode() * 1000), kind, **{limit: 2000})
    assert (error.code, f"({limit})" in error.message) == ("too_large", True)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    text=st.lists(
        st.sampled_from(["a", "b", "1", "2.5", " ", "\t", ",", ";", ":", '"', "#", "\n", "\n"])
    ).map("".join),
    kind=st.sampled_from([None, "analogies", "pairs", "groups"]),
)
def test_any_text_gives_whole_cases_or_a_refusal(read, text, kind):
    try:
        test = read(text, kind)
    except WordwellError:
        return
    width = {"analogies": 4, "pairs": 2, "groups": 1}[test.kind]
    assert test.cases
    assert all(len(case.words) == width and all(case.words) for case in test.cases)
