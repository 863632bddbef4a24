"""The bank's time. It is Redis's clock in the bank's zone, so that every machine agrees on the day."""

import datetime
from zoneinfo import ZoneInfo

from redis import Redis


class Clock:
    def __init__(self, redis: Redis, zone: ZoneInfo | None) -> None:
        """With no zone, days are this machine's."""
        self._redis, self.zone = redis, zone

    def now(self) -> datetime.datetime:
        seconds, microseconds = self._redis.time()
        return datetime.datetime.fromtimestamp(seconds, datetime.UTC).replace(microsecond=microseconds)

    def day_of(self, moment: datetime.datetime) -> datetime.date:
        return moment.astimezone(self.zone).date()

    def today(self) -> datetime.date:
        return self.day_of(self.now())


def from_ms(milliseconds: int) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(milliseconds / 1000, datetime.UTC)
