"""Tables with one event a row, and catalogues."""

import io
import random
import threading
from collections import defaultdict
from datetime import datetime, timedelta

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.text.reading import encoded, previewed, refusal, saved, sentences
from tests.text.test_formats import json_lines, parquet, table
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.options import TrainOptions
from wordwell.text.catalogue import read_catalogue
from wordwell.text.events.sorting import engine
from wordwell.text.tokens.token_ids import encode

HEADER = ["Order No", "SKU", "Product Name", "Qty", "Order Date", "Customer ID"]
LINES = [
    [12, "b 1", "a large red mug", 1, datetime(2024, 3, 14, 9), 7],
    [12, "007", 'a 12" plate, in blue', 2, datetime(2024, 3, 14, 9), 7],
    [30, "Tea", "a tin of\ngreen tea", 1, datetime(2024, 2, 20, 15, 30), None],
    [12, "007", "a small blue plate", 1, datetime(2024, 3, 14, 9), 7],
    [31, "007", "a small blue plate", -1, datetime(2024, 4, 1, 9), 7],
    [None, "Tea", "a tin of green tea", 1, datetime(2024, 4, 2, 9), 8],
    [9, "Tea", "a tin of green tea", 1, datetime(2024, 3, 14, 9), 8],
    [9, None, "postage and the packing", 1, datetime(2024, 3, 14, 9), 8],
    [9, "007", "a small blue plate", 1, datetime(2024, 3, 14, 9), 8],
]
BASKETS = [["Tea"], ["007", "Tea"], ["007", "b 1"]]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def dated(pattern):
    return [[*line[:4], line[4].strftime(pattern), line[5]] for line in LINES]


SAVED = {
    "csv": table([HEADER, *LINES]),
    "titled": table([["Orders"], [], HEADER, *LINES[:3], [""] * 6, *LINES[3:]], delimiter=";"),
    "utf-16": table([HEADER, *LINES], delimiter="\t").encode("utf-16"),
    "month first": table([HEADER, *dated("%m/%d/%Y %I:%M %p")]),
    "day first": table([HEADER, *dated("%d/%m/%y %H:%M:%S")]),
    "named month": table([HEADER, *dated("%d %b %Y %H:%M")]),
    "zoned": table([HEADER, *dated("%Y-%m-%d %H:%M:%S +0100")]),
    "jsonl": json_lines(dict(zip(HEADER, line, strict=True)) for line in dated("%Y-%m-%dT%H:%M:%SZ")),
    "parquet": parquet(dict(zip(HEADER, zip(*LINES, strict=True), strict=True))),
    "excel": workbook(notes=[["Exported in May"]], old=[HEADER, *LINES[:4]], new=[HEADER, *LINES[4:]]),
}


@pytest.mark.parametrize("format", ["events", None])
@pytest.mark.parametrize("way", SAVED)
def test_orders_become_baskets_oldest_first(way, format):
    corpus = encoded(SAVED[way], format=format)
    assert list(corpus.sentences()) == BASKETS
    assert corpus.is_sequences and corpus.pipeline.opaque
    assert corpus.events.users.tolist() == [-1, 1, 0]
    assert (corpus.events.timed, corpus.events.ordered) == (True, False)
    skipped = {each["reason"]: each["count"] for each in corpus.report["corpora"][0]["skipped_records"]}
    assert skipped == {"blank_group": 1, "blank_item": 1, "return": 1, "repeated": 1}


def test_the_report_gives_the_first_line_of_each_reason():
    skipped = encoded(SAVED["csv"]).report["corpora"][0]["skipped_records"]
    lines = {each["reason"]: each["first_line"] for each in skipped}
    assert lines == {"repeated": 6, "return": 7, "blank_group": 8, "blank_item": 10}


def test_the_preview_shows_the_columns_and_the_first_groups():
    shown = previewed(SAVED["csv"], format="events")
    assert list(shown.columns.values()) == ["Order No", "SKU", "Order Date", "Customer ID", "Qty"]
    assert shown.sentences == [["b 1", "007"], ["Tea"], ["Tea", "007"]]


def test_a_ratings_log_is_grouped_by_user_in_the_order_of_time():
    corpus = encoded(
        "userId,movieId,rating,timestamp\n1,50,4,1000\n2,7,5,20\n1,7,3,999\n2,50,1,30\n2,7,2,40\n"
    )
    assert list(corpus.sentences()) == [["7", "50", "7"], ["7", "50"]]
    assert corpus.events.ordered and corpus.events.users.tolist() == [1, 0]


def test_with_no_time_groups_go_by_id_and_numbers_by_their_value():
    ids = ["7", "007", "099", "100", "9" * 30, "A-10", "A-9"]
    content = table([["order", "item"], *([id, f"of {id}"] for id in reversed(ids))])
    assert sentences(content, format="events") == [[f"of {id}"] for id in ids]


def test_a_date_and_a_time_of_day_are_read_together():
    content = "session,page,time,date\ns,c,08:00,2024-01-02\ns,b,10:00,2024-01-01\ns,a,9:00,2024-01-01\n"
    assert sentences(content, format="events") == [["a", "b", "c"]]


