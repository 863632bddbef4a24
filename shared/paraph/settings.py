"""Settings, from PARAPH_* environment variables. docs/reference.md describes each."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from paraph.errors import BadSetting, ServiceUnavailable

PREFIX = "PARAPH_"
Amount = Annotated[int, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(gt=0)]
Span = Annotated[float, msgspec.Meta(gt=0, le=1e7)]


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    redis_url: str | None = None
    store_url: str | None = None
    home: Path = Path("~/.paraph")
    image_urls: str = ""

    method: Literal["fused", "lr-bayes"] = "fused"
    identifier: Literal["verifier", "sift", "surf", "orb", "fast", "g-surf"] = "verifier"
    model: Path = Path(__file__).parent / "engine" / "models"
    strict_amount: Amount = 250_000
    high_value_amount: Amount = 1_000_000
    time_zone: str | None = None

    max_in_flight: Count = 200
    stage_limit_s: Span = 15
    max_attempts: Count = 5
    outage_limit_s: Span = 3600
    keep_jobs_days: Span = 7
    history_days: Count = 180
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    def __repr__(self) -> str:
        return "Settings(...)"  # The Redis URL holds a password.

    @property
    def embedded_url_file(self) -> Path:
        return self.home.expanduser() / "redis.url"

    @property
    def zone(self) -> ZoneInfo | None:
        try:
            return ZoneInfo(self.time_zone) if self.time_zone else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise BadSetting("PARAPH_TIME_ZONE must be a name such as America/Toronto or UTC") from None

    def redis_address(self) -> str:
        """The configured Redis, or else the one that `paraph up` embeds."""
        try:
            return self.redis_url or self.embedded_url_file.read_text().strip()
        except FileNotFoundError:
            raise ServiceUnavailable("no Redis: start `paraph up`, or set PARAPH_REDIS_URL") from None
        except PermissionError:
            raise ServiceUnavailable(f"the embedded Redis in {self.home} is another user's; run this as them") from None

    def store_address(self) -> str:
        return self.store_url or str(self.home.expanduser() / "store")


def load_settings() -> Settings:
    return _parse(tuple(os.environ.get(PREFIX + name.upper()) for name in Settings.__struct_fields__))


@lru_cache(maxsize=1)
def _parse(values: tuple[str | None, ...]) -> Settings:
    given = {name: value for name, value in zip(Settings.__struct_fields__, values, strict=True) if value}
    try:
        return msgspec.convert(given, Settings, strict=False, dec_hook=lambda _path, text: Path(text))
    except msgspec.ValidationError as error:
        problem, _, name = str(error).rpartition(" - at `$.")
        raise BadSetting(f"{PREFIX}{name.rstrip('`').upper()}: {problem}; see docs/reference.md") from None
