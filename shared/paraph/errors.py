"""Everything that Paraph raises. An error's `cause` is the code that its dead letter carries."""

import warnings
from enum import StrEnum
from typing import ClassVar


class Cause(StrEnum):
    UNREADABLE_IMAGE = "unreadable_image"
    IMAGE_TOO_LARGE = "image_too_large"
    MISSING_IMAGE = "missing_image"
    IMAGE_NOT_ALLOWED = "image_not_allowed"
    UNKNOWN_ACCOUNT = "unknown_account"
    AMBIGUOUS_ACCOUNT = "ambiguous_account"
    UNUSABLE_REFERENCE = "unusable_reference"
    UNFIT_GALLERY = "unfit_gallery"
    MALFORMED_JOB = "malformed_job"
    JOB_ID_CONFLICT = "job_id_conflict"
    CRASHED = "crashed"
    STORE_UNAVAILABLE = "store_unavailable"


class ParaphError(Exception):
    """The base of every error that is the input's or the environment's fault, and not Paraph's."""


class BadInput(ParaphError):
    """Trying again cannot help until someone fixes the cause."""

    cause: ClassVar[Cause]


class UnreadableImage(BadInput):
    cause = Cause.UNREADABLE_IMAGE


class ImageTooLarge(BadInput):
    cause = Cause.IMAGE_TOO_LARGE


class MissingImage(BadInput):
    cause = Cause.MISSING_IMAGE


class ImageNotAllowed(BadInput):
    cause = Cause.IMAGE_NOT_ALLOWED


class UnknownAccount(BadInput):
    cause = Cause.UNKNOWN_ACCOUNT


class AmbiguousAccount(BadInput):
    cause = Cause.AMBIGUOUS_ACCOUNT


class UnusableReference(BadInput):
    cause = Cause.UNUSABLE_REFERENCE


class UnfitGallery(BadInput):
    cause = Cause.UNFIT_GALLERY


class MalformedJob(BadInput):
    cause = Cause.MALFORMED_JOB


class StoreUnavailable(ParaphError):
    """Worth trying again later."""


class ObjectUnavailable(StoreUnavailable):
    """The store answered, but this object is damaged or refused. The store as a whole may well be sound."""


class ServiceUnavailable(ParaphError):
    """Redis cannot be reached, or the service cannot start."""


class BadSetting(ParaphError):
    pass


class BadDataset(ParaphError):
    pass


class BadCashLetter(ParaphError):
    pass


class LetterCutShort(BadCashLetter):
    """Nothing past this point can be read, so the letter may hold more cheques."""


class BadMandate(ParaphError):
    pass


class BadTable(ParaphError):
    """A CSV file that cannot be used at all."""


class Refused(ParaphError):
    """The change would be unsafe, or its meaning is in doubt."""


class NotFound(ParaphError):
    """No job, dead letter, signer or reference has that name."""


class WaitTimeout(ParaphError, TimeoutError):
    """The job has not ended yet. It goes on, and can be waited for again."""


class JobFailed(ParaphError):
    """The job ended as a dead letter."""

    def __init__(self, job_id: str, cause: str, message: str) -> None:
        super().__init__(job_id, cause, message)
        self.job_id, self.cause, self.message = job_id, cause, message

    def __str__(self) -> str:
        return f"{self.message} ({self.cause}, job {self.job_id})"


class Notice(UserWarning):
    """The work goes on, but a person should know of this. The command line prints each."""


def notify(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=3)
