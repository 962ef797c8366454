"""Models of items: order, counts, the blend, the catalogue and the report."""

import csv
import io
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordwell
from tests.training.shops import catalogue, order_lines, table
from tests.vectors.examples import refusal
from wordwell.training.items.order import shuffle_sequences

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"dim": 16, "epochs": 8}


@pytest.fixture(scope="module")
def shop():
    return wordwell.train(io.BytesIO(table(order_lines())), items=io.BytesIO(catalogue()), **QUICK)


def baskets():
    orders = {}
    for order, item, *_ in order_lines():
        orders.setdefault(order, []).append(item)
    return list(orders.values())


def test_the_order_of_a_tables_lines_or_a_baskets_items_changes_nothing(shop):
    lines = sorted(order_lines(), key=lambda line: line[1])
    again = wordwell.train(io.BytesIO(table(lines)), items=io.BytesIO(catalogue()), **QUICK)
    np.testing.assert_array_equal(again.vectors, shop.vectors)
    assert again.recommend(["a1", "b2", "a3"]) == shop.recommend(["b2", "a3", "a1"])

    random = np.random.default_rng(0)
    shuffled, in_order = (
        wordwell.train([order(items) for items in baskets()], format="sequences", **QUICK)
        for order in (lambda items: random.permutation(items).tolist(), sorted)
    )
    assert shuffled.manifest.options["ordered"] is in_order.manifest.options["ordered"] is False
    np.testing.assert_array_equal(shuffled.vectors, in_order.vectors)


def test_sessions_use_their_order_and_their_last_items():
    random = np.random.default_rng(0)
    walks = [(random.integers(200) + np.cumsum(random.choice([1, 1, 1, 2], 8))) % 200 for _ in range(2000)]
    pages = [f"p{page}" for page in random.permutation(200)]
    model = wordwell.train([[pages[page] for page in walk] for walk in walks], format="sequences", **QUICK)
    assert model.manifest.options["ordered"]
    assert (
        model.recommend([pages[1], pages[10]], 1).words == model.recommend(pages[10], 1).words == [pages[11]]
    )
    assert model.recommend([pages[10], pages[1]], 1).words == [pages[2]]


@given(st.lists(st.integers(-1, 9), max_size=40), st.integers(0, 9))
def test_a_shuffle_keeps_every_item_in_its_sequence(tokens, seed):
    def sequences(ids):
        return [sorted(part) for part in np.split(ids, np.flatnonzero(ids < 0))]

    tokens = np.array([*tokens, -1], np.int32)
    shuffle_sequences(tokens, shuffled := np.empty_like(tokens), np.uint64(seed))
    assert sequences(shuffled) == sequences(tokens)


def test_raw_counts_are_those_of_the_baskets(shop):
    row = shop.find("c1")
    found = dict(
        zip(
            shop.vocabulary.keys_of(shop.arrays["raw_rows"][row, :10]),
            shop.arrays["raw_counts"][row],
            strict=False,
        )
    )
    assert found == {item: sum({item, "c1"} <= set(items) for items in baskets()) for item in found}


@given(st.lists(st.integers(0, 400), max_size=20), st.integers(1, 30), st.booleans())
def test_recommendations_are_those_of_a_full_sort(shop, rows, k, red):
    items, query = shop.vocabulary.keys_of(rows), shop.blend.query(rows)
    candidates, signals = shop.blend.signals(query, np.arange(len(shop), dtype=np.int32), query)
    scores = signals @ shop.blend.weights_for(query)
    if red:
        scores = scores[[each["colour"] == "red" for each in shop.attributes.of(candidates)]]
    found = shop.recommend(items, k, where=["colour:red"] if red else None)
    np.testing.assert_allclose(found.scores, np.sort(scores)[::-1][:k], atol=1e-4)
    assert not set(found.words) & set(items)


def test_unknown_items_are_skipped_and_with_none_known_the_popular_answer(shop):
    answer = shop.recommend(["d1", "gone"], 5)
    assert answer == shop.recommend("d1", 5) and answer.unknown == ["gone"]
    assert {word[0] for word in answer.words} == {"d"}
    for items in [], ["gone"]:
        assert [shop.counts[shop.find(word)] for word in shop.recommend(items, 5).words] == shop.counts[
            :5
        ].tolist()
    assert refusal(shop.similar, "d1x").fields["suggestions"] == []


def test_a_catalogue_gives_attributes_filters_and_vectors_for_unsold_items(shop):
    answer = shop.similar("enew", 5, where=["colour:blue: dark", "aisle:e", "aisle:f", "aisle:zz"])
    assert {(each["aisle"], each["colour"]) for each in answer.attributes} == {("e", "blue: dark")}
    assert answer.unknown_in_filter == ["aisle:zz"]
    for ask in shop.similar, shop.recommend:
        assert {word[0] for word in ask("enew", 5).words} == {"e"}
    assert "aisle, colour" in refusal(shop.similar, "e1", where="shelf:3").message
    other = io.BytesIO(catalogue().replace(b"\n", b"\nsku-"))
    assert (
        "no key of the catalogue"
        in refusal(wordwell.train, baskets(), format="sequences", items=other, **QUICK).message
    )


def test_an_npz_and_a_child_keep_the_counts_and_the_catalogue(shop, tmp_path):
    shop.save(tmp_path / "shop.npz")
    again = wordwell.load(tmp_path / "shop.npz")
    assert again.recommend("g1") == shop.recommend("g1")
    assert again.recommend("g1").attributes == shop.recommend("g1").attributes
    more = [line for line in order_lines(600, seed=1) if line[1][0] in "abc"]
    child = wordwell.train(io.BytesIO(table(more)), parent=again)
    assert len(set(child.recommend("g1", where="aisle:g").words) & set(shop.recommend("g1").words)) >= 8
    assert {word[0] for word in child.recommend("g1", 5).words} == {"g"}


@pytest.mark.parametrize("ranking", ["similar", "recommend"])
def test_every_items_top_k_is_exported(shop, tmp_path, ranking):
    shop.save(tmp_path / "top.neighbours.csv", k=3, ranking=ranking)
    with (tmp_path / "top.neighbours.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 3 * shop.trained.sum()
    assert [row["neighbour"] for row in rows if row["key"] == "h2"] == getattr(shop, ranking)("h2", 3).words


def test_nothing_of_the_held_out_events_reaches_the_reported_score():
    random = np.random.default_rng(0)
    noise = [[f"i{item}" for item in random.choice(2000, 4, replace=False)] for _ in range(3000)]
    tasks = wordwell.train(noise, format="sequences").manifest.report["held_out"]["tasks"]
    assert max(task[name] for task in tasks.values() for name in ("model", "counts", "most_popular")) < 0.03


def test_a_real_grocers_table_beats_the_counts_and_gives_substitutes(real_data):
    model = wordwell.train(real_data / "events/grocery-lines.csv.xz")
    tasks = model.manifest.report["held_out"]["tasks"]
    assert tasks.keys() == {"item", "basket", "customer"}
    assert all(task["interval"][1] > max(task["counts"], task["most_popular"]) for task in tasks.values())
    assert tasks["basket"]["model"] > tasks["basket"]["counts"] > tasks["basket"]["most_popular"]
    with lzma.open(real_data / "events/grocery-products.csv.xz", "rt") as file:
        type_of = {row["product_id"]: row["product_type"] for row in csv.DictReader(file)}
    keys = model.vocabulary[:500]
    same = [type_of.get(key, key) == type_of.get(near) for key in keys for near in model.similar(key).words]
    assert np.mean(same) > 0.2
