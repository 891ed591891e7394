"""What a host can set, in the environment or in a file named .env."""

import os
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import platformdirs
from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    create_model,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from lessons.kit.lab import Host
from lessons.kit.script.perform import BUDGET_SECONDS

# The budget is an estimate for an idle core, so a slow or busy machine gets some slack.
TIME_LIMIT_SECONDS = 3 * BUDGET_SECONDS
STORAGE_MB = 10_000
ENV_FILE = ".env"
FOR_LIBRARIES = re.compile(r"HF_\w+|(HTTPS?|NO)_PROXY|SSL_CERT_FILE", re.IGNORECASE)
DELETIONS_FILE = "chalknet-deletions.json"

Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Shard(NamedTuple):
    number: int
    of: int


ONLY_SHARD = Shard(0, 1)


def _read_shard(given: object) -> object:
    if not isinstance(given, str):
        return given
    parts = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", given)
    if not parts or int(parts[1]) >= int(parts[2]):
        raise ValueError("write this shard's number, from 0, and how many there are, as in 0/2")
    return Shard(int(parts[1]), int(parts[2]))


def export_libraries_settings() -> None:
    """Copies from .env to the environment what libraries look for there."""
    for name, value in dotenv_values(ENV_FILE, encoding="utf-8-sig").items():
        if FOR_LIBRARIES.fullmatch(name) and value:
            os.environ.setdefault(name, value)


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="CHALKNET_",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",  # Notepad may start the file with a byte-order mark
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )


class Settings(FromEnvironment):
    token: SecretStr | None = Field(None, validation_alias="DISCORD_TOKEN")
    data_dir: Location = Field(
        default_factory=lambda: platformdirs.user_data_path("chalknet", appauthor=False)
    )
    database_url: SecretStr | None = None
    deletions_file: Location | None = None
    broker_url: SecretStr | None = None
    shard: Annotated[Shard, NoDecode, BeforeValidator(_read_shard)] = ONLY_SHARD
    metrics_port: int | None = Field(None, ge=1, le=65535)
    metrics_host: str = "127.0.0.1"
    discord_api_url: str | None = None
    discord_gateway_url: str | None = None
    workers: int = Field(default_factory=lambda: max(2, min(os.cpu_count() or 1, 4)), ge=1, le=64)
    time_limit: float = Field(TIME_LIMIT_SECONDS, gt=0, le=600)
    storage_mb: int = Field(STORAGE_MB, ge=1)
    restart_seconds: float = Field(0, ge=0)

    @field_validator("token")
    @classmethod
    def _without_spaces(cls, token: SecretStr | None) -> SecretStr | None:
        """Removes the spaces that pasting adds."""
        bare = "".join(token.get_secret_value().split()) if token else ""
        return SecretStr(bare) if bare else None

    @field_validator("broker_url")
    @classmethod
    def _names_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("redis://", "rediss://")):
            raise ValueError("it must look like redis://host:6379/0")
        return url

    @property
    def database(self) -> str | Path:
        """An address, or the SQLite file."""
        if self.database_url:
            return self.database_url.get_secret_value()
        return self.sqlite_file

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "chalknet.db"

    @property
    def deletion_list(self) -> Path:
        return self.deletions_file or self.data_dir / DELETIONS_FILE

    @cached_property
    def host(self) -> Host:
        """The data folder, and the settings that the labs' downloads declare."""
        from lessons.catalog import built_in

        paths: dict[str, Any] = {
            each.setting: (Location | None, None) for each in built_in().downloads
        }
        chosen = create_model("Paths", __base__=FromEnvironment, **paths)()
        return Host(self.data_dir, chosen.model_dump(exclude_none=True))
