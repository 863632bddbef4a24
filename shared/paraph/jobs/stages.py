"""Each stage of a job: read what the last one left, call the library, and say what comes next."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

from redis import Redis

from paraph import pipeline
from paraph.accounts.profiles import Profiles
from paraph.accounts.registry import Reference, ReferenceKey, Registry
from paraph.errors import MissingImage
from paraph.imaging.signature import Findings
from paraph.jobs.ledger import Claim
from paraph.jobs.uploads import uploads_prefix
from paraph.jobs.wire import ENROLMENTS, Enrolled, Enrolment, Result, Stage, parse_enrolment, parse_verification
from paraph.methods.catalogue import load_method
from paraph.methods.contract import Method
from paraph.packing import pack, unpack
from paraph.settings import Settings
from paraph.sources import naming
from paraph.storage.images import Images
from paraph.storage.store import open_store

HANDOVER_VERSION = 1
Content = TypeVar("Content")


@dataclass(frozen=True)
class Stamp:
    """Who made a stage's output, and from what."""

    model: str
    image_hashes: tuple[str, ...] = ()
    account: str = ""
    revision: str = ""
    version: int = HANDOVER_VERSION


@dataclass(frozen=True)
class Stamped:
    stamp: Stamp


@dataclass(frozen=True)
class Handover(Generic[Content]):
    stamp: Stamp
    content: Content


class AccountChanged(Exception):
    """The job must be matched again, so that a signer who has just been removed cannot pass."""


class ModelChanged(Exception):
    """Another model or release did the earlier stages, so the job must start again."""


class Stages:
    """The first three stages return the next one's input, and the last returns the outcome."""

    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._settings = settings
        self._store = open_store(settings.store_address())
        self._images = Images(self._store, settings.image_urls)
        self._registry = Registry(self._store, redis)
        self.method: Method = load_method(settings.method, settings.model)

    @cached_property
    def _profiles(self) -> Profiles:
        return Profiles(self._registry, self.method)

    def preprocess(self, claim: Claim) -> bytes:
        if claim.stream == ENROLMENTS:
            return self._clean_references(parse_enrolment(claim.fields))
        job = parse_verification(claim.fields)
        with naming(job.image):
            image = self._images.fetch(job.image)
            findings = pipeline.preprocess(image, job.region)
        return pack(Handover(Stamp(self.method.model, image_hashes=(_hash(image),)), findings))

    def features(self, claim: Claim) -> bytes:
        given = self._receive(claim, Handover[Findings])
        return pack(Handover(given.stamp, pipeline.extract(given.content, self.method)))

    def match(self, claim: Claim) -> bytes:
        given = self._receive(claim, Handover[pipeline.Described])
        if claim.stream == ENROLMENTS:
            return pack(Handover(given.stamp, self._enrol(claim, given)))
        account = self._registry.choose(parse_verification(claim.fields).accounts)
        bundle = self._profiles.current(account)
        stamp = replace(given.stamp, account=account, revision=bundle.revision)
        return pack(Handover(stamp, pipeline.match(given.content, bundle.profiles, self.method)))

    def classify(self, claim: Claim) -> Result | Enrolled:
        if claim.stream == ENROLMENTS:
            return self._receive(claim, Handover[Enrolled]).content
        job, given = parse_verification(claim.fields), self._receive(claim, Handover[pipeline.Matched])
        verdict = pipeline.classify(given.content, self.method, job.amount, self._settings)
        account = given.stamp.account
        if self._registry.revision(account) != given.stamp.revision:
            raise AccountChanged
        return Result(
            **vars(verdict), job_id=claim.job_id, generation=claim.generation, account=account, job=claim.fields
        )

    def tidy(self, claim: Claim) -> None:
        """Delete a finished enrolment's uploads. Any sooner, and a job that starts again would miss them."""
        if claim.stream == ENROLMENTS:
            job = parse_enrolment(claim.fields)
            for url in job.images:
                if key := self._upload_key(job, url):
                    self._store.delete(key)

    def _receive(self, claim: Claim, kind: type[Content]) -> Content:
        stamp = unpack(claim.input, Stamped).stamp
        if (stamp.version, stamp.model) != (HANDOVER_VERSION, self.method.model):
            raise ModelChanged
        return unpack(claim.input, kind)

    def _clean_references(self, job: Enrolment) -> bytes:
        pipeline.check_reference_count(len(job.images))
        signatures, hashes = [], []
        for number, url in enumerate(job.images, 1):
            with naming(f"image {number}" if self._upload_key(job, url) else url):
                image = self._fetch_reference(job, url)
                signatures.append(pipeline.reference_signature(image, job.region))
                hashes.append(_hash(image))
        return pack(Handover(Stamp(self.method.model, image_hashes=tuple(hashes)), Findings(signatures)))

    def _enrol(self, claim: Claim, given: Handover[pipeline.Described]) -> Enrolled:
        job = parse_enrolment(claim.fields)
        images = [self._fetch_reference(job, url) for url in job.images]
        if tuple(map(_hash, images)) != given.stamp.image_hashes:
            raise MissingImage("an image was replaced in the store while it was being enrolled")
        keys = [ReferenceKey(job.signer, job.forged, each.digest) for each in given.content.signatures]
        held = {key for key in self._registry.references(job.account) if key.signer == job.signer}
        held = held - {key._replace(forged=not job.forged) for key in keys} | set(keys)
        genuine = sum(not key.forged for key in held)
        pipeline.check_reference_count(genuine, len(held) - genuine)

        self._registry.add(
            job.account, {key: Reference(image, job.region) for key, image in zip(keys, images, strict=True)}
        )
        templates = (each.template for each in given.content.signatures)
        self._profiles.refresh(job.account, dict(zip(keys, templates, strict=True)))
        reference_ids = [key.reference_id for key in keys]
        return Enrolled(claim.job_id, claim.generation, job.signer, reference_ids, genuine, claim.fields)

    def _upload_key(self, job: Enrolment, url: str) -> str | None:
        """The client uploads references among the account's own records, where no producer can swap them."""
        prefix = uploads_prefix(job.account)
        name = url.removeprefix(self._store.url(prefix))
        return prefix + name if name != url and name.isalnum() else None

    def _fetch_reference(self, job: Enrolment, url: str) -> bytes:
        if not (key := self._upload_key(job, url)):
            return self._images.fetch(url)
        if (image := self._store.get(key)) is None:
            raise MissingImage("is no longer in the store")
        return image


def _hash(image: bytes) -> str:
    return hashlib.sha256(image).hexdigest()


def next_stage(stage: Stage) -> Stage:
    return list(Stage)[list(Stage).index(stage) + 1]
