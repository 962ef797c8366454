"""What each command does when all goes well."""

import json
import shlex
import subprocess

import numpy as np
from gensim.models import KeyedVectors

from tests.client.samples import (
    GROUPS,
    QUICK,
    TOPICS,
    UNITS,
    VECTORS,
    WORDS,
    archive_of_baskets,
    nearest,
    new_alias,
    text_file,
)

QUICK_FLAGS = [f"--{name}={value}" for name, value in QUICK.items()]


def rows(output):
    return [line.split("\t") for line in output.splitlines()]


def suggestion(remarks):
    return shlex.split(remarks.partition("Try:")[2])


def test_train_uploads_waits_and_suggests_a_command_that_works(run, server, tmp_path):
    alias = new_alias()
    output, remarks = run("train", text_file(tmp_path), "--alias", alias, "--no-shrink-window", *QUICK_FLAGS)
    model = server.client.get(f"/models/{alias}").json()
    assert model["id"] in output
    assert model["options"].items() >= {**QUICK, "shrink_window": False}.items()
    assert len(rows(run(*suggestion(remarks)[1:])[0])) == 10
    assert "1.0000 accuracy" in run("evaluate", "-", "-m", alias, "--kind", "groups", stdin=GROUPS)[0]
    assert len(rows(run("context", "a1", "-k", 3, "-m", alias)[0])) == 3


def test_train_tells_what_was_left_out_and_that_the_words_look_like_items(run, tmp_path):
    _, remarks = run("train", archive_of_baskets(tmp_path), "--detach")
    assert "logo.png" in remarks and "format=sequences" in remarks


def test_train_with_output_needs_no_service_and_gensim_reads_the_file(run, server, tmp_path):
    before = server.client.get("/corpora").json()
    _, remarks = run("train", "-", "--output", "it's.bin", *QUICK_FLAGS, stdin=TOPICS)
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "it's.bin", binary=True)
    assert {word[0] for word, _ in vectors.most_similar("a1")} == {"a"}
    assert subprocess.check_output(suggestion(remarks), cwd=tmp_path).startswith(b"[('")
    assert server.client.get("/corpora").json() == before
    assert not list((tmp_path / "tmp").iterdir())


def test_a_detached_tuning_is_waited_for_and_listed(run, tmp_path):
    test = ["--test", text_file(tmp_path, GROUPS, "groups.tsv"), "--kind", "groups", "--budget-seconds", 1]
    job = run("tune", text_file(tmp_path), *test, "--detach", *QUICK_FLAGS)[0].strip()
    assert "trials" in run("jobs", "wait", job)[0]
    assert "succeeded" in run("jobs", "show", job)[0]
    assert rows(run("jobs", "-n", 1)[0])[0][:3] == [job, "tune", "succeeded"]


def test_a_model_is_imported_exported_aliased_and_deleted(run, server, known, tmp_path):
    text, notes = run("export", known, "--format", "glove", "--words", 20)
    assert "renamed" in notes
    model, alias = json.loads(run("import", "-", "--json", stdin=text)[0])["id"], new_alias()
    run("models", "alias", model, alias)
    assert [model, alias, "20", "64"] in [row[:4] for row in rows(run("models")[0])]
    run("export", alias, "-o", "back.npz")
    assert np.array_equal(np.load(tmp_path / "back.npz")["vectors"], VECTORS[:20])
    run("models", "unalias", alias)
    run("models", "delete", model)
    assert server.client.get(f"/models/{model}").status_code == 404


def test_queries_agree_with_the_formulas(run, known):
    found = rows(run("similar", "king", "woman", "--negative", "man", "-k", 3, "-m", known)[0])
    assert [word for word, _ in found] == nearest({"king": 1, "woman": 1, "man": -1}, 3)
    piped = rows(run("analogy", "-k", 3, "-m", known, stdin="\ufeffman king woman\r\n\r\n")[0])
    assert piped == [["man king woman", *row] for row in found]
    assert run("similarity", "man", "king", "-m", known)[0] == f"{UNITS[0] @ UNITS[1]:.4f}\n"
    [(word, numbers)] = rows(run("vector", "-m", known, "--", "-ish")[0])
    assert np.array_equal(np.array(numbers.split(), np.float32), VECTORS[WORDS.index(word)])


def test_json_has_a_line_for_each_query_and_the_exit_code_tells_of_a_miss(run, known):
    output, remarks = run("vector", "--json", "-m", known, stdin="\n".join(["kingg", *WORDS]), code=1)
    missing, *found = map(json.loads, output.splitlines())
    assert missing["error"]["code"] == "word_not_found"
    assert [answer["word"] for answer in found] == WORDS
    assert "Did you mean 'king'?" in remarks
