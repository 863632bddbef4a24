"""The identifiers by name."""

from functools import lru_cache

from paraph.engine.identifying.contract import Identifier
from paraph.engine.identifying.shortlisting import Shortlisting
from paraph.engine.methods.contract import Method
from paraph.errors import BadSetting

DEFAULT = "verifier"


@lru_cache(maxsize=8)
def load_identifier(name: str, method: Method) -> Identifier:
    if name == DEFAULT:
        return Shortlisting(method)
    from paraph.engine.features.extractors import EXTRACTORS
    from paraph.engine.identifying.words import Words

    if name not in EXTRACTORS:
        raise BadSetting(f"there is no identifier {name!r}; choose from {DEFAULT}, {', '.join(EXTRACTORS)}")
    return Words(name)
