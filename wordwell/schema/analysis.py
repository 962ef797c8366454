"""What is asked and answered about a model as a whole: drift, alignment, clusters, an axis and a map."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from wordwell.map_picture import map_svg
from wordwell.schema.answers import FromModel
from wordwell.schema.base import Options, option, parse_options
from wordwell.schema.keys import listed
from wordwell.user_files import PathName, as_path, write_whole

MOST_WORDS = 1000  # in one list; exact t-SNE takes time as the square of this
MOST_CLUSTERS = 2000

NamedWords = Annotated[list[str], Field(min_length=1, max_length=MOST_WORDS), BeforeValidator(listed)]
Verdict = Literal["moved", "maybe", "steady", "too_noisy"]
Unknown = Annotated[list[str], Field(description="Named words that have no vector, and were skipped.")]


class AnalysisOptions(Options):
    @classmethod
    def given(cls, **values: Any) -> Self:
        """From the keywords of a caller in Python, where None means left out."""
        return parse_options(cls, {name: value for name, value in values.items() if value is not None})


class DriftOptions(AnalysisOptions):
    word: NamedWords | None = option("Report on these words, and not on those that moved most.")
    k: int = option("How many words to list, unless they are named.", 20, ge=1, le=MOST_WORDS)
    neighbours: int = option("Nearest words on each side.", 10, ge=1, le=100)
    words: int = option("Compare this many, commonest first.", 50_000, ge=10, le=10**6)


class MovedWord(BaseModel):
    word: str
    score: float = Field(description="Standard deviations above the change that is usual at its frequency.")
    verdict: Verdict = Field(
        description="`moved` from a score of 10, and `maybe` from 4. Below that `steady`, or `too_noisy` "
        "if even a wholly new meaning would score under 10."
    )
    distance: float = Field(description="1 − cosine of its two vectors, once the models are aligned.")
    usual_distance: float = Field(description="The median distance of words about as frequent.")
    count_before: int | None
    count_after: int | None
    before: list[str] = Field(description="Its nearest words in the earlier model.")
    after: list[str] = Field(description="Its nearest words in the later model.")


class Drift(BaseModel):
    compared: int = Field(description="How many words were compared.")
    median_distance: float
    results: list[MovedWord] = Field(description="The highest score first.")
    unknown: Unknown = []


class ModelDrift(Drift, FromModel):
    model_config = ConfigDict(validate_by_name=True)

    earlier: str = Field(alias="from", description="The id of the model it was compared with.")


class Alignment(BaseModel):
    shared: int = Field(description="How many shared words the rotation was fitted to.")
    mean_cosine: float = Field(description="Of those words' two vectors, after the rotation.")
    rotation: list[list[float]] = Field(description="`vector @ rotation` is in the other's coordinates.")


class ModelAlignment(Alignment, FromModel):
    to: str = Field(description="The id of the model whose coordinates it leads to.")


class ClusterOptions(AnalysisOptions):
    k: int = option("How many clusters, at most.", 100, ge=1, le=MOST_CLUSTERS)
    limit: int | None = option("List only this many words of each.", ge=1, le=2**31 - 1)
    seed: int = option("The seed of the first centres.", 1, ge=0, le=2**63 - 1)


class Cluster(BaseModel):
    cluster: int = Field(description="From 0, the largest first.")
    size: int
    words: list[str] = Field(description="The most frequent first.")


class Clusters(BaseModel):
    results: list[Cluster]

    @property
    def of_word(self) -> dict[str, int]:
        """Each listed word's cluster."""
        return {word: each.cluster for each in self.results for word in each.words}


class ModelClusters(Clusters, FromModel):
    pass


class AxisOptions(AnalysisOptions):
    negative: NamedWords = option("The words at the low end.", ...)
    positive: NamedWords = option("The words at the high end.", ...)
    word: NamedWords | None = option("The words to place; unless given, those nearest to each end.")
    k: int = option("How many words from each end, unless they are named.", 10, ge=1, le=MOST_WORDS)
    min_count: int | None = option("Unless they are named, only words that occur this often.", ge=0, le=2**53)


class Placed(BaseModel):
    word: str
    score: float = Field(description="Its cosine to the axis.")


class Axis(BaseModel):
    results: list[Placed] = Field(description="From the negative end to the positive.")
    unknown: Unknown = []


class ModelAxis(Axis, FromModel):
    pass


class MapOptions(AnalysisOptions):
    word: NamedWords | None = option("One word, to map its neighbours; or several, to map just those.")
    limit: int = option("The most points, unless several words are named.", 500, ge=1, le=MOST_WORDS)
    method: Literal["tsne", "pca"] = option("t-SNE keeps neighbours together; PCA keeps directions.", "tsne")


class Point(BaseModel):
    word: str
    x: float = Field(description="From −1 to 1, on the same scale as `y`.")
    y: float
    cluster: int = Field(description="From 0, the largest first.")
    count: int | None
    score: float | None = Field(description="The cosine to the word at the centre of a neighbourhood.")


class WordMap(BaseModel):
    word: str | None = Field(description="The key at the centre of a neighbourhood; it is the first point.")
    clusters: int
    points: list[Point] = Field(description="The most frequent first, the nearest first, or as named.")
    unknown: Unknown = []

    def to_svg(self) -> str:
        """The map as a picture that needs no other file."""
        return map_svg([(point.word, point.x, point.y, point.cluster) for point in self.points])

    def save(self, path: PathName) -> None:
        """Write the picture, as SVG."""
        write_whole(as_path(path), [self.to_svg().encode()])

    def _repr_svg_(self) -> str:
        return self.to_svg()


class ModelMap(WordMap, FromModel):
    pass
