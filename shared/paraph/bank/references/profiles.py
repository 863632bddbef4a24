"""An account, ready to match: cached in the worker, then one read away, and rebuilt when stale."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import msgspec

from paraph.bank.accounts.layout import ReferenceKey, account_id, account_prefix
from paraph.bank.accounts.registry import Reference, Registry
from paraph.bank.accounts.terms import Change, signers_on
from paraph.engine import pipeline
from paraph.engine.features.template import Template
from paraph.engine.imaging.signature import Signature
from paraph.engine.methods.contract import Method, Profile
from paraph.errors import UnknownAccount
from paraph.storage.packing import pack, unpack

CACHED_ACCOUNTS = 32


@dataclass(frozen=True)
class Prepared:
    image_sha256: str
    template: Template


@dataclass(frozen=True)
class Member:
    """A signer's references. The keys and hashes are in the order of the profile's references, then its forgeries."""

    keys: list[ReferenceKey]
    image_hashes: list[str]
    profile: Profile

    def prepared(self) -> dict[ReferenceKey, Prepared]:
        templates = (*self.profile.references, *self.profile.forgeries)
        return dict(zip(self.keys, map(Prepared, self.image_hashes, templates), strict=True))


@dataclass(frozen=True)
class Bundle:
    revision: str
    changes: list[Change]
    members: dict[str, Member]  # by name; only those who have a genuine reference

    @property
    def profiles(self) -> dict[str, Profile]:
        return {name: member.profile for name, member in self.members.items()}


def stored_signature(reference: Reference) -> Signature:
    return pipeline.reference_signature(reference.image, reference.region, reference.box)


class Profiles:
    def __init__(self, registry: Registry, method: Method) -> None:
        self._registry = registry
        self._method = method
        self._cached = lru_cache(CACHED_ACCOUNTS)(self._load)
        self._deletions: bytes | None = None

    def current(self, account: str) -> Bundle:
        # The revision is read first: a change made during the load then shows as a newer revision.
        revision = self._registry.revisions.current(account_id(account))
        if revision.deletions != self._deletions:
            self._cached.cache_clear()
            self._deletions = revision.deletions
        return self._cached(account, revision.token)

    def refresh(self, account: str, new: Mapping[ReferenceKey, Prepared]) -> Bundle:
        return self._load(account, self._registry.revisions.current(account_id(account)).token, new)

    def _load(self, account: str, revision: str, new: Mapping[ReferenceKey, Prepared] = {}) -> Bundle:
        store, revisions = self._registry.store, self._registry.revisions
        key = f"{account_prefix(account)}templates/{self._method.template_version}"
        try:
            stored = unpack(store.get(key) or b"", Bundle)
        except (msgspec.DecodeError, ValueError):
            stored = Bundle("", [], {})
        if stored.revision == revision:
            return stored
        bundle = self._build(account, revision, stored, new)
        if not bundle.members:
            revisions.revoke([account_id(account)])  # Or every mistyped account would leave a key in Redis.
            raise UnknownAccount("the account has no references; enrol it with `paraph enrol`")
        store.put(key, pack(bundle))
        if revisions.current(account_id(account)).token != revision:
            store.delete(key)  # The account may have been deleted meanwhile.
        return bundle

    def _build(self, account: str, revision: str, stale: Bundle, new: Mapping[ReferenceKey, Prepared]) -> Bundle:
        known = {key: each for member in stale.members.values() for key, each in member.prepared().items()} | dict(new)
        unchanged = {tuple(member.keys): member for member in stale.members.values()}
        changes, members = self._registry.changes(account), {}
        for name, signer in signers_on(changes, self._registry.clock.today()).items():
            keys = self._registry.references(signer.person)
            if not all(key.forged for key in keys):
                members[name] = unchanged.get(tuple(keys)) or self._member(keys, known)
        return Bundle(revision, changes, members)

    def _member(self, keys: list[ReferenceKey], known: Mapping[ReferenceKey, Prepared]) -> Member:
        prepared = [known.get(key) or self._prepare(key) for key in keys]
        templates, genuine = [each.template for each in prepared], sum(not key.forged for key in keys)
        profile = self._method.profile(templates[:genuine], templates[genuine:])
        return Member(keys, [each.image_sha256 for each in prepared], profile)

    def _prepare(self, key: ReferenceKey) -> Prepared:
        reference = self._registry.read(key)
        template = pipeline.describe(stored_signature(reference), self._method).template
        return Prepared(hashlib.sha256(reference.image).hexdigest(), template)
