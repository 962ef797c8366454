"""A model's vocabulary, a page at a time."""

from typing import Annotated

from fastapi import APIRouter, Query

from wordwell.schema.answers import Word, WordPage
from wordwell.vectors.queries.completion import rows_with_prefix

from ..dependencies import ModelAtPath

router = APIRouter(tags=["Queries"])


@router.get("/models/{ref}/words")
def words(
    model: ModelAtPath,
    prefix: Annotated[str, Query(description="Only words that start so, as written or as folded.")] = "",
    loose: Annotated[
        bool, Query(description="`prefix` matches whatever the case and accents, and a space matches `_`.")
    ] = False,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 100,
    cursor: Annotated[
        str, Query(pattern=r"^[0-9]{0,10}$", description="The `next` of the page before.")
    ] = "",
) -> WordPage:
    """The words with their counts, commonest first, or in the order of the imported file."""
    rows = rows_with_prefix(model, prefix, int(cursor or 0), limit + 1, loose)
    results = [
        Word(
            word=model.vocabulary[row],
            count=None if model.counts is None else int(model.counts[row]),
            row=row,
            trained=bool(model.trained[row]),
        )
        for row in rows[:limit]
    ]
    return WordPage(model=model.id, results=results, next=str(rows[limit]) if len(rows) > limit else None)
