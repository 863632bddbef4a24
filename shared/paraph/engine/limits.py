"""How many references a signer may have, and how many signatures a cheque."""

from paraph.errors import UnusableReference

MAX_REFERENCES = 100  # For one signer, and as many known forgeries.
MAX_SIGNATURES = 4  # No more are looked for on a cheque, so no mandate may ask for more.
MAX_SPECIMENS = 12  # on one card
MAX_VETTED = 20  # Images in one vetted enrolment, since each is compared with all the others.


def check_reference_count(references: int, forgeries: int = 0) -> None:
    if references == 0:
        raise UnusableReference("a signer needs at least one genuine reference")
    if max(references, forgeries) > MAX_REFERENCES:
        raise UnusableReference(f"a signer may have at most {MAX_REFERENCES} references, and as many known forgeries")
