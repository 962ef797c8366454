"""The client's questions about a model as a whole."""

from typing import Any

from wordwell.client.connection import Connection, path_to
from wordwell.schema import analysis as schema
from wordwell.schema.keys import Keys


class Analysis:
    """The options are those of each route, and `model` is an id or an alias."""

    _connection: Connection

    def drift(
        self, earlier: str, word: Keys | None = None, *, model: str = "default", **options: Any
    ) -> schema.ModelDrift:
        """How far the named words moved since `earlier`, or else the `k` that moved most."""
        asked = _checked(schema.DriftOptions, word=word, **options)
        return schema.ModelDrift(**self._get(model, "drift", asked | {"from": earlier}))

    def alignment(self, to: str, *, model: str = "default") -> schema.ModelAlignment:
        """The rotation that takes the model's vectors into the coordinates of `to`."""
        return schema.ModelAlignment(**self._get(model, "alignment", {"to": to}))

    def clusters(
        self, k: int | None = None, *, model: str = "default", **options: Any
    ) -> schema.ModelClusters:
        """The whole vocabulary in `k` clusters."""
        return schema.ModelClusters(
            **self._get(model, "clusters", _checked(schema.ClusterOptions, k=k, **options))
        )

    def axis(
        self,
        negative: Keys,
        positive: Keys,
        word: Keys | None = None,
        *,
        model: str = "default",
        **options: Any,
    ) -> schema.ModelAxis:
        """The named words on the axis from `negative` to `positive`, or else the `k` at each end."""
        asked = _checked(schema.AxisOptions, negative=negative, positive=positive, word=word, **options)
        return schema.ModelAxis(**self._get(model, "axis", asked))

    def map(self, word: Keys | None = None, *, model: str = "default", **options: Any) -> schema.ModelMap:
        """The most frequent words, one word and its neighbours, or several words, in two dimensions."""
        return schema.ModelMap(**self._get(model, "map", _checked(schema.MapOptions, word=word, **options)))

    def _get(self, model: str, analysis: str, params: dict[str, Any]) -> Any:
        return self._connection.call("GET", path_to("models", model, analysis), params=params)


def _checked(kind: type[schema.AnalysisOptions], **options: Any) -> dict[str, Any]:
    return kind.given(**options).model_dump(exclude_unset=True)
