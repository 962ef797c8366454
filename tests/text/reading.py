"""Shorthands for the tests of reading: bytes in, sentences out."""

import tempfile
from pathlib import Path

import pytest

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.options import TrainOptions
from wordwell.text.files.source import Source
from wordwell.text.preview import preview
from wordwell.text.tokens.token_ids import encode


def saved(content, folder, file="upload", **read):
    path = Path(folder) / file
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Source(path, ReadOptions(**read))


def encoded(content, *, limits=None, train=None, **read):
    with tempfile.TemporaryDirectory() as folder:
        source = saved(content, folder, **read)
        return encode([source], TrainOptions(**train or {}), Path(folder), Monitor(), limits or Limits())


def sentences(content, **options):
    return list(encoded(content, **options).sentences())


def previewed(content, *, limits=None, **read):
    with tempfile.TemporaryDirectory() as folder:
        return preview(saved(content, folder, **read), limits or Limits())


def refusal(read, content, **options):
    with pytest.raises(WordwellError) as raised:
        read(content, **options)
    return raised.value
