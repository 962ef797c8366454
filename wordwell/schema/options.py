"""Every option, with its default, bounds and help. The API, command line, page and docs derive from here."""

import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from wordwell.errors import WordwellError

CorpusFormat = Literal["text", "csv", "jsonl", "parquet", "sequences"]
Separator = Literal["space", "tab", "comma", "semicolon", "bar"]
Tokenizer = Literal["words", "whitespace", "characters"]
ImportFormat = Literal["word2vec-binary", "word2vec-text", "glove", "npz"]
ExportFormat = Literal["word2vec-binary", "word2vec-text", "glove", "npz", "projector", "synonyms"]
TestKind = Literal["analogies", "pairs", "groups", "sequences"]

_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"
Name = Annotated[str, Field(pattern=_NAME, max_length=100)]
"""An id or an alias. It is safe as one part of a path."""


def _option(help: str, default: Any = None, **bounds: Any) -> Any:
    return Field(default, description=help, **bounds)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ReadOptions(Options):
    """How to read an uploaded corpus. What is left out is found from the file."""

    name: str | None = _option("A label, such as the file's name.", max_length=255)
    format: CorpusFormat | None = _option("What the file holds; `sequences` is for lists of item keys.")
    field: str | None = _option("The column or JSON field that holds the text.", max_length=255)
    encoding: str | None = _option("The text's encoding, such as `cp1252` or `gb18030`.", max_length=40)
    wrapped: bool | None = _option("Plain text is hard-wrapped, so only a blank line ends a sentence.")
    separator: Separator | None = _option("With `format=sequences`, what stands between the keys.")

    @model_validator(mode="after")
    def _options_suit_the_format(self) -> Self:
        if self.separator and self.format != "sequences":
            raise ValueError("separator is for the keys of item sequences, so set format=sequences too")
        if self.wrapped and self.format not in (None, "text"):
            raise ValueError("wrapped is for plain text, so leave it out or set format=text")
        return self


class TrainOptions(Options):
    """How to train. What is left out is chosen to suit the corpus, and the model records the choice."""

    architecture: Literal["skipgram", "cbow"] | None = _option(
        "Predict the window from its centre word, or the centre word from its window."
    )
    objective: Literal["negative", "hierarchical", "softmax"] = _option(
        "Negative sampling, hierarchical softmax, or the full softmax (for small vocabularies).", "negative"
    )
    dim: int | None = _option("Numbers in each vector.", ge=1)
    window: int | None = _option("How many words the window reaches to each side.", ge=1, le=1000)
    shrink_window: bool = _option("Draw the reach from 1 to `window` at each position.", True)
    epochs: int | None = _option("Passes over the corpus.", ge=1, le=10_000)
    learning_rate: float | None = _option("The first step size; it falls linearly.", gt=0, le=2)
    min_count: int | None = _option("Leave out words that occur less often.", ge=1, le=2**40)
    max_vocab: int | None = _option("Keep only this many of the most frequent words.", ge=2, le=2**31 - 1)
    subsample: float | None = _option("Thin out words more frequent than this; 0 is off.", ge=0, lt=1)
    negatives: int | None = _option("Noise words for each prediction.", ge=1, le=1000)
    noise_exponent: float | None = _option("Draw noise in proportion to count to this power.", ge=-2, le=2)
    shared_negatives: bool = _option("Share noise words across a window; off draws for every pair.", True)
    cbow_gradient: Literal["mean", "sum"] = _option(
        "Give each context row its share of the error (the true gradient), or all of it.", "sum"
    )
    vectors: Literal["input", "average", "concat"] | None = _option(
        "Serve the input rows, their average with the output rows, or both side by side."
    )
    center: bool | None = _option("Take the mean vector off what is served.")
    tokenizer: Tokenizer | None = _option(
        "Split into words in any language, at whitespace only (keys kept exactly), or into characters."
    )
    lowercase: bool | None = _option("Fold case. Off unless asked for with the `whitespace` tokenizer.")
    phrases: int = _option("Passes of phrase detection; 2 finds `new_york_times`.", 0, ge=0, le=4)
    subwords: bool | None = _option("Learn character n-grams, so that unseen words get vectors.")
    seed: int = _option("The seed of all random draws.", 1, ge=0, le=2**63 - 1)
    threads: int | None = _option("Threads to train on; all usable cores unless set.", ge=1, le=256)
    deterministic: bool | None = _option("Give the same arrays for the same corpus, options and threads.")

    @model_validator(mode="after")
    def _tree_nodes_are_not_words(self) -> Self:
        if self.objective == "hierarchical" and self.vectors not in (None, "input"):
            raise ValueError(
                "with objective=hierarchical the output rows are tree nodes, so vectors must be input"
            )
        return self


class TuneOptions(TrainOptions):
    """How to search. Training options that are set stay fixed; the rest are searched."""

    budget_seconds: float = _option("Time for the whole search.", 60, ge=1, le=7 * 86_400)
    kind: TestKind | None = _option(
        "What the test file holds. With no file, the last item of each sequence is held out."
    )


OptionsT = TypeVar("OptionsT", bound=BaseModel)
_PLACES = ("body", "query", "path", "header")


def parse_options(kind: type[OptionsT], values: dict[str, Any], strict: bool | None = None) -> OptionsT:
    """Check keyword options from Python or the command line, failing as the API would."""
    try:
        return kind.model_validate(values, strict=strict)
    except ValidationError as error:
        raise invalid_request(error.errors()[0]) from None


def invalid_request(problem: Any) -> WordwellError:
    """One of pydantic's error records as our error."""
    names = [str(part) for part in problem["loc"] if part not in _PLACES]
    if problem["type"] != "extra_forbidden":  # pydantic also names the branch of a union that it tried
        names = [name for name in names if re.fullmatch(r"\w+", name) and name not in ("str", "int", "float")]
    param = ".".join(names)
    reason = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        reason = "there is no such option; check the spelling"
    elif problem.get("ctx", {}).get("pattern") == _NAME:
        reason = "use letters, digits, dots, dashes and underscores, with a letter or digit first"
    if not param:
        return WordwellError("invalid_request", f"{reason[:1].upper()}{reason[1:]}.")
    return WordwellError("invalid_request", f"{param}: {reason}.", param=param)
