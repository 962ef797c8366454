"""Each guide, followed step by step, leads to the result that it promises."""

import csv
import json
import random
import shutil
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import pytest

import wordwell
from tests.docs.manual import GUIDES, blocks
from tests.docs.shell import run_shell
from tests.system.processes import Server

SYNONYMS, SHOP, STUDY = (
    f"docs/guides/{name}.md" for name in ("search-synonyms", "shop-recommendations", "small-corpus")
)
MEALS = [
    ["PASTA", "PESTO", "BASIL", "PARMESAN", "OIL", "OLIVES"],
    ["OATS", "MILK", "BANANA", "HONEY", "YOGURT", "RAISINS"],
    ["RICE", "TOFU", "GINGER", "SOY", "SESAME", "NORI"],
]
PRODUCE = {"BASIL", "BANANA", "GINGER"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A server of its own, since the rejected synonyms apply to all of a server's models."""
    with Server(tmp_path_factory.mktemp("guides"), "--api-processes", "1") as server:
        yield server.await_ok()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def steps(page, language):
    return [code for its_language, code in blocks(page) if its_language == language]


def read_table(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_table(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def test_every_guide_has_a_test():
    assert GUIDES == [SYNONYMS, SHOP, STUDY]


def test_the_synonym_file_has_the_accepted_pairs_and_not_the_rejected_one(service, real_data):
    train, review, export = steps(SYNONYMS, "sh")
    with (real_data / "corpora/cooking.jsonl").open("rb") as posts:
        Path("posts.jsonl").write_bytes(b"".join(islice(posts, 500)))
    run_shell(train + review, service)

    pairs = read_table("pairs.review.csv")
    wrong = next(pair for pair in pairs if not {"fridge", "recipe"} & set(pair.values()))
    wrong["reject"] = "x"
    write_table("pairs.review.csv", [wrong.keys(), *(pair.values() for pair in pairs)])
    run_shell(export, service)

    lines = Path("search.synonyms.txt").read_text("utf-8").replace(" ", "_").splitlines()[1:]
    rules = (line.split("_=>_") for line in lines)
    exported = {(word, synonym) for word, synonyms in rules for synonym in synonyms.split(",_")}
    assert {("fridge", "refrigerator"), ("recipe", "recipes")} <= exported
    rejected = wrong["word"], wrong["synonym"]
    assert not {rejected, rejected[::-1]} & exported

    run_shell(review, service)
    marked = [(pair["word"], pair["synonym"]) for pair in read_table("pairs.review.csv") if pair["reject"]]
    assert marked == [rejected]


def write_shop_files():
    """Each order holds three items of one meal. Parmesan is out of stock."""
    order_columns, product_columns = (text.splitlines()[0].split(",") for text in steps(SHOP, "text"))
    draw, items = random.Random(1), [item for meal in MEALS for item in meal]
    lines = [
        (order, f"c{order % 97}", item, f"2024-03-{1 + order // 60:02} 09:{order % 60:02}")
        for order in range(1500)
        for item in draw.sample(draw.choice(MEALS), 3)
    ]
    write_table("order-lines.csv", [order_columns, *lines])
    products = [(item, item.title(), "produce" if item in PRODUCE else "grocery") for item in items]
    write_table("products.csv", [product_columns, *products])
    Path("in-stock.txt").write_text("".join(f"{item}\n" for item in items if item != "PARMESAN"))


def test_the_shop_recommends_the_rest_of_a_meal_and_only_what_is_in_stock(service):
    write_shop_files()
    _, basket, produce, _, in_stock, _ = (run_shell(step, service) for step in steps(SHOP, "sh"))

    scores = service.client.get("/models/shop").json()["report"]["held_out"]["tasks"]["basket"]
    assert min(scores["model"], scores["counts"]) > scores["most_popular"]
    recommended = {line.split("\t")[0] for line in basket.splitlines()}
    assert len(recommended) == 3
    assert recommended < set(MEALS[0][2:])
    fresh = [line.split("\t")[0] for line in produce.splitlines()]
    assert (fresh[0], set(fresh)) == ("BASIL", PRODUCE)
    titles = {result["word"]: result["attributes"]["title"] for result in json.loads(in_stock)["results"]}
    assert titles == {"BASIL": "Basil", "OIL": "Oil", "OLIVES": "Olives"}
    exported = {(row["key"], row["neighbour"]) for row in read_table("shop.neighbours.csv")}
    assert exported == {(one, other) for meal in MEALS for one in meal for other in meal if one != other}


def test_the_study_keeps_the_stable_neighbours_and_others_can_repeat_it(real_data):
    shutil.copy(real_data / "corpora/carroll-alice.txt", "book.txt")
    train, *later = steps(STUDY, "python")
    names = {}
    with pytest.warns(UserWarning, match="tokens to learn from"):
        exec(train, names)
    exec("\n".join(later), names)

    table = read_table("neighbours.csv")
    pairs = {(row["word"], row["neighbour"]) for row in table}
    assert {("hatter", "hare"), ("turtle", "gryphon")} <= pairs
    assert min(float(row["support"]) for row in table) >= 0.8 > min(names["nearest"].support)
    assert "mock" in names["beside"].words
    assert {"hatter", "hare"} <= set(ElementTree.parse("hatter.svg").getroot().itertext())
    again = wordwell.load("book.npz").similar("hatter", 10)
    assert (again.words, again.support) == (names["nearest"].words, names["nearest"].support)
