"""An account's templates, ready to match: cached in the worker, then one read away, and rebuilt when stale."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import msgspec

from paraph import pipeline
from paraph.accounts.registry import ReferenceKey, Registry, account_prefix
from paraph.errors import UnknownAccount
from paraph.features.template import Template
from paraph.methods.contract import Method, Profile
from paraph.packing import pack, unpack

CACHED_ACCOUNTS = 64  # About 300 kB each with five references.


@dataclass(frozen=True)
class Bundle:
    revision: str
    keys: list[ReferenceKey]  # Sorted, which is also the order of each profile's templates.
    profiles: dict[str, Profile]

    def templates(self) -> dict[ReferenceKey, Template]:
        ordered = [each for profile in self.profiles.values() for each in (*profile.references, *profile.forgeries)]
        return dict(zip(self.keys, ordered, strict=True))


class Profiles:
    def __init__(self, registry: Registry, method: Method) -> None:
        self._registry = registry
        self._method = method
        self._cached = lru_cache(CACHED_ACCOUNTS)(self._load)

    def current(self, account: str) -> Bundle:
        # The revision is read first: a change made during the load then shows as a newer revision.
        return self._cached(account, self._registry.revision(account))

    def refresh(self, account: str, new_templates: Mapping[ReferenceKey, Template]) -> Bundle:
        return self._load(account, self._registry.revision(account), new_templates)

    def _load(self, account: str, revision: str, known: Mapping[ReferenceKey, Template] = {}) -> Bundle:
        key = f"{account_prefix(account)}templates/{self._method.template_version}"
        try:
            stored = unpack(self._registry.store.get(key) or b"", Bundle)
        except msgspec.DecodeError:
            stored = Bundle("", [], {})
        if stored.revision == revision:
            return stored
        bundle = self._build(account, revision, {**stored.templates(), **known})
        self._registry.store.put(key, pack(bundle))
        return bundle

    def _build(self, account: str, revision: str, known: Mapping[ReferenceKey, Template]) -> Bundle:
        listed = self._registry.references(account)
        signers = {key.signer: None for key in listed if not key.forged}
        if not signers:
            raise UnknownAccount("the account has no references; enrol it with `paraph enrol`")
        templates = {key: known.get(key) or self._describe(account, key) for key in listed if key.signer in signers}
        profiles = {
            signer: self._method.profile(
                [template for key, template in templates.items() if key.signer == signer and not key.forged],
                [template for key, template in templates.items() if key.signer == signer and key.forged],
            )
            for signer in signers
        }
        return Bundle(revision, list(templates), profiles)

    def _describe(self, account: str, key: ReferenceKey) -> Template:
        reference = self._registry.read(account, key)
        return self._method.describe(pipeline.reference_signature(reference.image, reference.region).ink)
