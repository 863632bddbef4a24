"""The identifiers by name."""

from functools import lru_cache

from paraph.errors import BadSetting
from paraph.identifying.contract import Identifier
from paraph.identifying.shortlisting import Shortlisting
from paraph.methods.contract import Method

DEFAULT = "verifier"


@lru_cache(maxsize=8)
def load_identifier(name: str, method: Method) -> Identifier:
    if name == DEFAULT:
        return Shortlisting(method)
    from paraph.features.extractors import EXTRACTORS
    from paraph.identifying.words import Words

    if name not in EXTRACTORS:
        raise BadSetting(f"there is no identifier {name!r}; choose from {DEFAULT}, {', '.join(EXTRACTORS)}")
    return Words(name)
