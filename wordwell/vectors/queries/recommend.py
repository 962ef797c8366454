"""The items that go with an item, a basket or a history."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wordwell.schema.queries import RankOptions, RecommendQuery
from wordwell.vectors.queries.filters import allowed_rows, rows_of, rows_where
from wordwell.vectors.queries.lookup import Entry, Lookup
from wordwell.vectors.queries.ranking import Neighbours, Target, neighbours_of
from wordwell.vectors.search.index import Ranking
from wordwell.vectors.store.folder import ModelFolder


class Recommendations(Neighbours):
    def to_json(self) -> dict[str, Any]:
        fields = {"unknown": [], **super().to_json()}
        for result in fields["results"]:
            result.setdefault("attributes", {})
        return fields


class Basket(NamedTuple):
    target: Target  # whose `vector` holds the rows of the items
    excluded: list[int]
    where: tuple[str, ...]
    unknown_in_filter: list[str]


def basket_of(lookup: Lookup, query: RecommendQuery, _: RankOptions) -> Basket:
    model = lookup.model
    rows = {item: model.row_of(item) for item in query.items}
    entries = {
        item: Entry(model.vocabulary.keys_of([row])[0], model.vectors[row], row)
        for item, row in rows.items()
        if row is not None
    }
    in_order = [row for item in query.items if (row := rows[item]) is not None]
    denied, unknown_in_filter = rows_of(model, query.deny or ())
    if query.where:
        unknown_in_filter += rows_where(model, query.where)[1]
    target = Target(model.blend.query(in_order), entries, [item for item in rows if item not in entries])
    return Basket(target, [*target.excluded, *denied], tuple(query.where or ()), unknown_in_filter)


def recommend(model: ModelFolder, baskets: Sequence[Basket], options: RankOptions) -> list[Recommendations]:
    """Baskets with the same conditions share a pass."""
    allowed, unknown_in_filter = allowed_rows(model, options)
    groups: dict[tuple[str, ...], list[int]] = {}
    for place, basket in enumerate(baskets):
        groups.setdefault(basket.where, []).append(place)
    answers = {}
    for where, places in groups.items():
        mask = rows_where(model, where)[0] & (True if allowed is None else allowed) if where else allowed
        queries, excluded = (
            [baskets[place].target.vector for place in places],
            [baskets[place].excluded for place in places],
        )
        rows, scores = model.blend.rank(queries, options.k, excluded, mask, options.min_score)
        for line, place in enumerate(places):
            basket, ranking = baskets[place], Ranking(rows[line, None], scores[line, None])
            [found] = neighbours_of(
                model, [basket.target], ranking, basket.unknown_in_filter + unknown_in_filter
            )
            answers[place] = Recommendations(**vars(found))
    return [answers[place] for place in range(len(baskets))]
