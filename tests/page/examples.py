"""Vectors and text for the page's tests, and ways to read the page."""

import os
import random
import subprocess
from urllib.parse import urlencode

import numpy as np

HOSTILE = ["<img/src=x/onerror=alert(1)>", "it's$(touch${IFS}hit)`id`", "a&b=c#d%2F+", "@file"]


def _vectors():
    """Noise, but for king − man + woman = queen, and two groups of words that lie together."""
    generator = np.random.default_rng(0)
    royal, male, female, science, odd = 4 * np.eye(12)[:5]
    vectors = {"king": royal + male, "queen": royal + female, "man": male, "woman": female}
    for centre, words in [(science, ["数学", "数学家", "物理"]), (odd, HOSTILE)]:
        vectors |= {word: centre + 0.2 * generator.normal(size=12) for word in words}
    return vectors | {f"filler{number}": generator.normal(size=12) for number in range(300)}


VECTORS = _vectors()


def vector_file(vectors):
    rows = [" ".join([word, *map(str, vector)]) for word, vector in vectors.items()]
    return "\n".join([f"{len(rows)} 12", *rows, ""]).encode()


def import_model(server, vectors):
    answer = server.client.post("/jobs/import", content=vector_file(vectors)).raise_for_status()
    job = server.finished(answer.json()["id"])
    assert job["status"] == "succeeded", job
    return job["model"]


def nearest(word, k, vectors=VECTORS):
    """By NumPy, as {word: cosine}."""
    units = {key: vector / np.linalg.norm(vector) for key, vector in vectors.items()}
    cosines = {key: float(unit @ units[word]) for key, unit in units.items() if key != word}
    return dict(sorted(cosines.items(), key=lambda pair: -pair[1])[:k])


def corpus():
    generator = random.Random(0)
    topics = [["cat", "dog", "horse", "sheep"], ["red", "green", "blue", "pink"]]
    lines = [" ".join(generator.choices(topics[line % 2], k=10)) for line in range(1000)]
    return "\n".join(["The Cat sat", *lines, ""]).encode()


def visit(page, view, **parameters):
    page.goto(f"/#/{view}?{urlencode(parameters, doseq=True)}")


def drop(page, texts):
    """Drop files, given as {name: text}."""
    script = """(zone, texts) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.locator(".dropzone").evaluate(script, texts)


def choose_file(page, name, content):
    page.locator(".dropzone input").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run_command(page, folder, **variables):
    """Paste the page's first curl command into a shell."""
    command = page.locator(".command code").first.text_content()
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, check=True
    ).stdout
