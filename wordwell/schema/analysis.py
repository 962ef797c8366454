"""What is asked and answered about a model as a whole: its drift and its map."""

from pydantic import BaseModel, ConfigDict, Field

from wordwell.schema.answers import FromModel


class MovedWord(BaseModel):
    word: str
    score: float = Field(description="Standard deviations above the distance usual at its frequency.")
    distance: float = Field(description="1 − cosine of its two vectors, once the models are aligned.")
    usual_distance: float = Field(description="The median distance of words about as frequent.")
    count_before: int | None
    count_after: int | None
    before: list[str] = Field(description="Its nearest words in the earlier model.")
    after: list[str] = Field(description="Its nearest words in the later model.")


class Drift(BaseModel):
    compared: int = Field(description="How many words were compared.")
    median_distance: float
    results: list[MovedWord]


class ModelDrift(Drift, FromModel):
    model_config = ConfigDict(validate_by_name=True)

    earlier: str = Field(alias="from", description="The id of the model it was compared with.")


class Point(BaseModel):
    word: str
    x: float = Field(description="From −1 to 1, on the same scale as `y`.")
    y: float
    cluster: int = Field(description="From 0, the largest first.")
    count: int | None
    score: float | None = Field(description="The cosine to the word at the centre of a neighbourhood.")


class WordMap(BaseModel):
    word: str | None = Field(description="The key that the word matched; it is the first point.")
    clusters: int
    points: list[Point] = Field(description="The most frequent first, or the nearest first.")


class ModelMap(WordMap, FromModel):
    pass