def test_columns_that_are_not_plain_are_asked_for():
    bare = "1,A,2024-01-02\n1,B,2024-01-01\n2,B,2024-01-03\n"
    assert refusal(previewed, bare, format="events").fields["suggestions"] == ["1", "2", "3"]
    assert sentences(bare, format="events", group="1", item="2", time="3") == [["B", "A"], ["B"]]
    error = refusal(previewed, "order_id,session_id,sku\n1,1,A\n", format="events")
    assert error.fields == {"param": "group", "suggestions": ["order_id", "session_id"]}


@pytest.mark.parametrize(
    ("times", "cause"), [(("1/2/2024", "2/1/2024"), "day or the month"), (("2024-01-01", "soon"), "Line 3")]
)
def test_times_that_cannot_be_put_in_order_are_refused(times, cause):
    content = table([["order", "item", "date"], [1, "A", times[0]], [2, "B", times[1]]])
    assert cause in refusal(encoded, content, format="events").message
    assert sentences(content, format="events", time="") == [["A"], ["B"]]


def test_reviews_that_name_a_user_and_an_item_stay_text():
    assert previewed("user_id,asin,review\n1,B01,it broke at once\n2,B02,a very good buy\n").format == "csv"


@settings(max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 11), st.sampled_from("abcé"), st.integers(0, 3)), min_size=1))
def test_groups_are_those_of_plain_python_in_any_row_order(rows):
    groups = defaultdict(set)
    for group, item, time in rows:
        groups[group].add((time, item))
    varied = [events for events in groups.values() if len({item for _, item in events}) > 1]
    ordered = 2 * sum(len({time for time, _ in events}) > 1 for events in varied) > len(varied)
    expected = [
        [item for _, item in sorted(events)] if ordered else sorted({item for _, item in events})
        for _, events in sorted(groups.items(), key=lambda pair: (min(pair[1])[0], pair[0]))
    ]
    assert sentences(table([["session", "item", "time"], *rows]), format="events") == expected


def test_a_long_table_is_grouped_across_blocks_and_files(tmp_path):
    start = datetime(2024, 1, 1)
    rows = [[n // 3, f'i"{n % 50}', start + timedelta(seconds=n), "x"] for n in range(150_000)]
    rows[70_000][3], rows[90_000] = "two\nlines", rows[90_000][:3]
    expected = [[row[1] for row in rows[at : at + 3]] for at in range(0, len(rows), 3)]
    random.Random(1).shuffle(rows)
    header = ["visit", "sku", "ts", "note"]
    sources = [saved(table([header, *rows[n::2]]), tmp_path, str(n), format="events") for n in (0, 1)]
    assert list(encode(sources, TrainOptions(), tmp_path, Monitor(), Limits()).sentences()) == expected


def test_a_group_of_nothing_but_stop_words_goes_with_its_user():
    corpus = encoded(SAVED["csv"], train={"stop_words": ["Tea"]})
    assert (list(corpus.sentences()), corpus.events.users.tolist()) == ([["007"], ["007", "b 1"]], [1, 0])


def test_events_do_not_mix_with_text(tmp_path):
    sources = [saved(SAVED["csv"], tmp_path, "a"), saved("some plain words", tmp_path, "b")]
    assert (
        "one kind"
        in refusal(lambda _: encode(sources, TrainOptions(), tmp_path, Monitor(), Limits()), 0).message
    )


def test_a_listener_can_stop_the_grouping_and_nothing_is_left(tmp_path):
    def stop(progress):
        if progress.done:
            raise InterruptedError

    source = saved("order,item\n" + "1,A\n" * 3_000_000, tmp_path, format="events")
    with pytest.raises(InterruptedError):
        encode([source], TrainOptions(), tmp_path / "out", Monitor(stop), Limits())
    assert not list((tmp_path / "out").iterdir())
    assert not [thread for thread in threading.enumerate() if thread.name.startswith(("read-", "sort-"))]


def test_the_engine_reads_no_file(tmp_path):
    path = saved("a\n1\n", tmp_path).path
    with engine(tmp_path, Limits()) as database, pytest.raises(Exception, match="disabled"):
        database.execute("FROM read_csv(?)", [str(path)])


PRODUCTS = [
    ["id", "name", "aisle"],
    ["007", "Blue plate", None],
    [12, "Red mug", "Home"],
    ["007", "Again", ""],
]


@pytest.mark.parametrize("content", [table(PRODUCTS), workbook(products=PRODUCTS)], ids=["csv", "excel"])
def test_a_catalogue_has_each_key_once_with_its_cells_as_text(content, tmp_path):
    catalogue = read_catalogue(saved(content, tmp_path, format="items"), Limits())
    assert (catalogue.keys, catalogue.title) == (["007", "12"], "name")
    assert catalogue.columns == {"name": ["Blue plate", "Red mug"], "aisle": ["", "Home"]}
    assert previewed(content, format="items").columns == {"item": "id", "title": "name"}
    assert "catalogue" in refusal(encoded, content, format="items").message


def test_a_quoted_cell_may_follow_a_space_or_end_in_a_comma_and_one():
    filler = "".join(f'{order},tea,"a card, "\n{order},mug,red\n' for order in range(40_000))
    for cell in '"jam"', ' "jam"', '  "jam"':
        content = f"order_id,sku,note\n{filler}x,{cell},sweet\nx,tea,green\n"
        assert set(encoded(content.encode()).keys) == {"tea", "mug", "jam"}
