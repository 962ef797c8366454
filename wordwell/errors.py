"""The error class, and the table of stable codes with their HTTP statuses."""

from typing import Any, Self

STATUS_OF_CODE = {
    "bad_request": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "alias_not_found": 404,
    "corpus_not_found": 404,
    "job_not_found": 404,
    "list_not_found": 404,
    "model_not_found": 404,
    "word_not_found": 404,
    "method_not_allowed": 405,
    "corpus_in_use": 409,
    "idempotency_conflict": 409,
    "job_finished": 409,
    "job_unfinished": 409,
    "model_damaged": 409,
    "model_in_use": 409,
    "newer_format": 409,
    "no_earlier_model": 409,
    "record_damaged": 409,
    "too_large": 413,
    "unsupported_format": 415,
    "ambiguous_field": 422,
    "bad_encoding": 422,
    "bad_file": 422,
    "diverged": 422,
    "invalid_request": 422,
    "no_pairs": 422,
    "no_vocabulary": 422,
    "not_enough_memory": 422,
    "teacher_unavailable": 422,
    "zero_query": 422,
    "busy": 503,
    "internal_error": 503,
    "queue_full": 503,
    "storage_unavailable": 503,
    "unavailable": 503,
    "unsupported_store": 503,
    "worker_died": 503,
}


class WordwellError(Exception):
    """A fault with a stable `code`, a message that names the cause and the way out, and helpful fields."""

    def __new__(cls, code: str, message: str, **fields: Any) -> Self:
        kind: Any = UnknownWord if code == "word_not_found" else cls
        return super().__new__(kind, code, message)

    def __init__(self, code: str, message: str, **fields: Any) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.fields = fields

    def __str__(self) -> str:
        return self.message

    @property
    def status(self) -> int:
        return STATUS_OF_CODE[self.code]

    def to_json(self) -> dict[str, Any]:
        """The object that stands under `error` in an answer or a failed job."""
        return {"code": self.code, "message": self.message, **self.fields}

    @classmethod
    def from_json(cls, error: dict[str, Any]) -> Self:
        return cls(**error)


class UnknownWord(WordwellError, KeyError):
    """What every `word_not_found` is, since a model is also a mapping from words to vectors."""
