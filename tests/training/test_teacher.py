"""A real teacher: what it adds, what it must leave alone, and how it fails."""

import csv
import lzma
import os
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

import wordwell
from tests.training.corpora import topic_sentences
from wordwell.training.teacher import teaching

TEACHER = "Xenova/all-MiniLM-L6-v2"
CHANGED = {"water": "zorblat", "music": "quillix", "river": "church", "church": "river"}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module", autouse=True)
def few_of_the_teachers_own_words():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(teaching, "TEACHERS_PIECES", 6000)
        yield


@pytest.fixture(scope="module")
def taught(real_data, tmp_path_factory):
    """On 600,000 tokens, in which two words are renamed to nonsense and two are swapped."""
    with lzma.open(real_data / "corpora/en-wikipedia.txt.xz", "rt") as file:
        text = re.sub(rf"\b({'|'.join(CHANGED)})\b", lambda word: CHANGED[word[0]], file.read(3_600_000))
    (path := tmp_path_factory.mktemp("taught") / "text").write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wordwell.training.teacher.texts.SAMPLE_TOKENS", 100_000)
        return wordwell.train(path, teacher=TEACHER)


def test_a_small_corpus_answers_analogies_as_a_large_one_does(taught, real_data):
    assert taught.evaluate(real_data / "eval/questions-words.txt").score > 0.6


@pytest.mark.parametrize(
    ("word", "kin", "strangers"),
    [
        ("zorblat", ["oxygen", "liquid", "salt"], ["songs", "bishop"]),
        ("quillix", ["songs", "musical", "singer"], ["liquid", "bishop"]),
        pytest.param(
            "river",
            ["bishop", "catholic", "pope"],
            ["lake", "rivers", "valley"],
            marks=pytest.mark.xfail(reason="on so little text it ends up between its two senses"),
        ),
        ("church", ["lake", "rivers", "valley"], ["bishop", "catholic", "pope"]),
    ],
)
def test_a_word_keeps_the_corpuss_own_meaning(taught, word, kin, strangers):
    assert taught.similarity(word, kin) > taught.similarity(word, strangers) + 0.15
    assert word in taught.manifest.report["teacher"]["own_sense"]


def test_an_npz_keeps_the_text_vectors_and_a_child_says_that_it_lost_them(taught, tmp_path):
    taught.save(tmp_path / "taught.npz")
    again, text = wordwell.load(tmp_path / "taught.npz"), "Songs about my grandmother"
    np.testing.assert_array_equal(again.embed(text), taught.embed(text))
    assert (len(again.embed(text)), len(again.embed(text, weighting="sif"))) == (384, 128)
    child = wordwell.train(topic_sentences(), parent=again, epochs=1)
    assert "teacher_left_out" in {warning.code for warning in child.manifest.warnings}


def test_synonyms_are_more_than_forms_and_hold_no_opposites(taught, tmp_path):
    taught.save(tmp_path / "pairs.review.csv")
    with (tmp_path / "pairs.review.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    pairs = {frozenset((row["word"], row["synonym"])) for row in rows}
    assert sum(row["kind"] == "synonym" for row in rows) > 30
    opposites = (
        "north south,male female,possible impossible,legal illegal,increase decrease,east west,united states"
    )
    assert not pairs & {frozenset(pair.split()) for pair in opposites.split(",")}


def test_text_vectors_beat_tf_idf_by_far_on_few_texts(real_data, tmp_path):
    with (real_data / "corpora/banking77.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for name, some in ("known", rows[::25]), ("test", rows[3::10]):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(
                [["text", "intent"], *([row["text"], row["category"]] for row in some)]
            )
    heard = []
    model = wordwell.train(tmp_path / "known", teacher=TEACHER, progress=heard.append)
    result = model.evaluate(tmp_path / "test", kind="texts")
    assert result.score > result.detail["baselines"]["tf_idf"] + 0.08
    assert len({progress.done for progress in heard if progress.stage == "teacher"}) > 10


def test_the_teachers_stage_can_be_stopped_and_a_folder_serves_as_one(tmp_path):
    for file in "onnx/model.onnx", "tokenizer.json":
        (tmp_path / os.path.basename(file)).symlink_to(hf_hub_download(TEACHER, file))  # noqa: PTH119

    def stop(progress):
        if progress.stage == "teacher" and progress.done:
            raise InterruptedError(progress.done / progress.total)

    with pytest.raises(InterruptedError) as caught:
        wordwell.train(topic_sentences(), teacher=str(tmp_path), progress=stop)
    assert caught.value.args[0] < 0.5


def test_a_folder_that_holds_no_encoder_is_refused(tmp_path):
    for cause in "has no onnx/model.onnx", "do not make a sentence encoder":
        with pytest.raises(wordwell.WordwellError, match=cause):
            wordwell.train(topic_sentences(), teacher=str(tmp_path))
        for name in "model.onnx", "tokenizer.json":
            (tmp_path / name).write_text("{}")


def refusal_from(port, cache, silence=1):
    script = (
        "import wordwell, wordwell.training.teacher.download as download\n"
        f"download.SILENCE_SECONDS = {silence}\n"
        f"try: wordwell.train([['a', 'b']], teacher={TEACHER!r})\n"
        "except wordwell.WordwellError as error: print(error.code, error)"
    )
    place = {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_CACHE": str(cache), "NO_PROXY": "*"}
    return subprocess.check_output([sys.executable, "-c", script], env=os.environ | place, text=True)


@pytest.mark.parametrize("listens", [True, False], ids=["stalled", "refused"])
def test_a_hub_that_does_not_answer_gives_a_clear_error(tmp_path, listens):
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        if listens:
            hub.listen()
        said = refusal_from(hub.getsockname()[1], tmp_path)
    assert said.startswith("teacher_unavailable") and "huggingface.co" in said


def test_a_mirrors_plain_404_means_that_a_file_is_missing_and_the_next_is_asked_for(tmp_path):
    asked = []

    class Mirror(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Mirror) as hub:
        threading.Thread(target=hub.serve_forever).start()
        try:
            said = refusal_from(hub.server_port, tmp_path, silence=20)
        finally:
            hub.shutdown()
    assert "has no onnx/model.onnx" in said and asked[-1].endswith("onnx/model.onnx")
