"""Trains again on bootstrap samples of the corpus, and counts the runs that agree with each neighbour.

Another seed alone would not tell chance from meaning, since every seed learns the same accidents of a corpus.
"""

import dataclasses
import math
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.schema.records import Progress
from wordwell.text.tokens.interning import END
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.items.order import recounted
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.vectors.model import ModelContents
from wordwell.vectors.queries.support import AGREEING_RANK, MEASURED_NEIGHBOURS, MEASURED_WORDS
from wordwell.vectors.search.index import PASS_QUERIES, Index

CHUNK = 1 << 20  # tokens that are resampled together
LONGEST = 500  # tokens drawn as one; a corpus of one long line would otherwise always give itself
# A sample has this share of the sentences, so with this share of the epochs each is met as often as in the
# model's own training, and not learnt by heart. The time that is saved pays for the searches.
DISTINCT_SHARE = 1 - 1 / math.e

Fit = Callable[[EncodedCorpus, ResolvedOptions, Path, Monitor], ModelContents]
"""Trains on a corpus, with a scratch folder."""


def with_support(
    contents: ModelContents, corpus: EncodedCorpus, runs: int, fit: Fit, scratch: Path, monitor: Monitor
) -> ModelContents:
    """The model with the arrays that `wordwell.vectors.queries.support` reads."""
    used = ResolvedOptions(
        **{each.name: contents.options[each.name] for each in dataclasses.fields(ResolvedOptions)}
    )
    row_of = {key: row for row, key in enumerate(contents.keys)}
    rows_of_tokens = np.fromiter((row_of.get(key, -1) for key in corpus.keys), np.int32, len(corpus.keys))
    random = np.random.default_rng(used.seed)
    # A run has the model's own words, so that none loses votes for falling just under min_count.
    each_run = dataclasses.replace(used, epochs=max(1, round(DISTINCT_SHARE * used.epochs)), min_count=1)
    with monitor.stage("resample", runs, "runs"):
        measured = np.arange(min(len(row_of), MEASURED_WORDS))
        candidates = _nearest(contents, measured, MEASURED_NEIGHBOURS, used.threads, monitor)
        votes = np.zeros(candidates.shape, np.uint8)
        for _ in range(runs):
            with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
                sample = bootstrap(corpus, contents, rows_of_tokens, Path(folder, "sample.int32"), random)
                options = dataclasses.replace(each_run, seed=int(random.integers(2**63)))
                try:
                    run = fit(sample, options, Path(folder), _within(monitor))
                except WordwellError as error:
                    if error.code not in ("no_vocabulary", "no_pairs"):  # such a run agrees with nothing
                        raise
                else:
                    votes += _agreement(run, row_of, candidates, used.threads, monitor)
                    del run  # so that no two are in memory at once
            monitor.advance(1)
    first = votes[:, :10][candidates[:, :10] >= 0]
    return dataclasses.replace(
        contents,
        arrays={**contents.arrays, "support_rows": candidates, "support_votes": votes},
        options=contents.options | {"resamples": runs},
        report=contents.report | {"mean_support": round(float(first.sum() / max(1, first.size) / runs), 3)},
    )


def _within(monitor: Monitor) -> Monitor:
    """For work whose own stages and losses are not the job's, but which must stop when the job does."""

    def pass_on(_: Progress) -> None:
        monitor.advance()

    return Monitor(pass_on)


def bootstrap(
    corpus: EncodedCorpus,
    model: ModelContents,
    rows_of_tokens: np.ndarray,
    file: Path,
    random: np.random.Generator,
) -> EncodedCorpus:
    """As many sentences, drawn with replacement and left in their order, with only the model's words."""
    counts, origins, sentences = np.zeros(len(model.keys), np.int64), [], 0
    with file.open("wb") as sample:
        for tokens, starts, stops, numbers in _sentences(corpus.tokens, rows_of_tokens):
            drawn = np.sort(random.integers(len(starts), size=len(starts)))
            lengths = (stops - starts)[drawn]
            ends = np.cumsum(lengths)
            part = tokens[np.arange(ends[-1]) + np.repeat(starts[drawn] - (ends - lengths), lengths)]
            counts += np.bincount(part, minlength=len(counts))
            sample.write(np.insert(part, ends, END).data)
            sentences += len(drawn)
            if corpus.events:
                origins.append(numbers[drawn])
    events = corpus.events and dataclasses.replace(
        corpus.events, users=corpus.events.users[np.concatenate(origins)]
    )
    report = corpus.report | {"sentences": sentences, "tokens": int(counts.sum())}
    renamed = dataclasses.replace(corpus, keys=model.keys, events=events, report=report)
    return recounted(renamed, np.memmap(file, np.int32, "r+"), counts)


def _sentences(tokens: np.ndarray, rows_of_tokens: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """For each chunk: its words as rows, and the start, stop and number of each sentence or piece of one."""
    start = earlier = 0
    while start < len(tokens):
        chunk = np.asarray(tokens[start : start + CHUNK])
        if (chunk == END).any():
            chunk = chunk[: len(chunk) - np.argmax(chunk[::-1] == END)]
        is_end = chunk == END
        kept = ~is_end & (rows_of_tokens[chunk] >= 0)
        numbers = (earlier + np.cumsum(is_end))[kept]
        places = np.arange(len(numbers))
        firsts = np.maximum.accumulate(np.where(np.diff(numbers, prepend=-1) > 0, places, 0))
        starts = np.flatnonzero((places - firsts) % LONGEST == 0)
        if len(starts):
            yield rows_of_tokens[chunk[kept]], starts, np.append(starts[1:], len(numbers)), numbers[starts]
        start, earlier = start + len(chunk), earlier + int(is_end.sum())


def _agreement(
    run: ModelContents, row_of: dict[str, int], candidates: np.ndarray, threads: int, monitor: Monitor
) -> np.ndarray:
    """Whether the run has each candidate among the word's nearest."""
    rows = np.array([*(row_of.get(key, -1) for key in run.keys), -1], np.int32)  # −1 stays −1
    asked = np.flatnonzero((rows >= 0) & (rows < len(candidates)))
    near = rows[_nearest(run, asked, AGREEING_RANK, threads, monitor)]
    theirs, agrees = candidates[rows[asked]], np.zeros(candidates.shape, bool)
    for rank in range(near.shape[1]):
        agrees[rows[asked]] |= theirs == near[:, rank, None]
    return agrees & (candidates >= 0)


def _nearest(model: ModelContents, rows: np.ndarray, k: int, threads: int, monitor: Monitor) -> np.ndarray:
    """What `similar` would give for each row. One that got no training has no neighbours, and is none."""
    assert model.trained is not None
    index = Index.build(model.vectors).among(model.trained)
    found = np.full((len(rows), min(k, len(model.vectors))), -1, np.int32)

    def search(start: int) -> None:
        part = rows[start : start + PASS_QUERIES]
        found[start : start + PASS_QUERIES] = index.nearest(index.vectors[part], k, part[:, None]).rows

    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(rows), threads * PASS_QUERIES):
            list(pool.map(search, range(start, len(rows), PASS_QUERIES)[:threads]))
            monitor.advance()
    found[~model.trained[rows]] = -1
    return found
