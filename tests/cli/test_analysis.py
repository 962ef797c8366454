"""Each analysis gives one answer in process, over HTTP, in the client and on the command line."""

import json

import numpy as np
import pytest
from scipy.stats import ortho_group

import wordwell
from tests.client.samples import VECTORS, WORDS, new_alias, vector_file

ASKED = {
    "clusters": lambda asked, **model: asked.clusters(7, limit=3, **model),
    "axis": lambda asked, **model: asked.axis("man", ["woman", "queen"], ["king", "km/h", "no"], **model),
    "ends": lambda asked, **model: asked.axis("man", "woman", k=2, **model),
    "map": lambda asked, **model: asked.map(WORDS[:1000], method="pca", **model),
}


@pytest.fixture(scope="module")
def client(server):
    with wordwell.Client(server.url, "") as client:
        yield client


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return wordwell.load(vector_file(tmp_path_factory.mktemp("local")))


@pytest.mark.parametrize("ask", ASKED.values(), ids=ASKED)
def test_the_client_gets_what_a_model_in_process_gives(client, known, local, ask):
    assert ask(client, model=known).model_dump(exclude={"model"}) == ask(local).model_dump()


def test_two_finished_models_are_aligned(client, known, local, run, tmp_path):
    turned = wordwell.from_arrays(WORDS, VECTORS @ ortho_group.rvs(64, random_state=0))
    np.testing.assert_allclose(turned.aligned(local).vectors, VECTORS, atol=1e-4)
    turned.save(tmp_path / "turned.npz")
    client.wait(client.import_vectors(tmp_path / "turned.npz", alias=(alias := new_alias())))
    fit = client.alignment(known, model=alias)
    np.testing.assert_allclose(turned.vectors @ fit.rotation, VECTORS, atol=1e-4)
    assert (fit.shared, fit.mean_cosine) == (len(WORDS), pytest.approx(1))
    assert json.loads(run("alignment", known, "-m", alias, "--json")[0])["rotation"] == fit.rotation
    rows, remarks = run("drift", known, "king", "absent", "-m", alias)
    assert rows.startswith("king\t") and rows.endswith("\tsteady\n") and "'absent'" in remarks


def test_the_commands_print_rows_and_draw_the_map(server, known, local, run, tmp_path):
    classes = [f"{word}\t{cluster}" for word, cluster in local.clusters(3).of_word.items() if word[0] == "w"]
    assert [row for row in run("clusters", "-k", 3, "-m", known)[0].splitlines() if row[0] == "w"] == classes
    [king] = local.axis("man", "woman", "king").results
    assert (
        run("axis", "king", "--negative", "man", "--positive", "woman", "-m", known)[0]
        == f"king\t{king.score:.4f}\n"
    )
    run("map", *WORDS[:4], "-o", "map.svg", "-m", known)
    served = server.client.get(f"/models/{known}/map", params={"word": WORDS[:4], "format": "svg"})
    assert served.headers["Content-Type"] == "image/svg+xml"
    assert (tmp_path / "map.svg").read_text() == served.text == local.map(WORDS[:4]).to_svg()


def test_too_many_words_are_refused(client, known):
    for words, cause in (WORDS[:1001], "at most 1000"), (["x" * 100] * 1000, "fewer words"):
        with pytest.raises(wordwell.WordwellError, match=cause):
            client.map(words, model=known)
