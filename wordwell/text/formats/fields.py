"""Which column or field of a table holds the text, or the items."""

import re
from collections.abc import Mapping, Sequence

from wordwell.errors import WordwellError

Value = str | list[str]
"""A record's text in one field, or its list of keys."""

# Two characters of a script without spaces count as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}|(?<!\S)[^\s\w]*[^\W\d_]")
_KEY_SEPARATOR = re.compile(r"[\s,;|]+")
_WORDS_OF_PROSE = 3
_MOST_LISTED = 30


def choose_field(columns: Mapping[str, Sequence[Value]], asked: str | None, name: str, items: bool) -> str:
    """The field that was asked for, or the only one that can be meant. `columns` holds sample values."""
    by_folded_name = {field.strip().lower(): field for field in columns}
    if asked is not None:
        if asked in columns:
            return asked
        if asked.strip().lower() in by_folded_name:
            return by_folded_name[asked.strip().lower()]
        raise _ask_for_field(f"{name} has no field {asked!r}.", list(columns))
    if not items and "text" in by_folded_name:
        return by_folded_name["text"]
    lists = [field for field, values in columns.items() if any(isinstance(value, list) for value in values)]
    if items:
        likely = lists or [field for field, values in columns.items() if _holds_several_keys(values)]
    else:
        likely = [field for field, values in columns.items() if is_prose(values)] or lists
    if len(likely) == 1 or len(columns) == 1:
        return (likely or list(columns))[0]
    if likely:
        raise _ask_for_field(f"Several fields of {name} could be the one to train on.", likely)
    if items:
        raise _ask_for_field(
            f"No field of {name} holds lists of items; a log of events must first be grouped "
            "into one sequence a line.",
            list(columns),
        )
    raise _ask_for_field(
        f"No field of {name} plainly holds text; if it is no table, use format=text or format=sequences.",
        list(columns),
    )


def is_prose(values: Sequence[Value]) -> bool:
    """Whether the values are sentences, as against labels, numbers, dates or keys."""
    texts = [text for value in values for text in ([value] if isinstance(value, str) else value[:20]) if text]
    return bool(texts) and sum(len(_WORD.findall(text[:300])) for text in texts) >= _WORDS_OF_PROSE * len(
        texts
    )


def _holds_several_keys(values: Sequence[Value]) -> bool:
    return sum(len(_KEY_SEPARATOR.split(str(value).strip())) for value in values) > 2.5 * len(values)


def _ask_for_field(cause: str, candidates: list[str]) -> WordwellError:
    shown = [candidate[:100] for candidate in candidates[:_MOST_LISTED]]
    return WordwellError(
        "ambiguous_field",
        f"{cause} Upload it with field set to one of: {', '.join(shown)}.",
        param="field",
        suggestions=shown,
    )
