"""Explain a finished job from its evidence: the image and the references that it used."""

from dataclasses import replace

from paraph.bank.explaining.explanation import Explanation, explain_image
from paraph.engine.signers import Signer
from paraph.errors import NotFound, UnusableReference
from paraph.jobs.backend import Backend
from paraph.jobs.evidence.audit import audit
from paraph.jobs.parsing import parse_cheque_job
from paraph.jobs.wire import Result


def explain_job(job_id: str, backend: Backend) -> Explanation:
    """The verdict is always the recorded one. The picture is drawn now, from whatever is still as it was."""
    verdicts = [each for each in backend.archive.about("job", job_id) if each.kind == Result.KIND]
    if not verdicts:
        raise NotFound(f"job {job_id} has no verdict; see `paraph results {job_id}`")
    recorded, found = (
        verdicts[-1].read(Result),
        audit(verdicts[-1], backend.store, backend.images),
    )
    signers: dict[str, Signer] = {}
    for used, reference in found.references.items():
        signer = signers.setdefault(used.signer, Signer([], []))
        try:
            (signer.forgeries if used.forged else signer.references).append(reference.signature())
        except UnusableReference:
            found.notes.append(f"This release finds no signature in reference {used.reference_id}.")
    signers = {name: signer for name, signer in signers.items() if signer.references}
    if found.image is None or not signers:
        return Explanation(recorded, {}, None, [], tuple(found.notes))

    job, notes = parse_cheque_job(recorded.job), found.notes
    now = explain_image(found.image, signers, recorded.model.rpartition("-")[0], job.amount, job.region)
    if now.verdict.model != recorded.model:
        notes.append("The model has changed since this verdict.")
    if notes or abs((now.verdict.score or 0) - (recorded.score or 0)) > 1e-3:
        notes.append(f"The picture and the parts are today's, for a score of {now.verdict.score or 0:.3f}.")
    return replace(now, verdict=recorded, notes=tuple(notes))
