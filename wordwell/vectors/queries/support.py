"""A neighbour's support: the share of bootstrap runs that also found it near the word.

`support_rows` has a line for each of the model's first words: the rows of its nearest words, then −1.
`support_votes` has, in the same places, the number of runs that agreed.
"""

from wordwell.errors import WordwellError
from wordwell.vectors.store.folder import ModelFolder

MEASURED_WORDS = 100_000  # each run searches the vocabulary once for each, which must cost less than training
MEASURED_NEIGHBOURS = 40  # of each word, at 5 bytes each
AGREEING_RANK = (
    20  # twice the usual k, so that a tenth neighbour does not lose half its votes to the eleventh
)


def support_of(model: ModelFolder, row: int | None, neighbours: list[int]) -> list[float | None] | None:
    """None for a neighbour that was not measured, and in place of the list if none was."""
    if row is None or row >= len(model.arrays.get("support_rows", ())):
        return None
    runs = model.manifest.options["resamples"]
    rows, votes = (model.arrays[name][row].tolist() for name in ("support_rows", "support_votes"))
    shares = {neighbour: count / runs for neighbour, count in zip(rows, votes, strict=True)}
    return list(map(shares.get, neighbours))


def check_resampled(model: ModelFolder) -> None:
    if "support_rows" not in model.arrays:
        raise _refusal("the model has no measure of support. Train it with resamples, such as 10")


def not_measured() -> WordwellError:
    return _refusal(f"support is measured for one word at a time, among the model's first {MEASURED_WORDS:,}")


def _refusal(reason: str) -> WordwellError:
    return WordwellError("invalid_request", f"min_support: {reason}.", param="min_support")
