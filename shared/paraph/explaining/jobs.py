"""Explain a finished job from its image and its account's references."""

from dataclasses import replace

from paraph import pipeline
from paraph.accounts.registry import Registry
from paraph.errors import UnknownAccount
from paraph.explaining.explanation import Explanation, explain_image
from paraph.in_process import Signer
from paraph.jobs.client import Client
from paraph.jobs.wire import parse_verification
from paraph.settings import load_settings
from paraph.sources import naming
from paraph.storage.images import Images


def explain_job(job_id: str, client: Client) -> Explanation:
    """The verdict is the recorded one. The picture is drawn now, and says so if that gives another score."""
    recorded = client.wait(job_id, timeout=0)
    job, registry = parse_verification(recorded.job), Registry(client.store, client.ledger.redis)
    with naming(job.image):
        image = Images(client.store, load_settings().image_urls).fetch(job.image)
    signers: dict[str, Signer] = {}
    for key in registry.references(recorded.account):
        stored, signer = registry.read(recorded.account, key), signers.setdefault(key.signer, Signer([], []))
        signature = pipeline.reference_signature(stored.image, stored.region)
        (signer.forgeries if key.forged else signer.references).append(signature)
    if not (signers := {name: signer for name, signer in signers.items() if signer.references}):
        raise UnknownAccount("the job's account no longer has references to compare with")

    now = explain_image(image, signers, recorded.model.rpartition("-")[0], job.amount, job.region)
    if now.verdict.model == recorded.model and abs((now.verdict.score or 0) - (recorded.score or 0)) < 1e-4:
        return replace(now, verdict=recorded)
    changed = "The model has" if now.verdict.model != recorded.model else "The image or the references have"
    today = now.verdict.score or 0
    note = f"{changed} changed since this verdict. The picture and the parts are today's, for a score of {today:.3f}."
    return replace(now, verdict=recorded, notes=(note,))
