"""gensim behind FastAPI, at its plain best: mapped vectors, an async route, a response model."""

import os

from fastapi import FastAPI
from gensim.models import KeyedVectors
from pydantic import BaseModel


class Scored(BaseModel):
    word: str
    score: float


class Neighbours(BaseModel):
    results: list[Scored]


vectors = KeyedVectors.load(os.environ["GENSIM_VECTORS"], mmap="r")
vectors.fill_norms()
app = FastAPI()


@app.get("/similar")
async def similar(word: str, k: int = 10) -> Neighbours:
    return Neighbours(
        results=[Scored(word=key, score=score) for key, score in vectors.most_similar(word, topn=k)]
    )
