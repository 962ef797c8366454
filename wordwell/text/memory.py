"""The refusal of a reading that would pass the job's memory."""

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits


def check_memory(needed: int, what: str, way_out: str, limits: Limits) -> None:
    if needed > limits.job_memory:
        raise WordwellError(
            "not_enough_memory",
            f"{what} would take more than the {limits.job_memory // MIB:,} MiB that a job may have. "
            f"{way_out}, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
        )
