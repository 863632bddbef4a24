"""Run an ONNX network on one thread, without PyTorch."""

import os
from functools import cached_property
from typing import Any

from paraph.engine.arrays import Floats


class Network:
    def __init__(self, exported: bytes) -> None:
        self._exported = exported

    @cached_property
    def _session(self) -> Any:
        """Made on first use, so that workers of the other stages never load the runtime."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read on import. Otherwise the runtime reports to its maker.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return onnxruntime.InferenceSession(self._exported, options, providers=["CPUExecutionProvider"])

    def run(self, **inputs: Floats) -> list[Floats]:
        """On one example: the batch's axis is added to the inputs and taken off the outputs."""
        return [output[0] for output in self._session.run(None, {name: each[None] for name, each in inputs.items()})]
