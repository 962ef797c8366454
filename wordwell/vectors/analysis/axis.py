"""Places words on the axis that runs from one set of words to another, such as from "cheap" to "dear"."""

from wordwell.schema.analysis import Axis, AxisOptions, Placed
from wordwell.schema.queries import Filter
from wordwell.vectors.analysis.named_words import known_entries
from wordwell.vectors.model import Model
from wordwell.vectors.queries.lookup import Lookup
from wordwell.vectors.queries.ranking import rank, unit_vector, weighted_target


def axis(model: Model, options: AxisOptions) -> Axis:
    """The axis is the mean of the positive words' unit vectors, less that of the negative words'."""
    ends = (options.negative, -1), (options.positive, 1)
    up = weighted_target(Lookup(model), [(word, sign / len(end)) for end, sign in ends for word in end])
    if options.word:
        entries, unknown = known_entries(model, options.word)
        scores = {entry.key: float(unit_vector(entry) @ up.vector) for entry in entries}
    else:
        down = up._replace(vector=-up.vector)
        low, high = rank(model, [down, up], options.k, Filter(min_count=options.min_count))
        scores, unknown = {word: -score for word, score in low} | dict(iter(high)), []
    results = [Placed(word=word, score=score) for word, score in scores.items()]
    return Axis(results=sorted(results, key=lambda result: result.score), unknown=unknown)
