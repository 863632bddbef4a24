"""One attempt at one stage of a job. The type of an error decides the job's fate."""

import traceback

import structlog
from redis import RedisError

from paraph.bank.references.profiles import StillLoading
from paraph.errors import BadInput, Cause, ObjectUnavailable, StoreUnavailable
from paraph.jobs.ledger import Claim, Ledger, Wake
from paraph.jobs.stages.cheques import AccountChanged, ChequeStages
from paraph.jobs.stages.enrolments import EnrolmentStages
from paraph.jobs.stages.outputs import ModelChanged
from paraph.jobs.stages.resources import StageResources
from paraph.jobs.wire import ENROLMENTS, Stage

log = structlog.get_logger()


def attempt(job_id: str, stage: Stage, ledger: Ledger, resources: StageResources) -> Wake | None:
    """Messages of errors can quote an account or an image's key, so the log gets only their cause."""
    with structlog.contextvars.bound_contextvars(job_id=job_id, stage=stage.value):
        if (claim := ledger.claim(job_id, stage)) is None:
            log.debug("repeat_ignored")
            return None
        try:
            return _run(claim, ledger, resources)
        except BadInput as error:
            ledger.refuse(claim, error)
            log.warning("dead_letter", cause=error.cause.value)
        except StoreUnavailable as error:
            ledger.postpone(
                claim, stage, Cause.STORE_UNAVAILABLE, str(error), aside=isinstance(error, ObjectUnavailable)
            )
            log.warning("store_unavailable", detail=str(error))
        except RedisError as error:
            ledger.postpone(claim, stage, Cause.STORE_UNAVAILABLE, "Redis was full or out of reach")
            log.warning("redis_unavailable", error=type(error).__name__)
        except StillLoading:
            log.info("still_loading")
            return ledger.go_back(claim, stage)
        except AccountChanged:
            log.info("account_changed")
            return ledger.go_back(claim, Stage.MATCH)
        except ModelChanged:
            ledger.postpone(claim, Stage.PREPROCESS, Cause.CRASHED, "the workers disagree on the model or the release")
            log.warning("model_changed", model=resources.method.model)
        except Exception as error:
            log.error("stage_failed", error=type(error).__name__, where=traceback.format_tb(error.__traceback__))
            ledger.crash(claim, f"{type(error).__name__} in a worker; its log has the traceback")
        return None


def _run(claim: Claim, ledger: Ledger, resources: StageResources) -> Wake | None:
    stages = (EnrolmentStages if claim.stream == ENROLMENTS else ChequeStages)(resources, claim)
    if claim.stage is Stage.CLASSIFY:
        outcome, inputs = stages.classify()
        if ledger.finish(claim, outcome, inputs):
            log.info("job_finished", decision=getattr(outcome, "decision", outcome.KIND), model=resources.method.model)
            stages.tidy()
        return None
    work = {Stage.PREPROCESS: stages.preprocess, Stage.FEATURES: stages.features, Stage.MATCH: stages.match}
    wake = ledger.advance(claim, claim.stage.following, work[claim.stage]())
    log.debug("stage_finished")
    return wake
