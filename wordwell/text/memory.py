"""The refusal of a reading that would pass the job's memory."""

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits

# At the worst moment: while the hash table grows, or while the counts are sorted.
_BYTES_A_KEY, _COPIES_OF_TEXT = 160, 4
_FIXED_BYTES = 300 * MIB  # the interpreter, its kernels, and the blocks that are on their way
_FEW_KEYS = 100_000


def check_distinct(count: int, text_bytes: int, what: str, limits: Limits) -> None:
    """For the keys that have been given ids so far."""
    if count > _FEW_KEYS:
        needed = _FIXED_BYTES + _BYTES_A_KEY * count + _COPIES_OF_TEXT * text_bytes
        check_memory(needed, f"The first {count:,} distinct {what}", "Leave out the rarest", limits)


def check_memory(needed: int, what: str, way_out: str, limits: Limits) -> None:
    if needed > limits.job_memory:
        raise WordwellError(
            "not_enough_memory",
            f"{what} would take more than the {limits.job_memory // MIB:,} MiB that a job may have. "
            f"{way_out}, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
        )
