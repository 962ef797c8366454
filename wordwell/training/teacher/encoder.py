"""Runs a teacher: an ONNX graph and a tokenizer, which are data, and hold no code."""

import json
from collections.abc import Sequence

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from wordwell.progress import Monitor
from wordwell.training.teacher.download import NETWORK, POOLING, TOKENIZER, teacher_files, unavailable

MOST_PIECES = 128  # of one text
BATCH_PIECES = 1024  # a tenth of a second or so, after which the job can be stopped


class Encoder:
    def __init__(self, name: str, threads: int, monitor: Monitor) -> None:
        files, settings = teacher_files(name, monitor), onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = threads, 4
        onnxruntime.disable_telemetry_events()
        try:
            self._session = onnxruntime.InferenceSession(files[NETWORK], settings, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(files[TOKENIZER])).compile()
            pooling = json.loads(files[POOLING].read_bytes()) if POOLING in files else {}
            self._pools_first = bool(pooling.get("pooling_mode_cls_token"))
            self.dim = self._run(np.array(self.pieces(["a"]))).shape[1]
        except Exception as error:  # neither library has a class of its own for a bad file
            raise unavailable(
                name, f"its files do not make a sentence encoder ({str(error)[:200]})"
            ) from None

    def pieces(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self._tokenizer.encode_batch(list(texts), padding=None, truncation=Truncation(MOST_PIECES))
        return [each.ids for each in encoded]

    def whole_words(self, most: int) -> list[str]:
        """Words that it has a piece of their own for; such vocabularies list common ones first."""
        pieces = map(self._tokenizer.id_to_token, range(min(most, self._tokenizer.get_vocab_size())))
        words = ((piece or "").lstrip("▁Ġ") for piece in pieces)
        return [word for word in words if word.isalpha() and len(word) > 2]

    def encode(self, pieces: Sequence[list[int]], monitor: Monitor) -> NDArray:
        """Texts of one length share a batch, so nothing is padded. `monitor` hears of each piece."""
        lengths, vectors = np.array(list(map(len, pieces))), np.zeros((len(pieces), self.dim), np.float32)
        for length in np.unique(lengths[lengths > 0]).tolist():
            rows, step = np.flatnonzero(lengths == length), BATCH_PIECES // length
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                vectors[batch] = self._run(np.array([pieces[row] for row in batch]))
                monitor.advance(length * len(batch))
        return vectors

    def _run(self, ids: NDArray) -> NDArray:
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [states, *_] = self._session.run(
            None, {each.name: feeds[each.name] for each in self._session.get_inputs()}
        )
        return states if states.ndim == 2 else states[:, 0] if self._pools_first else states.mean(axis=1)
