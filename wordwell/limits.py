"""Every stated limit. Each is set above real use and changed with `WORDWELL_MAX_<NAME>`."""

import functools

from pydantic import Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from wordwell.errors import WordwellError
from wordwell.machine import usable_memory

MIB, GIB = 1 << 20, 1 << 30

_machine_memory = functools.cache(usable_memory)  # reading asks after every block


class Limits(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WORDWELL_MAX_", env_ignore_empty=True, frozen=True)

    upload_bytes: PositiveInt = Field(50 * GIB, description="One corpus or vector file, as sent")
    unpacked_bytes: PositiveInt = Field(200 * GIB, description="One upload, once decompressed")
    unpack_ratio: PositiveInt = Field(500, description="Unpacked bytes for each packed one, past 64 MiB")
    record_bytes: PositiveInt = Field(64 * MIB, description="One CSV field or JSON line")
    token_bytes: PositiveInt = Field(1024, description="One word or key, in UTF-8")
    body_bytes: PositiveInt = Field(32 * MIB, description="A JSON body or a test file")
    batch: PositiveInt = Field(10_000, description="Queries in one request")
    k: PositiveInt = Field(1_000_000, description="Results in one answer, summed over a batch")
    list_keys: PositiveInt = Field(1_000_000, description="Keys in one stored list")
    dim: PositiveInt = Field(4096, description="Numbers in one vector")
    queue_depth: PositiveInt = Field(1000, description="Jobs that are queued or running")
    heavy_requests: PositiveInt = Field(16, description="Maps, drifts and evaluations in one API process")
    unsent_bytes: PositiveInt = Field(256 * MIB, description="Answers that wait for slow readers, in one API")
    job_memory_bytes: PositiveInt | None = Field(
        None, description="Memory for one job; unless set, 80% of what the machine or container has"
    )
    open_models: PositiveInt = Field(64, description="Models that one API process keeps mapped")
    cache_bytes: PositiveInt = Field(20 * GIB, description="A host's local copies of models held in S3")

    @property
    def job_memory(self) -> int:
        return self.job_memory_bytes or int(0.8 * _machine_memory())

    def check_dim(self, dim: int) -> None:
        """Refuse a `dim` option that is over the limit."""
        if dim > self.dim:
            raise self.exceeded("dim", f"A dim of {dim:,}", "invalid_request", param="dim")

    def exceeded(self, name: str, what: str, code: str = "too_large", **fields: object) -> WordwellError:
        """The refusal for `what`, such as "The upload", which has gone past the limit `name`."""
        return WordwellError(
            code,
            f"{what} is over the limit of {getattr(self, name):,} ({name}). "
            f"Send less, or raise WORDWELL_MAX_{name.upper()}.",
            **fields,
        )
