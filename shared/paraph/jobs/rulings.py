"""A clerk's ruling on a cheque, and learning its signature as a reference."""

import datetime
import hashlib
import secrets
from dataclasses import dataclass

import msgspec

from paraph.bank.accounts.layout import ReferenceKey
from paraph.bank.accounts.names import DEFAULT_SIGNER, canonical_account, checked_name
from paraph.bank.accounts.registry import Reference, Registry
from paraph.bank.batches import Ruling
from paraph.engine.imaging.sources import naming
from paraph.engine.limits import MAX_REFERENCES
from paraph.errors import NotFound, Refused, UnusableReference
from paraph.jobs import wire
from paraph.jobs.backend import Backend
from paraph.jobs.evidence.records import Evidence
from paraph.jobs.parsing import accounts_named, parse_cheque_job
from paraph.verdict import Box, Reason

MAX_LEARNT = 10  # For a signer, and as many forgeries. The oldest goes first, and original specimens never do.
RECOGNISED = 0.3  # A score that other people's signatures seldom reach.


@dataclass(frozen=True)
class NewReference:
    signer: str | None = None  # Needed only where the account has several, and the verdict names none clearly.


def resolve(
    backend: Backend, job_id: str, genuine: bool, by: str, note: str = "", learn: NewReference | None = None
) -> Ruling:
    by, registry = checked_name(by, "--by"), backend.registry
    ending = _ending(backend, job_id)
    answered = ending.kind == wire.Result.KIND
    accounts = accounts_named({"account": ending.read(wire.Result).account} if answered else ending.job)
    # What an opposite ruling taught goes first, so that a failure further on leaves no forgery vouching.
    for account in accounts:
        people = [signer.person for signer in registry.signers(account).values()]
        learnt = {key: each for person in people for key, each in _learnt(registry, person, forged=genuine).items()}
        if wrong := [key for key, reference in learnt.items() if reference.learnt_from == job_id]:
            registry.remove(account, wrong)
    reference_id = _learn(backend, registry, ending, genuine, by, learn) if learn else None

    ruling = Ruling(job_id, genuine, by, datetime.datetime.now(datetime.UTC), note, reference_id, ending.job)
    entry = f"{round(ruling.at.timestamp() * 1000)}-{secrets.randbits(48)}"
    backend.archive.add(
        [Evidence(entry=entry, kind="ruling", id=job_id, outcome=msgspec.Raw(msgspec.json.encode(ruling)))]
    )
    if ending.kind == "dead":
        backend.ledger.drop(ending.read(wire.DeadLetter), by)
    return ruling


def _ending(backend: Backend, job_id: str) -> Evidence:
    if backend.ledger.status(job_id).in_flight:
        raise Refused(f"job {job_id} has not ended yet; rule on it when it has")
    endings = [
        each for each in backend.archive.about("job", job_id) if each.kind in (wire.Result.KIND, "dead", "dropped")
    ]
    if not endings:
        raise NotFound(f"job {job_id} has no verdict or dead letter; `paraph batch` and `paraph results` list ids")
    return endings[-1]


def _learnt(registry: Registry, person: str, forged: bool) -> dict[ReferenceKey, Reference]:
    stored = ((key, registry.read(key)) for key in registry.references(person) if key.forged == forged)
    return dict(sorted((each for each in stored if each[1].learnt_from), key=lambda each: str(each[1].learnt_at)))


def _learn(backend: Backend, registry: Registry, ending: Evidence, genuine: bool, by: str, learn: NewReference) -> str:
    from paraph.engine import pipeline  # A ruling that adds no reference needs no OpenCV.

    job = parse_cheque_job(ending.job)
    if job.test:
        raise Refused("a test item was never paid, so it teaches nothing; rule on it without --learn")
    result = ending.read(wire.Result) if ending.kind == wire.Result.KIND else None
    account = canonical_account(result.account) if result else registry.choose(job.accounts)
    if result and Reason.COPIED_SIGNATURE in result.reasons:
        raise Refused("this signature is a copy of another, so it teaches nothing; rule on it without --learn")
    with naming(job.image):
        image = backend.images.fetch(job.image)
    if result and hashlib.sha256(image).hexdigest() != ending.read_inputs().image_sha256:
        raise Refused("the image in the store is no longer the one that was judged; rule on it without --learn")

    signers = registry.signers(account)
    current = [each.name for each in signers.values() if each.may_sign is not False]
    name = _whose(learn, current, result) if signers or not genuine else learn.signer or DEFAULT_SIGNER
    box = _box_of(name, result)
    with naming(job.image):
        digest = pipeline.reference_signature(image, job.region, box).digest
    person = signers[name].person if signers else registry.add_signer(account, checked_name(name, "--signer"), by)
    enrolled = registry.references(person)
    # An earlier release may have enrolled this very signature, and named it by its own cleaning.
    same = (each for each in enrolled if _is_same(registry.read(each), image, digest))
    digest = next((each.reference_id for each in same), digest)
    key = ReferenceKey(person, not genuine, digest)
    if key._replace(forged=genuine) in enrolled:
        raise Refused("this signature is enrolled with the opposite label; `paraph accounts remove` takes it out")
    if key not in enrolled:
        learnt = list(_learnt(registry, person, key.forged))
        originals = sum(each.forged == key.forged for each in enrolled) - len(learnt)
        if (room := min(MAX_LEARNT, MAX_REFERENCES - originals)) < 1:
            raise Refused(f"the signer already has {originals} original specimens; rule on it without --learn")
        registry.add(account, {key: Reference(image, job.region, box, ending.id, datetime.datetime.now(datetime.UTC))})
        if surplus := learnt[: max(0, len(learnt) + 1 - room)]:
            registry.remove(account, surplus)
    return digest


def _is_same(reference: Reference, image: bytes, digest: str) -> bool:
    try:
        return reference.image == image and reference.signature().digest == digest
    except UnusableReference:
        return False


def _whose(learn: NewReference, current: list[str], result: wire.Result | None) -> str:
    recognised = [each.name for each in (result.signers if result else ()) if each.score >= RECOGNISED]
    likely = [learn.signer] if learn.signer else recognised or current
    if len(likely) == 1 and likely[0] in current:
        return likely[0]
    raise Refused(f"say whose signature it is with --signer; the account's signers are: {', '.join(current) or 'none'}")


def _box_of(name: str, result: wire.Result | None) -> Box | None:
    if not result or len(result.signers) < 2:
        return None
    if len(own := [each.box for each in result.signers if each.name == name]) != 1:
        raise Refused("it is not clear which of the signatures is this signer's; use `paraph enrol --region`")
    return own[0]
