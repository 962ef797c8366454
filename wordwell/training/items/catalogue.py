"""Joins a catalogue to a model: attributes for its items, and vectors for those that have never sold."""

import dataclasses

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.text.catalogue import Catalogue
from wordwell.text.tokens.pipeline import Pipeline
from wordwell.training.items.substitutes import with_doubt
from wordwell.training.regression import ROUNDS, ridge_regression
from wordwell.vectors.analysis.alignment import unit_rows
from wordwell.vectors.model import Model, ModelContents
from wordwell.vectors.store.attributes import attribute_arrays

RIDGE = 0.3
DESCRIPTION_COUNT = 5  # an item's description says as much about it as this many of its events
BY_ROW = ("input_rows", "output_rows", "biases", "blend_priors", "near_cosines", "wide_cosines", "raw_counts")
NEIGHBOUR_ROWS = ("near_rows", "wide_rows", "raw_rows")


def catalogue_of(model: Model) -> Catalogue | None:
    """The one that a model was made with, for its child."""
    if not model.attributes:
        return None
    lines = [
        (key, line)
        for key, line in zip(model, model.attributes.of(np.arange(len(model))), strict=True)
        if line
    ]
    columns = {heading: [line.get(heading, "") for _, line in lines] for heading in model.attributes.headings}
    return Catalogue(
        [key for key, _ in lines], columns, model.manifest.report.get("catalogue", {}).get("title")
    )


def with_catalogue(contents: ModelContents, catalogue: Catalogue, monitor: Monitor) -> ModelContents:
    row_of = {key: row for row, key in enumerate(dict.fromkeys([*contents.keys, *catalogue.keys]))}
    if "tree_parents" in contents.arrays:  # whose tree has no leaf for a new item
        row_of = {key: row for row, key in enumerate(contents.keys)}
    listed = {key: place for place, key in enumerate(catalogue.keys)}
    matched, new = sum(key in listed for key in contents.keys), len(row_of) - len(contents.keys)
    if not matched:
        raise WordwellError(
            "invalid_request",
            f"items: no key of the catalogue, such as {catalogue.keys[0]!r}, is in the corpus, which has "
            f"{contents.keys[0]!r}. Upload it with `item` set to the column of the keys.",
            param="items",
        )
    columns = {
        heading: [values[listed[key]] if key in listed else "" for key in row_of]
        for heading, values in catalogue.columns.items()
    }
    counts = np.pad(
        np.ones(len(contents.keys), int) if contents.counts is None else contents.counts, (0, new)
    )
    trained = np.pad(np.asarray(contents.trained), (0, new))
    features = _features(columns, catalogue.title, trained & (counts > 0))
    described, arrays = np.diff(features.indptr) > 0, _extended(contents, new)
    has_doubt = (
        "blend_weights" in arrays and contents.options["vectors"] == "fused" and contents.vectors.shape[1] > 1
    )
    own = np.pad(contents.vectors[:, : -1 if has_doubt else None], ((0, new), (0, 0)))
    evidence = (counts * trained).astype(np.float32)

    with monitor.stage("catalogue", ROUNDS, "rounds"):
        weights = np.sqrt(evidence / (evidence + DESCRIPTION_COUNT))[:, None]
        targets = weights * np.hstack([unit_rows(own), arrays["input_rows"]])
        predicted = features @ ridge_regression(csr_array(features * weights), targets, RIDGE, monitor)
    directions, rows = np.split(predicted, [own.shape[1]], axis=1)
    guessed = described & (evidence == 0)
    arrays["input_rows"][guessed] = rows[guessed]
    if has_doubt:
        directions = evidence[:, None] * unit_rows(own) + DESCRIPTION_COUNT * unit_rows(directions)
        vectors = with_doubt(directions, counts, own.shape[1] + 1)
    else:
        vectors = np.where(guessed[:, None], directions, own)
    report = {"title": catalogue.title, "columns": list(columns), "listed": len(listed), "sold": matched}
    return dataclasses.replace(
        contents,
        keys=list(row_of),
        vectors=vectors,
        counts=None if contents.counts is None else counts,
        trained=trained | guessed,
        arrays=arrays | attribute_arrays(columns, len(row_of)),
        report=contents.report | {"catalogue": report | {"described_only": int(guessed.sum())}},
    )


def _extended(contents: ModelContents, new: int) -> dict[str, NDArray]:
    """A new item has no neighbours, and is less popular than any that has sold."""
    arrays = dict(contents.arrays)
    for name in {*BY_ROW, *NEIGHBOUR_ROWS} & arrays.keys():
        filling = (
            arrays[name].min(axis=0) - 1 if name in ("biases", "blend_priors") else -(name in NEIGHBOUR_ROWS)
        )
        arrays[name] = np.concatenate(
            [arrays[name], np.full((new, *arrays[name].shape[1:]), filling, arrays[name].dtype)]
        )
    return arrays


def _features(columns: dict[str, list[str]], title: str | None, learnt: NDArray) -> csr_array:
    """Each item's values and the words of its title, as far as an item that has sold has them too."""
    numbers: dict[tuple[str, str], int] = {}
    words = Pipeline()
    cells = [
        (row, numbers.setdefault((heading, part), len(numbers)))
        for heading, values in columns.items()
        for row, value in enumerate(values)
        for part in (
            dict.fromkeys(words.spaced(value).split()) if heading == title else [value] * bool(value)
        )
    ]
    places = np.array(cells, int).reshape(-1, 2).T
    features = csr_array((np.ones(len(cells), np.float32), tuple(places)), (len(learnt), len(numbers)))
    return features[:, np.flatnonzero(learnt @ features)]
