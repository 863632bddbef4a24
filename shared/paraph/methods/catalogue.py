"""The methods by name."""

from functools import cache
from pathlib import Path

from paraph.errors import BadSetting
from paraph.methods.contract import Method


@cache
def load_method(name: str, model_folder: Path) -> Method:
    # Imported here, so that a worker holds only the libraries of the method that it runs.
    if name == "fused":
        from paraph.methods.fused import Fused

        return Fused.load(model_folder)
    if name == "lr-bayes":
        from paraph.methods.lr_bayes import LRBayes

        return LRBayes.load(model_folder)
    raise BadSetting(f"there is no method {name!r}; choose fused or lr-bayes")
