"""The methods by name."""

from functools import cache
from pathlib import Path

from paraph.engine.methods.contract import Method
from paraph.errors import BadSetting


@cache
def load_method(name: str, model_folder: Path) -> Method:
    # Imported here, so that a worker holds only the libraries of the method that it runs.
    if name == "fused":
        from paraph.engine.methods.fused import Fused

        return Fused.load(model_folder)
    if name == "lr-bayes":
        from paraph.engine.methods.lr_bayes import LRBayes

        return LRBayes.load(model_folder)
    raise BadSetting(f"there is no method {name!r}; choose fused or lr-bayes")
