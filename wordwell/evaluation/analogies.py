"""Answers a whole file of analogies by 3CosAdd.

(b − a + c)·x = b·x − a·x + c·x, and a test file reuses few words: Google's asks 19,544 questions with 905.
So one matrix product gives each word's cosine to every row, and a question then costs two additions a row
instead of a dot product.
"""

import numpy as np

from wordwell.compiled.jit import kernel
from wordwell.evaluation.candidate import MISSING, Candidate

QUESTIONS_AT_ONCE = 4096  # bounds the table of cosines for a file in which no word repeats
ROWS_AT_ONCE = 512  # the cosines of one section's words to this many rows stay in the L2 cache


def answer_analogies(candidate: Candidate, questions: np.ndarray) -> np.ndarray:
    """The row that best completes each (a, b, c), never a, b or c in any of their cases."""
    representatives = candidate.representatives()
    answers = np.full(len(questions), MISSING, np.int64)
    best = np.full(len(questions), -np.inf, np.float32)
    batches = []
    for first in range(0, len(questions), QUESTIONS_AT_ONCE):
        batch = slice(first, first + QUESTIONS_AT_ONCE)
        words, which = np.unique(questions[batch], return_inverse=True)
        batches.append((batch, words, candidate.units(words), which.reshape(-1, 3)))
    for start, block in candidate.unit_blocks(ROWS_AT_ONCE):
        here = representatives[start : start + len(block)]
        for batch, words, units, which in batches:
            cosines = units @ block.T
            places = np.searchsorted(words, here).clip(max=len(words) - 1)
            own = np.flatnonzero(words[places] == here)
            cosines[places[own], own] = np.nan
            _improve_answers(cosines, which, start, best[batch], answers[batch])
    return np.where(answers == MISSING, MISSING, representatives[answers])


@kernel
def _improve_answers(
    cosines: np.ndarray, questions: np.ndarray, start: int, best: np.ndarray, answers: np.ndarray
) -> None:
    for question in range(len(questions)):
        a = cosines[questions[question, 0]]
        b = cosines[questions[question, 1]]
        c = cosines[questions[question, 2]]
        to_beat = best[question]
        beaten = False
        for row in range(len(a)):  # this loop vectorises, and after the first blocks it is all that runs
            beaten |= b[row] - a[row] + c[row] > to_beat
        if beaten:
            for row in range(len(a)):
                score = b[row] - a[row] + c[row]
                if score > best[question]:
                    best[question], answers[question] = score, start + row
