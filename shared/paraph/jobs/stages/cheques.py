"""The stages of a job that verifies or identifies."""

import hashlib
from dataclasses import dataclass

from paraph.bank.accounts.layout import account_id
from paraph.bank.accounts.names import serial_on
from paraph.bank.accounts.terms import authority_on
from paraph.bank.clock import from_ms
from paraph.bank.judging import Matched, judge_cheque, thresholds_in
from paraph.bank.presentments import Precedents
from paraph.bank.references.profiles import Bundle
from paraph.engine import pipeline
from paraph.engine.imaging.signature import Findings
from paraph.engine.imaging.sources import naming
from paraph.jobs.evidence.records import UsedReference, VerdictInputs
from paraph.jobs.ledger import Claim
from paraph.jobs.parsing import parse_cheque_job
from paraph.jobs.stages.outputs import pack_output, unpack_output
from paraph.jobs.stages.resources import StageResources
from paraph.jobs.wire import Identified, Result


class AccountChanged(Exception):
    """The job must be matched again, so that a signer who has just been removed cannot pass."""


@dataclass(frozen=True)
class Compared:
    image_sha256: str
    account: str
    revision: str
    references: list[UsedReference]
    matched: Matched


class ChequeStages:
    def __init__(self, resources: StageResources, claim: Claim) -> None:
        self._resources, self._claim, self._method = resources, claim, resources.method
        self._job = parse_cheque_job(claim.fields)

    def preprocess(self) -> bytes:
        with naming(self._job.image):
            image = self._resources.images.fetch(self._job.image)
            findings = pipeline.preprocess(image, self._job.region)
        return pack_output(self._method.model, (hashlib.sha256(image).hexdigest(), findings))

    def features(self) -> bytes:
        image_hash, findings = unpack_output(self._claim.input, self._method.model, tuple[str, Findings])
        return pack_output(self._method.model, (image_hash, pipeline.extract(findings, self._method)))

    def match(self) -> bytes:
        image_hash, described = unpack_output(self._claim.input, self._method.model, tuple[str, pipeline.Described])
        found = self._identify(described) if self._job.identify else self._compare(image_hash, described)
        return pack_output(self._method.model, found)

    def classify(self) -> tuple[Result | Identified, VerdictInputs | None]:
        claim, job, settings = self._claim, self._job, self._resources.settings
        if job.identify:
            return unpack_output(claim.input, self._method.model, Identified), None
        given = unpack_output(claim.input, self._method.model, Compared)
        verdict, authority = judge_cheque(given.matched, self._method, job.amount, settings), given.matched.authority
        if self._resources.registry.revisions.current(account_id(given.account)).token != given.revision:
            raise AccountChanged
        result = Result(
            **vars(verdict),
            job_id=claim.job_id,
            generation=claim.generation,
            account=given.account,
            job=claim.fields,
            mandate_version=authority.mandate_version,
            signers_version=authority.signers_version,
        )
        return result, VerdictInputs(
            given.image_sha256,
            self._method.model_sha256,
            authority.date,
            thresholds_in(given.matched, self._method),
            settings.strict_amount,
            settings.high_value_amount,
            given.references,
        )

    def tidy(self) -> None:
        """The image stays, as evidence."""

    def _compare(self, image_hash: str, described: pipeline.Described) -> Compared:
        claim, job = self._claim, self._job
        account = self._resources.registry.choose(job.accounts)
        bundle = self._resources.profiles.current(account)
        earlier = Precedents(False, []) if job.test else self._present(account, described)
        clock = self._resources.registry.clock
        authority = authority_on(bundle.changes, job.date or clock.day_of(from_ms(claim.accepted_ms)), clock.zone)
        signatures = pipeline.match(described, bundle.profiles, self._method, earlier.imprints)
        matched = Matched(signatures, described.problem, authority, earlier.duplicate, job.test)
        return Compared(image_hash, account, bundle.revision, _used_references(bundle), matched)

    def _present(self, account: str, described: pipeline.Described) -> Precedents:
        claim, imprints = self._claim, [each.template.imprint for each in described.signatures]
        item, serial = claim.fields.get("item") or claim.job_id, serial_on(account, claim.fields)
        serials = [serial, claim.fields.get("other_serial")]
        return self._resources.presentments.present(account, item, serials, self._job.amount, imprints, claim.token)

    def _identify(self, described: pipeline.Described) -> Identified:
        claim, directory = self._claim, self._resources.directory
        reasons = (described.problem,) if described.problem else ()
        box = described.signatures[0].signature.box if described.signatures else None
        candidates = directory.candidates(described)
        model, best = directory.identifier.name, candidates[0].score if candidates else None
        return Identified(claim.job_id, claim.generation, candidates, reasons, box, model, claim.fields, best)


def _used_references(bundle: Bundle) -> list[UsedReference]:
    return [
        UsedReference(name, *key, image_hash)
        for name, member in bundle.members.items()
        for key, image_hash in zip(member.keys, member.image_hashes, strict=True)
    ]
