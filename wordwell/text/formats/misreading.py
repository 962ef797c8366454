"""Signs in the head of a file that reading it as plain text, or as sequences, would be wrong."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from wordwell.errors import WordwellError
from wordwell.schema.warnings import WarningInfo

ALREADY_SPLIT = "already_split"

_LINES, _FEWEST_LINES, _CHARACTERS = 200, 8, 1 << 15
_FRAME_MARKS, _FRAME_REACH = 4, 60  # a line's frame is its first marks, if they come early
_MARK = re.compile(r"[!-/:-@\[-^`{-~\t]")
_MARKS_OF_PROSE = set(",.;!?'\"-()@#")
_TAGGED = re.compile(r".+[/_|][A-Z][A-Z$+]+\d?|[^\x00-\x7f]+/[a-z]{1,3}")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff]+")
_TIME = re.compile(r"\d{4}-\d\d-\d\d\b.*|\d{4}-\d\d-\d\dT.*|\d\d?[./]\d\d?[./]\d{4}\b.*")


def frame_warnings(sample: str, name: str, may_refuse: bool) -> Iterator[WarningInfo]:
    """Logs, chats and annotation formats repeat a frame on their lines, which would be learnt as words."""
    if sample.startswith("version https://git-lfs"):
        raise WordwellError(
            "unsupported_format", f"{name} is a Git LFS pointer. Run `git lfs pull` to fetch the file itself."
        )
    lines = _head(sample)
    frames = list(map(_frame, lines))
    if len(lines) < _FEWEST_LINES or not any(frames) or _split_how(lines):
        return
    frame, count = Counter(filter(None, frames)).most_common(1)[0]
    message = (
        f"Many lines of {name} repeat one frame, as in {lines[frames.index(frame)][:70]!r}, so it seems "
        "to hold records and not prose. Save the text alone, or the records as CSV or JSON Lines; "
        "to train on it as it is, set format=text."
    )
    if may_refuse and 2 * count > len(lines) and frame.startswith(("{", "[{", "\t\t")):
        raise WordwellError("unsupported_format", message)
    if 4 * count > len(lines):
        yield WarningInfo(code="repeated_frame", message=message)


def _frame(line: str) -> str | None:
    marks = "".join(_MARK.findall(line[:_FRAME_REACH])[:_FRAME_MARKS])
    if len(marks) < _FRAME_MARKS or set(marks) <= _MARKS_OF_PROSE or re.search("<[a-zA-Z/]", line):
        return None
    return marks + "\t" * line.count("\t")


def split_warnings(sample: str, name: str) -> Iterator[WarningInfo]:
    if how := _split_how(_head(sample)):
        yield WarningInfo(
            code=ALREADY_SPLIT,
            message=f"{name} seems to be split into tokens already: {how}. The default rules would cut them "
            "again. To keep them, train with tokenizer=whitespace.",
        )


def _split_how(lines: list[str]) -> str | None:
    tokens = [token for line in lines for token in line.split(None, 100)[:100]]
    if 2 * sum("__label__" in line for line in lines) > len(lines):
        return "its lines have labels such as fastText reads"
    if len(tokens) < 3 * len(lines):
        return None
    if 2 * sum(bool(_TAGGED.fullmatch(token[:100])) for token in tokens) > len(tokens):
        return "its words carry tags"
    runs = list(filter(_UNSPACED.fullmatch, tokens))
    if 2 * len(runs) > len(tokens) and sum(map(len, runs)) < 4.5 * len(runs):
        return "it has spaces between the words of a script that is written without"
    return None


def _head(sample: str) -> list[str]:
    return [line for line in sample[:_CHARACTERS].split("\n", _LINES)[:_LINES] if line.strip()]


def is_event_log(rows: list[list[str]]) -> bool:
    """Whether rows of one length, under no header, are an id, an item and maybe a time."""
    if len(rows) < _FEWEST_LINES or len(set(map(len, rows))) > 1 or not 1 < len(rows[0]) < 12:
        return False
    ids, *others = columns = list(zip(*rows, strict=True))
    if any(all(map(_TIME.fullmatch, column[1:])) for column in columns):
        return True
    in_runs = 2 * sum(before == after for before, after in pairwise(ids)) > len(ids) and len(set(ids)) > 1
    stamped = all(re.fullmatch(r"[19]\d{8,12}|8\d{8}", cell) for cell in others[-1])
    return in_runs and (len(others) > 1 if stamped else set(ids).isdisjoint(set().union(*others)))


def id_warnings(sequences: list[list[str]], name: str) -> Iterator[WarningInfo]:
    firsts = {keys[0] for keys in sequences}
    rest = [key for keys in sequences for key in keys[1:]]
    if len(firsts) == len(sequences) >= 20 and firsts.isdisjoint(rest) and 2 * len(set(rest)) < len(rest):
        yield WarningInfo(
            code="ids_as_items",
            message=f"The first key of each line of {name}, such as {sequences[-1][0][:40]!r}, never recurs, "
            "so it seems to number the line. Remove it, or put a header such as `order_id,items` on top.",
        )
