"""Paraph checks the handwritten signatures on bank cheques."""

from importlib import import_module
from typing import TYPE_CHECKING

from paraph.errors import JobFailed, ParaphError, WaitTimeout
from paraph.verdict import Box, Decision, Reason, Verdict

if TYPE_CHECKING:
    from paraph.in_process import Signer, enrol, verify
    from paraph.jobs.client import Client

__all__ = [
    "Box",
    "Client",
    "Decision",
    "JobFailed",
    "ParaphError",
    "Reason",
    "Signer",
    "Verdict",
    "WaitTimeout",
    "enrol",
    "verify",
]

# Imported on first use: the client needs no OpenCV, and `verify` no Redis.
_HOMES = {"Signer": "in_process", "enrol": "in_process", "verify": "in_process", "Client": "jobs.client"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'paraph' has no attribute {name!r}")
    return getattr(import_module(f"paraph.{_HOMES[name]}"), name)
