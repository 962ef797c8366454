"""The settings of one deployment. Each is also the environment variable `WORDWELL_<NAME>`."""

import hashlib
import ipaddress
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, unquote, urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from redis import ConnectionPool, RedisError

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.base import invalid_request

LONGEST_SOCKET_PATH = 103  # bytes, on macOS; Linux allows 107
S3_ENDPOINTS = ("AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")
S3_HEADERS = ("AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WORDWELL_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(Path("wordwell-data"), description="This host's folder")
    storage_url: str | None = Field(None, pattern=r"^(s3://[\w.-]+(/|$)|file:///)", description="The store")
    redis_url: str | None = Field(None, pattern=r"^(rediss?|unix)://", repr=False, description="The queue")
    api_key: SecretStr | None = Field(None, description="The bearer key that may do everything")
    read_key: SecretStr | None = Field(None, description="A bearer key that may only query")
    host: str = Field("127.0.0.1", description="The address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 takes a free one")
    checkpoint_seconds: float = Field(120, gt=0, description="Time between a job's checkpoints")
    lease_seconds: float = Field(15, ge=2, description="Silence after which a worker counts as dead")
    job_attempts: int = Field(3, ge=1, description="Deaths without progress after which a job fails")
    job_niceness: int = Field(10, ge=0, le=19, description="How far workers give way to queries")
    teachers: str = Field(
        "Xenova/all-MiniLM-L6-v2,sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        description="The hub names that a job's `teacher` may be, with commas between",
    )
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    limits: Limits = Field(default_factory=Limits)

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("redis_url")
    @classmethod
    def _readable_by_redis(cls, url: str | None) -> str | None:
        """redis-py would fail only at the first command, and quote a piece of the password."""
        if url is None:
            return url
        with suppress(ValueError, TypeError, RedisError):
            ConnectionPool.from_url(url).make_connection()  # opens no socket
            if url.startswith("unix") or url.count("@") == urlsplit(url).netloc.count("@"):
                return url
        raise ValueError("check its port and options, and write / ? # in a password as %2F %3F %23")

    @field_validator("storage_url")
    @classmethod
    def _aws_variables_fit_a_request(cls, url: str | None) -> str | None:
        """On these obstore panics at each request, with an error that `except Exception` lets through."""
        if url and url.startswith("s3"):
            for name, value in os.environ.items():
                if name in S3_ENDPOINTS and not re.fullmatch(r"https?://\S+", value):
                    raise ValueError(f"{name} must begin with https:// or http://, and hold no space")
                if name in S3_HEADERS and not value.isprintable():
                    raise ValueError(f"{name} holds a line break or another control character")
        return url

    @model_validator(mode="after")
    def _read_key_restricts(self) -> Self:
        if self.read_key and self.api_key in (None, self.read_key):
            raise ValueError("set WORDWELL_API_KEY too, and to another value than WORDWELL_READ_KEY")
        return self

    @property
    def store_folder(self) -> Path | None:
        """None if the store is in S3."""
        if self.storage_url is None:
            return self.data_dir / "store"
        scheme, _, path = self.storage_url.partition("://")
        return Path(unquote(path)) if scheme == "file" else None

    @property
    def staging(self) -> Path:
        """On the store's own file system, so that a finished file enters the store by a rename."""
        return (self.store_folder or self.data_dir) / "staging"

    @property
    def queue_socket(self) -> Path:
        """Where the embedded queue server of this data folder listens."""
        socket = self.data_dir / "queue" / "socket"
        if len(os.fsencode(socket)) <= LONGEST_SOCKET_PATH:
            return socket
        return self._private_folder(tempfile.gettempdir(), "queue") / "socket"

    @property
    def queue_url(self) -> str:
        return self.redis_url or f"unix://{quote(str(self.queue_socket))}"

    @property
    def metrics_dir(self) -> Path:
        """Off the disk where possible: these files are mapped, and a full disk would kill their writers."""
        memory = "/dev/shm"
        return self._private_folder(
            memory if os.access(memory, os.W_OK) else tempfile.gettempdir(), "metrics"
        )

    def _private_folder(self, parent: str, purpose: str) -> Path:
        """Named for the data folder, so that the next start clears what a crash left."""
        return Path(
            parent, f"wordwell-{purpose}-{hashlib.sha256(os.fsencode(self.data_dir)).hexdigest()[:16]}"
        )

    @property
    def allowed_teachers(self) -> list[str]:
        return self.teachers.replace(",", " ").split()

    def check_teacher(self, teacher: str | None) -> None:
        """Or a caller could make the workers download anything, or read a folder of theirs."""
        allowed = self.allowed_teachers
        if teacher is not None and teacher not in allowed:
            raise WordwellError(
                "teacher_unavailable",
                f"This service does not offer the teacher {teacher[:200]!r}. "
                f"Choose from [{', '.join(allowed)}], or add it to WORDWELL_TEACHERS.",
                param="teacher",
                teachers=allowed,
            )

    def check_exposure(self) -> None:
        """Refuse to offer the service to other machines without a key."""
        if not self.api_key and not _is_loopback(self.host):
            raise WordwellError(
                "forbidden",
                f"On {self.host!r} other machines could read and delete everything. "
                "Set WORDWELL_API_KEY to a long random string, or listen on 127.0.0.1.",
            )


def load_settings() -> Settings:
    """Settings from the environment; a bad one is named as its variable."""
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        prefix = "WORDWELL_MAX_" if error.title == "Limits" else "WORDWELL_"
        raise invalid_request(
            {**problem, "loc": [f"{prefix}{name}".upper() for name in problem["loc"]]}
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
