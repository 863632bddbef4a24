"""The network to ONNX and back. One file serves both for verifying and as the start of further training."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from paraph.engine.features.canvas import HEIGHT, POINTS, WIDTH
from paraph.lab.training.network import StrokeNetwork


def export(
    network: nn.Module, example: dict[str, Tensor], outputs: list[str], free_axes: dict[int, str] | None = None
) -> bytes:
    # The tracing exporter, unfolded, keeps each weight under its own name. The runtime folds them as it loads.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            file := io.BytesIO(),  # type: ignore[arg-type]
            input_names=list(example),
            output_names=outputs,
            dynamic_axes=dict.fromkeys([*example, *outputs], free_axes) if free_axes else None,
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()


def to_onnx(network: nn.Module) -> bytes:
    example = {"pixels": torch.zeros(1, HEIGHT, WIDTH), "points": torch.zeros(1, POINTS, 2)}
    return export(network, example, ["descriptors", "weights", "style"])


def from_onnx(exported: bytes) -> StrokeNetwork:
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in onnx.load_from_string(exported).graph.initializer}
    network = StrokeNetwork()
    state = network.state_dict()
    network.load_state_dict(state | {name: torch.tensor(stored[name]) for name in state if state[name].ndim})
    return network
