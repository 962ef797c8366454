"""How a model turns text into keys: stored with it, and applied to its queries."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from wordwell.errors import WordwellError
from wordwell.schema.corpora import Tokenizer, TokenOptions
from wordwell.text.tokens import languages, markup, words
from wordwell.text.tokens.terms import terms_pattern

PHRASE_JOINER = "_"

Step = Literal["markup", "links", "signs", "traditional_chinese", "find_keys"]
"""A rule that a model may have been made without.

markup: HTML tags go and entities are decoded. links: web addresses go. signs: `#tag`, `@name` and Hebrew
abbreviations keep theirs. traditional_chinese: ICU segments it. find_keys: the keys were made by rules that
are not known, so a text is split and folded as far as it takes to find them.
"""
_STEPS: dict[Tokenizer, tuple[Step, ...]] = {
    "words": ("markup", "links", "signs", "traditional_chinese"),
    "characters": ("markup", "links"),
    "whitespace": (),
}
_CLITIC = re.compile(r"(?i)(.+?)(n't|'(?:s|m|d|re|ve|ll))")  # as the Penn Treebank splits them


class Pipeline(BaseModel):
    model_config = ConfigDict(frozen=True)

    tokenizer: Tokenizer = "words"
    lowercase: bool = True
    phrases: int = 0
    opaque: bool = False
    """The keys are item ids, which match only as they are written."""
    steps: tuple[Step, ...] = ()
    language: str | None = None
    stop_words: list[str] = []
    terms: list[str] = []

    @classmethod
    def for_text(cls, options: TokenOptions, sample: str = "") -> Self:
        """`sample` is the head of the corpus, which tells its language."""
        tokenizer = options.tokenizer or "words"
        lowercase = tokenizer != "whitespace" if options.lowercase is None else options.lowercase
        changes_letters = lowercase or tokenizer != "whitespace"
        return cls(
            tokenizer=tokenizer,
            lowercase=lowercase,
            phrases=options.phrases,
            steps=_STEPS[tokenizer],
            language=options.language or (languages.find_language(sample) if changes_letters else None),
            stop_words=options.stop_words or [],
            terms=options.terms or [],
        )

    @classmethod
    def for_token_lists(cls, options: TokenOptions, sample: str = "") -> Self:
        if options.tokenizer not in (None, "whitespace"):
            return cls.for_text(options, sample)
        exact = cls.for_text(options.model_copy(update={"tokenizer": "whitespace"}), sample)
        return exact.model_copy(update={"steps": ("find_keys",)})

    @classmethod
    def for_sequences(cls, options: TokenOptions) -> Self:
        changes_keys = {
            "tokenizer": options.tokenizer not in (None, "whitespace"),
            "lowercase": options.lowercase,
            "phrases": options.phrases,
            "terms": options.terms,
            "language": options.language,
        }
        for option, asked in changes_keys.items():
            if asked:
                raise WordwellError(
                    "invalid_request",
                    f"The keys of item sequences are kept exactly, so {option} does not apply. "
                    "Leave it out, or upload the corpus with format=text.",
                    param=option,
                )
        return cls(tokenizer="whitespace", lowercase=False, opaque=True, stop_words=options.stop_words or [])

    def inherited_options(self) -> dict[str, Any]:
        """The token options that a child model takes over: those that are not the defaults."""
        options = self.model_dump(include=set(TokenOptions.model_fields), exclude_defaults=True)
        options.pop("lowercase", None)
        if self.lowercase != (self.tokenizer != "whitespace"):
            options["lowercase"] = self.lowercase
        return options

    @cached_property
    def stop_keys(self) -> frozenset[str]:
        """The stop words as the corpus would give them."""
        return frozenset(self.stop_words if self.opaque else map(self._key, self.stop_words))

    def folded(self, text: str) -> str:
        """The text in the letters and the case of the keys."""
        if self.tokenizer != "whitespace":
            text = languages.plain_letters(words.normalize(text), self.language)
        return languages.lower(text, self.language) if self.lowercase else text

    def prepared(self, block: bytes) -> bytes:
        """A block of a corpus after the rules that look across whitespace. Most need none."""
        if self._spaced_terms or ("markup" in self.steps and markup.may_hold_markup(block)):
            return self._prepared(block.decode()).encode()
        return block

    def spaced(self, text: str) -> str:
        """The tokens of each line of a prepared text, with spaces between them."""
        text = self.folded(text)
        if self.tokenizer == "whitespace":
            return words.space_as_written(text)
        if "links" in self.steps:
            text = words.without_links(text)
        parts = self._whole_terms.split(text, concurrent=False) if self._whole_terms else [text]
        if self.tokenizer == "characters":
            parts[::2] = map(words.space_characters, parts[::2])
        else:
            signs, traditional = "signs" in self.steps, "traditional_chinese" in self.steps
            parts[::2] = (words.space_words(part, signs, traditional) for part in parts[::2])
        return " ".join(parts)

    def spellings(self, word: str) -> list[str]:
        """The keys to try for one query word, the exact one first. None of them is a part of the word."""
        if self.opaque:
            return [word]
        plain = languages.plain_letters(words.normalize(word), self.language)
        plain = words.with_gershayim(plain) if "signs" in self.steps else plain
        forms = [word, plain.lstrip()]  # spaces at the end may be the ++ of a URL
        if self.lowercase:
            forms += [languages.lower(form, self.language) for form in forms]
        if len(forms[-1].split()) > 1:
            forms += [PHRASE_JOINER.join(form.split()) for form in forms]
        if self.phrases and len(tokens := self._tokens(word)) > 1:
            forms.append(PHRASE_JOINER.join(tokens))
        return list(dict.fromkeys(forms))

    def tokenize(self, text: str, known: Callable[[str], bool]) -> list[str]:
        """A text as keys. At each place the longest phrase that is `known` is taken."""
        tokens = self._tokens(text)
        if "find_keys" in self.steps:
            tokens = [key for token in tokens for key in _keys_in(token, known)]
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

    def _tokens(self, text: str) -> list[str]:
        return [token for token in self.spaced(self._prepared(text)).split() if token not in self.stop_keys]

    def _prepared(self, text: str) -> str:
        if "markup" in self.steps and ("<" in text or "&" in text):
            text = markup.without_markup(text)
        if self._spaced_terms:
            text = self._spaced_terms.sub(lambda term: _joined(term[0]), self.folded(text), concurrent=False)
        return text

    def _key(self, word: str) -> str:
        tokens = self.spaced(self._prepared(word)).split()
        return tokens[0] if len(tokens) == 1 and self.tokenizer == "words" else self.folded(word)

    @cached_property
    def _spaced_terms(self) -> Any:
        parts = (self.folded(term).split() for term in self.terms)
        return terms_pattern(" ".join(part) for part in parts if len(part) > 1)

    @cached_property
    def _whole_terms(self) -> Any:
        return terms_pattern(_joined(self.folded(term)) for term in self.terms)


def _joined(term: str) -> str:
    return PHRASE_JOINER.join(term.split())


def _keys_in(token: str, known: Callable[[str], bool]) -> list[str]:
    """The token if it is a key in any case, or else its words."""

    def key(word: str) -> str | None:
        return next(filter(known, (word, languages.lower(word), word.capitalize())), None)

    def keys(word: str) -> list[str]:
        if found := key(word):
            return [found]
        parts = clitic.groups() if (clitic := _CLITIC.fullmatch(word)) else word.lstrip("#@").split("-")
        return [key(part) or part for part in parts] if all(parts) and any(map(key, parts)) else [word]

    if found := key(token):
        return [found]
    inside = words.space_words(words.normalize(token), signs=True, traditional=True).split()
    return [each for word in inside for each in keys(word)] or [token]
