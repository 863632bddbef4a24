"""One attempt at one stage of a job. The type of an error decides the job's fate."""

import time
import traceback

import structlog

from paraph.errors import BadInput, Cause, StoreUnavailable
from paraph.jobs.ledger import Claim, Ledger, Wake
from paraph.jobs.stages import AccountChanged, ModelChanged, Stages, next_stage
from paraph.jobs.wire import Stage

log = structlog.get_logger()


def attempt(job_id: str, stage: Stage, ledger: Ledger, stages: Stages) -> Wake | None:
    """Messages of errors can quote an account or an image's key, so the log gets only their cause."""
    with structlog.contextvars.bound_contextvars(job_id=job_id, stage=stage.value):
        if (claim := ledger.claim(job_id, stage)) is None:
            log.debug("repeat_ignored")
            return None
        try:
            return _run(claim, ledger, stages)
        except BadInput as error:
            ledger.refuse(claim, error)
            log.warning("dead_letter", cause=error.cause.value)
        except StoreUnavailable as error:
            ledger.postpone(claim, stage, Cause.STORE_UNAVAILABLE, str(error))
            log.warning("store_unavailable", detail=str(error))
        except AccountChanged:
            log.info("account_changed")
            return ledger.go_back(claim, Stage.MATCH)
        except ModelChanged:
            ledger.postpone(claim, Stage.PREPROCESS, Cause.CRASHED, "the workers disagree on the model or the release")
            log.warning("model_changed", model=stages.method.model)
        except Exception as error:
            log.error("stage_failed", error=type(error).__name__, where=traceback.format_tb(error.__traceback__))
            ledger.crash(claim, f"{type(error).__name__} in a worker; its log has the traceback")
        return None


def _run(claim: Claim, ledger: Ledger, stages: Stages) -> Wake | None:
    start = time.perf_counter()
    if claim.stage is Stage.CLASSIFY:
        outcome = stages.classify(claim)
        if ledger.finish(claim, outcome):
            log.info("job_finished", decision=getattr(outcome, "decision", "enrolled"), model=stages.method.model)
            stages.tidy(claim)
        return None
    work = {Stage.PREPROCESS: stages.preprocess, Stage.FEATURES: stages.features, Stage.MATCH: stages.match}
    wake = ledger.advance(claim, next_stage(claim.stage), work[claim.stage](claim))
    log.debug("stage_finished", ms=round(1000 * (time.perf_counter() - start), 1))
    return wake
