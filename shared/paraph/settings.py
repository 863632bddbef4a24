"""Settings, from PARAPH_* environment variables. docs/reference.md describes each."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from paraph.errors import BadSetting, ServiceUnavailable


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="PARAPH_", env_ignore_empty=True, frozen=True)

    redis_url: SecretStr | None = None
    store_url: str | None = None
    home: Path = Field(default_factory=lambda: Path.home() / ".paraph")
    image_urls: str = ""

    method: Literal["fused", "lr-bayes"] = "fused"
    identifier: Literal["verifier", "sift", "surf", "orb", "fast", "g-surf"] = "verifier"
    model: Path = Path(__file__).parent / "models"
    strict_amount: NonNegativeInt = 250_000
    high_value_amount: NonNegativeInt = 1_000_000

    max_in_flight: PositiveInt = 200
    stage_limit_s: PositiveFloat = 15
    max_attempts: PositiveInt = 5
    outage_limit_s: PositiveFloat = 3600
    keep_jobs_days: PositiveFloat = 7
    history_days: PositiveInt = 180
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def embedded_url_file(self) -> Path:
        return self.home.expanduser() / "redis.url"

    def redis_address(self) -> str:
        """The configured Redis, or else the one that `paraph up` embeds."""
        if self.redis_url:
            return self.redis_url.get_secret_value()
        try:
            return self.embedded_url_file.read_text().strip()
        except FileNotFoundError:
            raise ServiceUnavailable("no Redis: start `paraph up`, or set PARAPH_REDIS_URL") from None

    def store_address(self) -> str:
        return self.store_url or str(self.home.expanduser() / "store")


def load_settings() -> Settings:
    return _parse(tuple((name, os.environ[name]) for name in os.environ if name.startswith("PARAPH_")))


@lru_cache(maxsize=1)
def _parse(_environment: tuple[tuple[str, str], ...]) -> Settings:
    """Keyed by the environment, since parsing it costs a tenth of a verification."""
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"PARAPH_{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
        raise BadSetting("; ".join(problems)) from None
