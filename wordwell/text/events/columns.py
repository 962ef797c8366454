"""Which columns of a table hold the group, item, time, user and quantity, by their headings."""

import re
from contextlib import suppress
from typing import NamedTuple

from wordwell.errors import WordwellError
from wordwell.schema.corpora import ReadOptions
from wordwell.text.formats.fields import ask_for_field, holds_several_keys, is_prose, named_field
from wordwell.text.formats.table import Table

_ID = "(?:id|ids|no|nr|num|number|code|key|uuid|ref)"
_ORDER = "(?:order|invoice|basket|transaction|receipt|bill|purchase|cart|checkout|ticket|sale)"
_SESSION = "(?:(?:user)?session|visit|playlist|group|sequence)"
_ITEM = (
    "(?:(?:line)?item|product|prod|article|stock|goods|movie|film|book|track|song|video|game|anime|recipe)"
)
_OTHER_ITEM = "(?:page|content|listing|business|artist|offer|variant|post|course|app)"
_USER = "(?:user|customer|cust|household|client|visitor|member|shopper|buyer|account|reviewer|profile)"
_EVENT = f"(?:{_ORDER}|event|click|view|rating|review|created?|ordered|purchased|rated|occurred|unix|t)"

# For each role, patterns from the surest down. They match a heading's letters and digits, in lower case.
_HEADINGS = {
    "group": [f"(?:{_ORDER}|{_SESSION}){_ID}", f"{_ORDER}|{_SESSION}"],
    "item": [
        f"{_ITEM}{_ID}|{_ITEM}?sku{_ID}?",
        "asin|isbn|ean|upc|gtin|barcode|[ai]id",
        f"{_ITEM}|{_OTHER_ITEM}{_ID}",
        f"{_ITEM}(?:name|title|description|uri)|{_OTHER_ITEM}|(?:page)?(?:url|path)",
    ],
    "time": [
        f"{_EVENT}?(?:timestamp|datetime|ts)(?:ms|utc)?",
        f"{_EVENT}?(?:date|dat|time)(?:ms|utc)?|{_EVENT}(?:at|on)",
        "day|when|position|step",
    ],
    "user": [f"{_USER}(?:unique)?{_ID}", f"{_USER}|uid", f"{_USER}(?:name|email)"],
    "quantity": [f"(?:{_ITEM}|{_ORDER})?(?:quantity|qty|units)(?:ordered|sold)?"],
    "title": [f"{_ITEM}?(?:title|name)", f"{_ITEM}?description"],
}


class EventColumns(NamedTuple):
    group: str
    item: str
    time: list[str]
    """None, one, or a date and a time of day."""
    user: str | None
    quantity: str | None

    def facts(self) -> dict[str, str]:
        named = self._asdict() | {"time": " + ".join(self.time)}
        return {role: column for role, column in named.items() if column}


def event_columns(table: Table, options: ReadOptions) -> EventColumns:
    """Those that the options name, and the rest where the headings leave no doubt."""
    item = required_column(table, "item", options.item)
    user = _column(table, "user", options.user)
    if user and not options.group and not headed_as(table, "group"):
        group = user  # a log of ratings or plays
    else:
        group = required_column(table, "group", options.group)
    if group == item:
        raise ask_for_field(f"{item!r} cannot be both group and item.", list(table.sample), "group")
    times = sorted(headed_as(table, "time"), key=lambda heading: _folded(heading).endswith("time"))
    stems = [re.sub("(date|time)$", "", _folded(heading)) for heading in times]
    if options.time is not None or len(times) != 2 or stems[0] != stems[1]:
        times = list(filter(None, [_column(table, "time", options.time)]))
    return EventColumns(group, item, times, user, next(iter(headed_as(table, "quantity")), None))


def plainly_events(table: Table, of_items: bool) -> bool:
    """Whether a table that did not come as events is a log. Reviews name a user and an item too."""
    with suppress(WordwellError):
        columns = event_columns(table, ReadOptions())
        if not holds_several_keys(table.sample[columns.item]):
            return of_items or bool(columns.quantity) or not any(map(is_prose, table.sample.values()))
    return False


def headed_as(table: Table, role: str) -> list[str]:
    """The columns that the surest pattern with any match finds."""
    for pattern in _HEADINGS[role]:
        for name_of in (_folded, lambda heading: _folded(heading.rpartition(".")[2])):  # nested fields
            if found := [heading for heading in table.sample if re.fullmatch(pattern, name_of(heading))]:
                return found
    return []


def required_column(table: Table, role: str, asked: str | None) -> str:
    if column := _column(table, role, asked or None):
        return column
    raise ask_for_field(f"No heading of {table.name} plainly names the {role}.", list(table.sample), role)


def _column(table: Table, role: str, asked: str | None) -> str | None:
    if asked is not None:
        return named_field(list(table.sample), asked, table.name, role) if asked else None
    if len(found := headed_as(table, role)) > 1:
        raise ask_for_field(f"Several columns of {table.name} could be the {role}.", found, role)
    return found[0] if found else None


def _folded(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
