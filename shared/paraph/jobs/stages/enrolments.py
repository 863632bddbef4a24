"""The stages of an enrolment."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from paraph.bank.accounts.registry import Reference
from paraph.bank.references.enrolling import Enroller, Specimen
from paraph.engine import pipeline
from paraph.engine.features.template import Template
from paraph.engine.imaging.signature import Signature
from paraph.engine.imaging.sources import naming
from paraph.engine.limits import MAX_VETTED, check_reference_count
from paraph.errors import BadInput, MissingImage, UnusableReference
from paraph.jobs.ledger import Claim
from paraph.jobs.parsing import parse_enrolment
from paraph.jobs.stages.outputs import pack_output, unpack_output
from paraph.jobs.stages.resources import StageResources
from paraph.jobs.uploads import own_upload
from paraph.jobs.wire import Enrolled, UnusedImage


@dataclass(frozen=True)
class Sample:
    image: int
    image_sha256: str
    signature: Signature
    template: Template | None = None


class Samples(NamedTuple):
    usable: list[Sample]
    refusals: list[UnusedImage]


class EnrolmentStages:
    def __init__(self, resources: StageResources, claim: Claim) -> None:
        self._resources, self._claim, self._method = resources, claim, resources.method
        self._job = parse_enrolment(claim.fields)

    def preprocess(self) -> bytes:
        check_reference_count(len(self._job.images))
        if self._job.vet and len(self._job.images) > MAX_VETTED:
            raise UnusableReference(f"a vetted enrolment may have at most {MAX_VETTED} images")
        samples, refusals = Samples([], [])
        for index, url in enumerate(self._job.images):
            with self._refusing(index, refusals):
                image = self._fetch(url)
                samples += [Sample(index, _hash(image), each) for each in self._signatures(image)]
        return pack_output(self._method.model, (samples, refusals))

    def features(self) -> bytes:
        samples, refusals = unpack_output(self._claim.input, self._method.model, Samples)
        described = []
        for index, found in groupby(samples, lambda each: each.image):
            templates = [(each, pipeline.describe(each.signature, self._method).template) for each in found]
            with self._refusing(index, refusals):
                if self._job.signer is not None:
                    pipeline.check_one_hand([template for _, template in templates], self._method)
                described += [replace(each, template=template) for each, template in templates]
        return pack_output(self._method.model, (described, refusals))

    def match(self) -> bytes:
        claim, job, resources = self._claim, self._job, self._resources
        samples, setbacks = unpack_output(claim.input, self._method.model, Samples)
        specimens = list(map(self._specimen, samples))
        enroller = Enroller(resources.registry, resources.profiles, self._method, job.account, job.by, job.first_day)
        if job.signer is None:
            enroller.sort_paid_cheques(specimens)
        elif job.vet:
            enroller.vet(job.signer, specimens)
        else:
            enroller.add(job.signer, specimens, job.forged)
        receipt, references = enroller.receipt, enroller.finish(job.signer)
        setbacks += [UnusedImage(each.image, True, why) for each, why in receipt.held]
        setbacks += [UnusedImage(each.image, False, why) for each, why in receipt.refused]
        ids = [each.reference_id for each in receipt.in_use]
        outcome = Enrolled(
            claim.job_id, claim.generation, job.signer, ids, references, claim.fields, setbacks, receipt.warnings
        )
        return pack_output(self._method.model, outcome)

    def classify(self) -> tuple[Enrolled, None]:
        return unpack_output(self._claim.input, self._method.model, Enrolled), None

    def tidy(self) -> None:
        """Delete the uploads, once the job is done. Any sooner, and a job that starts again would miss them."""
        for url in self._job.images:
            if key := own_upload(self._resources.store, self._job.account, url):
                self._resources.store.delete(key)

    @contextmanager
    def _refusing(self, index: int, refusals: list[UnusedImage]) -> Iterator[None]:
        """A bad image fails the whole enrolment, unless it is vetted."""
        url = self._job.images[index]
        with naming(f"image {index + 1}" if own_upload(self._resources.store, self._job.account, url) else url):
            try:
                yield
            except BadInput as error:
                if not self._job.vet:
                    raise
                refusals.append(UnusedImage(index, False, str(error)))

    def _signatures(self, image: bytes) -> list[Signature]:
        if self._job.signer is not None:
            return pipeline.specimens(image, self._job.region)
        return pipeline.reference_signatures(image, self._job.region)

    def _specimen(self, sample: Sample) -> Specimen:
        image = self._fetch(self._job.images[sample.image])
        if _hash(image) != sample.image_sha256:
            raise MissingImage("an image was replaced in the store while it was being enrolled")
        assert sample.template
        reference = Reference(image, self._job.region, sample.signature.box)
        return Specimen(sample.image, sample.signature.digest, reference, sample.template)

    def _fetch(self, url: str) -> bytes:
        if not (key := own_upload(self._resources.store, self._job.account, url)):
            return self._resources.images.fetch(url)
        if (image := self._resources.store.get(key)) is None:
            raise MissingImage("is no longer in the store")
        return image


def _hash(image: bytes) -> str:
    return hashlib.sha256(image).hexdigest()
