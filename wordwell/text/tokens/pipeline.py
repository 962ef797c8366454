"""How a model turns text into keys: stored with it, and applied to its queries."""

from collections.abc import Callable
from typing import Self

from pydantic import BaseModel, ConfigDict

from wordwell.errors import WordwellError
from wordwell.schema.corpora import Tokenizer
from wordwell.schema.options import TrainOptions
from wordwell.text.tokens import words

PHRASE_JOINER = "_"

_SPACERS = {
    "words": words.space_words,
    "characters": words.space_characters,
    "whitespace": words.space_as_written,
}


class Pipeline(BaseModel):
    model_config = ConfigDict(frozen=True)

    tokenizer: Tokenizer = "words"
    lowercase: bool = True
    phrases: int = 0
    opaque: bool = False
    """The keys are item ids, which match only as they are written."""

    @classmethod
    def for_text(cls, options: TrainOptions) -> Self:
        tokenizer = options.tokenizer or "words"
        lowercase = tokenizer != "whitespace" if options.lowercase is None else options.lowercase
        return cls(tokenizer=tokenizer, lowercase=lowercase, phrases=options.phrases)

    @classmethod
    def for_sequences(cls, options: TrainOptions) -> Self:
        changes_keys = {
            "tokenizer": options.tokenizer not in (None, "whitespace"),
            "lowercase": options.lowercase,
            "phrases": options.phrases,
        }
        for option, asked in changes_keys.items():
            if asked:
                raise WordwellError(
                    "invalid_request",
                    f"The keys of item sequences are kept exactly, so {option} does not apply. "
                    "Leave it out, or upload the corpus with format=text.",
                    param=option,
                )
        return cls(tokenizer="whitespace", lowercase=False, opaque=True)

    def spaced(self, text: str) -> str:
        """The tokens of each line of a text, with spaces between them."""
        if self.tokenizer != "whitespace":
            text = words.normalize(text)
        return _SPACERS[self.tokenizer](words.lower(text) if self.lowercase else text)

    def spellings(self, word: str) -> list[str]:
        """The keys to try for one query word, the exact one first. None of them is a part of the word."""
        if self.opaque:
            return [word]
        forms = [word, words.normalize(word).lstrip()]  # spaces at the end may be the ++ of a URL
        if self.lowercase:
            forms += [words.lower(form) for form in forms]
        if len(forms[-1].split()) > 1:
            forms += [PHRASE_JOINER.join(form.split()) for form in forms]
        if self.phrases and len(tokens := self.spaced(word).split()) > 1:
            forms.append(PHRASE_JOINER.join(tokens))
        return list(dict.fromkeys(forms))

    def tokenize(self, text: str, known: Callable[[str], bool]) -> list[str]:
        """A text as keys. At each place the longest phrase that is `known` is taken."""
        tokens = self.spaced(text).split()
        if not self.phrases:
            return tokens
        keys, start = [], 0
        while start < len(tokens):
            longest = min(2**self.phrases, len(tokens) - start)
            spans = (tokens[start : start + length] for length in range(longest, 1, -1))
            span = next((span for span in spans if known(PHRASE_JOINER.join(span))), [tokens[start]])
            keys.append(PHRASE_JOINER.join(span))
            start += len(span)
        return keys
