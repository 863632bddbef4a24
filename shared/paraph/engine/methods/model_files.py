"""A model is a folder: one JSON file of fitted figures for each method, and the network."""

import hashlib
import shutil
from pathlib import Path
from typing import TypeVar

import msgspec

from paraph.engine.classification.thresholds import Thresholds
from paraph.engine.features.template import TEMPLATE_FORMAT
from paraph.engine.imaging.cleaning import cleaner_digest
from paraph.errors import BadSetting

MODEL_FORMAT = 1
NETWORK = "network.onnx"
FILES = ("fused.json", "lr-bayes.json", NETWORK)


class Figures(msgspec.Struct, frozen=True, kw_only=True):
    version: int = MODEL_FORMAT
    origin: str
    thresholds: list[Thresholds]


MethodFigures = TypeVar("MethodFigures", bound=Figures)


def read_file(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise BadSetting(f"PARAPH_MODEL: {folder / name}: {error.strerror}") from None


def read_figures(folder: Path, method: str, kind: type[MethodFigures]) -> MethodFigures:
    try:
        figures = msgspec.json.decode(read_file(folder, f"{method}.json"), type=kind)
    except msgspec.DecodeError as error:
        raise BadSetting(f"PARAPH_MODEL: {folder / method}.json is damaged: {error}") from None
    if figures.version > MODEL_FORMAT:
        raise BadSetting(f"PARAPH_MODEL: {folder} was made by a newer Paraph; upgrade this one")
    return figures


def write_model(folder: Path, method: str, figures: Figures, base: Path, network: bytes | None = None) -> None:
    """Write a whole model: what is given, and the rest as it is in `base`."""
    folder.mkdir(parents=True, exist_ok=True)
    if folder.resolve() != base.resolve():
        for name in FILES:
            shutil.copyfile(base / name, folder / name)
    if network:
        (folder / NETWORK).write_bytes(network)
    (folder / f"{method}.json").write_bytes(msgspec.json.format(msgspec.json.encode(figures), indent=1) + b"\n")


def fingerprint(*contents: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode([TEMPLATE_FORMAT, cleaner_digest(), *contents])).hexdigest()


def named(method: str, *contents: object) -> str:
    """A name that changes with any of the contents."""
    return f"{method}-{fingerprint(*contents)[:10]}"
