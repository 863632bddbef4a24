"""Where each fact about an account lies in the store. Names appear in keys only as hashes.

Each fact is an object of its own, so two changes at once cannot lose one, even where the store ignores conditional
writes.
"""

from typing import NamedTuple

from paraph.storage.records import hashed

NAMES = "_paraph/names/"  # The bank's list of accounts.
HELD = "_paraph/held/"
GALLERIES = "_paraph/galleries/"
UNSAVED = "paraph:history"  # In Redis: the ids of the accounts whose latest history is not in the store yet.


class ReferenceKey(NamedTuple):
    person: str
    forged: bool
    reference_id: str  # the digest of its ink

    @property
    def key(self) -> str:
        return f"{person_prefix(self.person)}{'forged' if self.forged else 'genuine'}/{self.reference_id}"


def account_id(account: str) -> str:
    return hashed(account)


def account_prefix(account: str) -> str:
    """Under it: changes/, templates/, history, uploads/ and enrolled/."""
    return f"_paraph/accounts/{account_id(account)}/"


def person_prefix(person: str) -> str:
    """Under it: genuine/, forged/, and accounts/ with the id of each account that they sign for."""
    return f"_paraph/people/{person}/"
