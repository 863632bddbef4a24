"""What the stages of one worker process share."""

from functools import cached_property

from redis import Redis

from paraph.bank.accounts.registry import Registry
from paraph.bank.directory import Directory
from paraph.bank.presentments import Presentments
from paraph.bank.references.profiles import Profiles
from paraph.engine.identifying.catalogue import load_identifier
from paraph.engine.methods.catalogue import load_method
from paraph.settings import Settings
from paraph.storage.images import Images
from paraph.storage.store import open_own_store


class StageResources:
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self.settings = settings
        self.store = open_own_store(settings, redis)
        self.images = Images(self.store, settings.image_urls)
        self.method = load_method(settings.method, settings.model)
        self.registry = Registry(self.store, redis, settings.zone)
        self.profiles = Profiles(self.registry, self.method, budget_s=settings.stage_limit_s / 4)
        self.presentments = Presentments(self.store, redis, settings.history_days)

    def check(self) -> None:
        """Raises BadSetting now for whatever would fail each job later."""
        load_identifier(self.settings.identifier, self.method)

    @cached_property
    def directory(self) -> Directory:
        identifier = load_identifier(self.settings.identifier, self.method)
        return Directory(self.registry, self.profiles, identifier, budget_s=self.settings.stage_limit_s / 4)
