"""How a corpus is read and split into tokens, and what an upload answers."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from wordwell.schema.base import Options, option
from wordwell.schema.warnings import Warnings

CorpusFormat = Literal["text", "csv", "jsonl", "parquet", "sequences", "events", "items", "mediawiki"]
Separator = Literal["space", "tab", "comma", "semicolon", "bar"]
Tokenizer = Literal["words", "whitespace", "characters"]

MOST_TERMS, LONGEST_TERM = 100_000, 100


class ReadOptions(Options):
    """How to read an uploaded corpus. What is left out is found from the file."""

    name: str | None = option("A label, such as the file's name.", max_length=255)
    format: CorpusFormat | None = option(
        "What the file holds: `sequences` are lists of item keys, `events` are one purchase or click a row, "
        "and `items` is a catalogue."
    )
    field: str | None = option("The column or JSON field that holds the text.", max_length=255)
    encoding: str | None = option("The text's encoding, such as `cp1252` or `gb18030`.", max_length=40)
    wrapped: bool | None = option("Plain text is hard-wrapped, so only a blank line ends a sentence.")
    separator: Separator | None = option("With `format=sequences`, what stands between the keys.")
    group: str | None = option("The column of events that names the order or session.", max_length=255)
    item: str | None = option("The column of events, or of a catalogue, that names the item.", max_length=255)
    time: str | None = option("The column of events that holds the time; empty for none.", max_length=255)
    user: str | None = option("The column of events that names the user; empty for none.", max_length=255)

    @model_validator(mode="after")
    def _options_suit_the_format(self) -> Self:
        if self.separator and self.format != "sequences":
            raise ValueError("separator is for the keys of item sequences, so set format=sequences too")
        if self.wrapped and self.format not in (None, "text"):
            raise ValueError("wrapped is for plain text, so leave it out or set format=text")
        for name in ("group", "item", "time", "user"):
            allowed = ("events", "items") if name == "item" else ("events",)
            if getattr(self, name) and self.format not in allowed:
                raise ValueError(f"{name} names a column of events, so set format=events too")
        if self.field and self.format in ("events", "items"):
            raise ValueError(f"field is for text, so with format={self.format} name the column with item")
        return self


class TokenOptions(Options):
    """The training options that say how text becomes tokens."""

    tokenizer: Tokenizer | None = option(
        "Split into words in any language, at whitespace only (keys kept exactly), or into characters."
    )
    lowercase: bool | None = option("Fold case. Off unless asked for with the `whitespace` tokenizer.")
    phrases: int = option("Passes of phrase detection; 2 finds `new_york_times`.", 0, ge=0, le=4)
    stop_words: list[str] | None = option("Words or item keys to leave out, of the corpus and of queries.")
    terms: list[str] | None = option("Terms to keep whole, such as `.net`, `machine learning` or `深度学习`.")
    language: str | None = option(
        "Whose letter rules apply: `tr` or `az`, `fa`, `ar`, or any other code for none. Found if unset.",
        pattern="^[a-z]{2,3}$",
    )

    @field_validator("stop_words", "terms")
    @classmethod
    def _are_terms(cls, terms: list[str] | None) -> list[str] | None:
        if terms and (len(terms) > MOST_TERMS or not all(0 < len(term) <= LONGEST_TERM for term in terms)):
            raise ValueError(f"give up to {MOST_TERMS:,} entries, each of 1 to {LONGEST_TERM} characters")
        return terms


class Preview(BaseModel):
    """How the head of an upload was read. The facts are those of its first file with any token."""

    format: CorpusFormat
    field: str | None = Field(None, description="The column or field that is read.")
    encoding: str | None = None
    compression: str | None = Field(None, description="Such as `gz`, `zip` or `tar.xz`.")
    files: list[str] = Field([], description="The first files of an archive that are read.")
    skipped: list[str] = Field([], description="Binary files among those, which are left out.")
    separator: Separator | None = Field(None, description="What separates the keys of a sequence.")
    wrapped: bool = Field(False, description="Lines are hard-wrapped, so only a blank one ends a sentence.")
    columns: dict[str, str] = Field(
        {}, description="For events, the columns read as group, item, time and user; or a catalogue's."
    )
    headings: list[str] = Field([], description="The columns that `columns` may be chosen from.")
    sentences: list[list[str]] = Field(description="The first sentences as tokens, by the default rules.")
    hint: str | None = Field(None, description="Advice, if the file looks to be misread.")
    warnings: Warnings = []


class _Upload(BaseModel):
    id: str
    name: str | None
    bytes: int
    created_at: datetime
    options: ReadOptions = Field(description="How the uploader asked for it to be read.")


class Corpus(Preview, _Upload):
    """An upload, and how its head was read."""
