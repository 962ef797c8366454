"""A worse model does not replace a better one unnoticed, and one that is as good is not held back."""

import subprocess

import pytest

from tests.system.processes import WORDWELL, clean_environment
from tests.worker.shops import AISLES, OPTIONS, as_file, orders, scrambled

ORDERS = orders(3000)
UNTRAINED = {"architecture": "cbow", "learning_rate": 1e-7, "epochs": 1}  # plain, so that no counts help it


@pytest.fixture
def alias(request):
    return f"shop-{abs(hash(request.node.name))}"


@pytest.fixture
def train(server, alias):
    def run(lines, format="sequences", **options):
        corpus = server.upload(as_file(lines), format=format)
        job = server.finished(server.submit(corpus, alias=alias, **OPTIONS | options))
        assert job["status"] == "succeeded", job
        assert (server.client.get(f"/aliases/{alias}").json()["model"] == job["model"]) == job["promoted"]
        return job

    return run


def verdict(job):
    """The last figure, which is the one that any objection is about, and the warnings on the alias."""
    codes = [each["code"] for each in job["warnings"] if each["code"] in ("not_promoted", "worse_model")]
    return job["comparison"]["figures"][-1]["name"], codes


@pytest.mark.parametrize("format", ["sequences", "text"])
def test_bad_data_and_bad_options_are_held_back_and_more_data_is_promoted(train, format):
    assert train(ORDERS, format, promote="if_not_worse")["promoted"]
    for lines, options, figure in [
        (ORDERS[:20], {}, "coverage"),
        (ORDERS[:1200], {}, "tokens"),
        (ORDERS, UNTRAINED, "hit_rate"),
        (scrambled(ORDERS), {}, "own_data"),
    ]:
        job = train(lines, format, promote="if_not_worse", **options)
        assert (job["promoted"], verdict(job)) == (False, (figure, ["not_promoted"]))
        assert job["comparison"]["objection"] in job["warnings"][-1]["message"]
    job = train(ORDERS + orders(100, seed=2), format, promote="if_not_worse", seed=2)
    assert (job["promoted"], verdict(job)) == (True, ("own_data", []))


def test_by_default_the_alias_moves_and_only_a_fall_gives_a_warning(train):
    train(ORDERS)
    assert verdict(train(orders(3000, seed=2))) == ("tokens", [])
    for lines in (scrambled(ORDERS), ORDERS[:20]):
        job = train(lines)
        assert job["promoted"] and verdict(job)[1] == ["worse_model"]


def test_neither_model_is_scored_on_what_it_has_learnt_by_heart(train):
    """In these orders nothing can be foreseen, so a score far above chance would be from memory."""
    noise = [[f"k{(line * 7919 + place * line**2) % 1499}" for place in (1, 2)] for line in range(1499)]
    pairs = list({frozenset(pair): pair for pair in noise if pair[0] != pair[1]}.values()) * 5
    options = {"dim": 64, "epochs": 30, "promote": "if_not_worse"}
    train(pairs, **options)
    job = train(pairs, seed=2, **options)
    score = job["comparison"]["figures"][2]
    assert job["promoted"] and score["cases"] > 100 and max(score["present"], score["new"]) < 0.1


def test_with_the_present_corpus_gone_a_retrain_and_an_update_are_still_compared(server, train, alias):
    first = train(ORDERS)
    server.client.delete(f"/corpora/{first['corpus'][0]}").raise_for_status()
    assert verdict(train(ORDERS, promote="if_not_worse", **UNTRAINED)) == ("hit_rate", ["not_promoted"])
    assert verdict(train(orders(1200, seed=2), parent=alias, promote="if_not_worse")) == ("hit_rate", [])


def test_a_given_test_decides(server, train):
    rated = [f"a{aisle}x0\ta{aisle}x1\t9\na{aisle}x0\ta{aisle - 1}x2\t1\n" for aisle in range(1, AISLES)]
    pairs = server.upload("".join(rated).encode(), format="text")
    foreign = server.upload(b"sol\tluna\t5\nmar\tsal\t3\n", format="text")
    train(ORDERS, "text")
    for lines, test, codes in [(scrambled(ORDERS), pairs, 1), (ORDERS, foreign, 1), (ORDERS, pairs, 0)]:
        job = train(lines, "text", promote="if_not_worse", promote_test=test)
        assert verdict(job) == ("spearman", ["not_promoted"] * codes)


def test_the_command_shows_by_its_exit_code_that_the_alias_stayed(server, train, alias, tmp_path):
    present = train(ORDERS)["model"]
    (tmp_path / "test.txt").write_bytes(as_file(orders(300, seed=3)))
    flags = ["--format=sequences", f"--alias={alias}", "--promote=if_not_worse", "--keep-models=0"]

    def run(lines):
        command = [*WORDWELL, "train", "-", *flags, f"--promote-test={tmp_path / 'test.txt'}", "--threads=1"]
        environment = clean_environment(url=server.url)
        return subprocess.run(command, input=as_file(lines), env=environment, capture_output=True)

    held_back = run(scrambled(ORDERS))
    assert held_back.returncode == 4 and b"On the test its hit_rate is" in held_back.stderr
    assert server.client.get(f"/models/{alias}").json()["id"] == present
    assert run(ORDERS).returncode == 0
    history = server.client.get(f"/aliases/{alias}/history").json()["results"]
    assert [move["model"] == present for move in history] == [False, True]
    assert f'wordwell_alias_age_seconds{{alias="{alias}"}}' in server.client.get("/metrics").text
