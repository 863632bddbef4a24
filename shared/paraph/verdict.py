"""What Paraph says about a signature."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Decision(StrEnum):
    ACCEPT = "accept"
    REVIEW = "review"
    REJECT = "reject"


class Reason(StrEnum):
    NO_SIGNATURE = "no_signature"
    TOO_DARK = "image_too_dark"
    TOO_FAINT = "image_too_faint"
    TOO_COARSE = "image_too_coarse"
    CLIPPED = "image_clipped"
    UNCERTAIN_MATCH = "uncertain_match"
    UNCLEAR_SIGNATURE = "unclear_signature"
    SIGNATURE_MISMATCH = "signature_mismatch"
    LIKE_KNOWN_FORGERY = "like_known_forgery"
    HIGH_VALUE = "high_value"
    COPIED_SIGNATURE = "copied_signature"
    DUPLICATE_PRESENTMENT = "duplicate_presentment"
    SIGNER_REMOVED = "signer_removed"
    MANDATE_NOT_MET = "mandate_not_met"
    MANDATE_REFERS = "mandate_refers"
    MANDATE_NEEDED = "mandate_needed"
    TEST_ITEM = "test_item"


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class SignerVerdict:
    """One signature on the image, and the signer whom it is most like."""

    name: str
    box: Box
    score: float
    decision: Decision


@dataclass(frozen=True)
class Verdict:
    decision: Decision
    score: float | None  # 0 to 1, higher is more genuine; None when there was nothing to score
    reasons: tuple[Reason, ...]
    box: Box | None  # in the image as given
    signers: tuple[SignerVerdict, ...]
    model: str


@dataclass(frozen=True)
class Candidate:
    """Someone who may have written a signature."""

    name: str
    score: float
    account: str | None = None  # None in a gallery of your own
