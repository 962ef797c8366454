"""The words that an analysis is asked about. A long list often has a few that a model lacks."""

from collections.abc import Sequence

from wordwell.vectors.model import Model
from wordwell.vectors.queries.lookup import Entry, Lookup, find_entry


def known_entries(model: Model, words: Sequence[str]) -> tuple[list[Entry], list[str]]:
    """An entry for each distinct key, and the words that have none. If no word has one, that is an error."""
    found = {word: find_entry(model, word) for word in words}
    usable = {word: entry for word, entry in found.items() if entry and entry.vector.any()}
    if not usable:
        raise Lookup(model).not_found(words[0])
    return list({entry.key: entry for entry in usable.values()}.values()), [
        word for word in found if word not in usable
    ]
