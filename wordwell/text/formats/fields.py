"""Which column or field of a table holds the text, or the items."""

import re
from collections.abc import Mapping, Sequence

from wordwell.errors import WordwellError
from wordwell.text.formats.table import Value

# Two characters of a script without spaces count as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{2}|(?<!\S)[^\s\w]*[^\W\d_]")
_KEY_SEPARATOR = re.compile(r"[\s,;|]+")
_WORDS_OF_PROSE = 3
_MOST_LISTED = 30


def choose_field(columns: Mapping[str, Sequence[Value]], asked: str | None, name: str, items: bool) -> str:
    """The field that was asked for, or the only one that can be meant. `columns` holds sample values."""
    by_folded_name = {field.strip().lower(): field for field in columns}
    if asked is not None:
        return named_field(list(columns), asked, name)
    if not items and "text" in by_folded_name:
        return by_folded_name["text"]
    lists = [field for field, values in columns.items() if any(isinstance(value, list) for value in values)]
    if items:
        likely = lists or [field for field, values in columns.items() if holds_several_keys(values)]
    else:
        likely = [field for field, values in columns.items() if is_prose(values)] or lists
    if len(likely) == 1 or len(columns) == 1:
        return (likely or list(columns))[0]
    if likely:
        raise ask_for_field(f"Several fields of {name} could be the one to train on.", likely)
    if items:
        raise ask_for_field(
            f"No field of {name} holds lists of items; if it has one event a row, use format=events.",
            list(columns),
        )
    raise ask_for_field(
        f"No field of {name} plainly holds text; if it is no table, use format=text or format=sequences, "
        "and if it has one event a row, format=events.",
        list(columns),
    )


def named_field(fields: list[str], asked: str, name: str, option: str = "field") -> str:
    """The field that an option names, in any letter case."""
    alike = (field for field in fields if field.strip().lower() == asked.strip().lower())
    if (found := asked if asked in fields else next(alike, None)) is None:
        raise ask_for_field(f"{name} has no field {asked!r}.", fields, option)
    return found


def is_prose(values: Sequence[Value]) -> bool:
    """Whether the values are sentences, as against labels, numbers, dates or keys."""
    texts = [text for value in values for text in ([value] if isinstance(value, str) else value[:20]) if text]
    return bool(texts) and sum(len(_WORD.findall(text[:300])) for text in texts) >= _WORDS_OF_PROSE * len(
        texts
    )


def holds_several_keys(values: Sequence[Value]) -> bool:
    if any(isinstance(value, list) for value in values):
        return True
    return sum(len(_KEY_SEPARATOR.split(str(value).strip())) for value in values) > 2.5 * len(values)


def ask_for_field(cause: str, candidates: list[str], option: str = "field") -> WordwellError:
    shown = [candidate[:100] for candidate in candidates[:_MOST_LISTED]]
    return WordwellError(
        "ambiguous_field",
        f"{cause} Upload it with {option} set to one of: {', '.join(shown)}.",
        param=option,
        suggestions=shown,
    )
