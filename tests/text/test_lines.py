"""Encodings, line ends and hard-wrapped text."""

import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.reading import encoded, previewed, refusal, sentences
from wordwell.text.files.charsets import BLOCK_BYTES
from wordwell.text.formats.wrapping import is_wrapped, unwrap

SPANISH = "El niño pidió un café, “sin azúcar”.\n¿Qué año llegó la señora al pueblo?\n"
CHINESE = "我们研究数学和语言的历史。\n这个问题非常重要，大家都在讨论。\n"
JAPANESE = "私は東京でラーメンを食べる。\n今日はとても良い天気です。\n"
RUSSIAN = "Мы изучаем историю русского языка.\nЭто очень важный вопрос для всех.\n"
ASCII = "plain words\nand more of them\n"
FILLER_LINES = BLOCK_BYTES // 5


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(SPANISH, name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")],
        *[(CHINESE, name) for name in ("gb18030", "utf-16")],
        *[(JAPANESE, name) for name in ("shift_jis", "iso2022_jp")],
        (RUSSIAN, "cp1251"),
        (ASCII, "utf-16-le"),
    ],
    ids=lambda value: value[:9],
)
def test_encoding_and_line_ends_change_nothing(text, encoding, line_end):
    assert sentences(text.replace("\n", line_end).encode(encoding)) == sentences(text)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    corpus = encoded(("\x1b[0m\0" + "plain words\n" * FILLER_LINES + SPANISH).encode(encoding))
    assert {"niño", "azúcar"} <= set(corpus.keys)
    assert corpus.report["corpora"][0]["encoding"] == encoding


@pytest.mark.parametrize("lines_between", [0, FILLER_LINES])
def test_a_byte_that_does_not_fit_is_reported_with_its_line(lines_between):
    content = (SPANISH + "plain words\r\n" * lines_between).encode() + b"one\rcaf\xe9 au lait\n"
    error = refusal(encoded, content)
    assert (error.code, error.fields["line"]) == ("bad_encoding", lines_between + 4)
    assert "encoding=" in error.message


@pytest.mark.parametrize("encoding", [None, "latin-1"])
@pytest.mark.parametrize("text", [SPANISH, RUSSIAN, CHINESE], ids=["es", "ru", "zh"])
def test_utf8_after_a_code_page_is_refused_and_never_garbled(text, encoding):
    content = "un café très serré\n".encode("cp1252") * 3000 + (text * 5).encode()
    assert refusal(encoded, content, encoding=encoding).fields["line"] == 3001


def test_the_encoding_option_decides():
    assert sentences("año".encode("cp850"), encoding="cp850") == [["año"]]
    assert sentences("año".encode("utf-8-sig"), encoding="UTF8", format="sequences") == [["año"]]
    assert refusal(previewed, "año".encode("cp1252"), encoding="utf-8").code == "bad_encoding"


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13", "undefined", "a\0"])
def test_an_unknown_encoding_is_refused(encoding):
    assert refusal(previewed, "words", encoding=encoding).fields["param"] == "encoding"


def prose(count, fewest=4, most=25):
    rng = random.Random(count)
    words = "a the of rabbit garden suddenly remarkable went into her very little conversation".split()  # noqa: SIM905
    return [" ".join(rng.choices(words, k=rng.randint(fewest, most))) for _ in range(count)]


@pytest.mark.parametrize("width", [50, 72, 100])
@pytest.mark.parametrize("stop", [". ", " "])
def test_wrapped_paragraphs_keep_their_context(width, stop):
    paragraphs = [stop.join(prose(count)) for count in range(3, 12)]
    book = "\r\n \r\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs)
    assert sentences(book) == [paragraph.replace(".", "").split() for paragraph in paragraphs]


def test_wrapped_chinese_keeps_its_words():
    paragraph = CHINESE.replace("\n", "") * 20
    assert sentences(textwrap.fill(paragraph, 35)) == sentences(paragraph)


@pytest.mark.parametrize(
    "lines",
    [
        prose(300),
        prose(300, 10, 10),
        prose(300, 9, 11),
        [line + "." for line in prose(300, 9, 11)],
        [f"Mr. {line}." for line in prose(300, 9, 11)],
        ["cat dog pig cow hen fox owl bee ant elk"] * 50,
    ],
)
def test_one_sentence_a_line_keeps_its_boundaries(lines):
    assert not is_wrapped("\n".join(lines))
    assert len(sentences("\n".join(lines))) == len(lines)


@given(st.lists(st.text("a数 \n", max_size=6)))
def test_unwrapping_does_not_depend_on_where_blocks_end(blocks):
    def lines(parts):
        return [line.split() for line in "".join(unwrap(parts)).split("\n") if line.strip()]

    assert lines(blocks) == lines(["".join(blocks)])
