"""Paraph checks the handwritten signatures on bank cheques."""

from importlib import import_module
from typing import TYPE_CHECKING

from paraph.errors import JobFailed, ParaphError, WaitTimeout
from paraph.verdict import Box, Candidate, Decision, Reason, Verdict

if TYPE_CHECKING:
    from paraph.api import enrol, identify, verify
    from paraph.client import Client
    from paraph.engine.signers import Gallery, Signer

__all__ = [
    "Box",
    "Candidate",
    "Client",
    "Decision",
    "Gallery",
    "JobFailed",
    "ParaphError",
    "Reason",
    "Signer",
    "Verdict",
    "WaitTimeout",
    "enrol",
    "identify",
    "verify",
]

# Imported on first use: the client needs no OpenCV, and `verify` no Redis.
_HOMES = dict.fromkeys(("enrol", "identify", "verify"), "api")
_HOMES |= {"Gallery": "engine.signers", "Signer": "engine.signers", "Client": "client"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'paraph' has no attribute {name!r}")
    return getattr(import_module(f"paraph.{_HOMES[name]}"), name)
