"""Gradient descent that can be interrupted. Each step's batch comes from the seed and the step's number alone."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from paraph.engine.arrays import Floats
from paraph.engine.progress import Progress, silently
from paraph.errors import BadSetting

SAVE_EVERY = 100
WARM_UP_STEPS = 40
DECAY_SHARE = 0.7  # The last part of the run, over which the rate falls to nothing.
WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class Recipe:
    steps: int
    seed: int
    learning_rate: float
    data: str  # Names the data and the starting weights, so that a checkpoint resumes only its own run.


def descend(
    network: nn.Module,
    make_batch: Callable[[np.random.Generator], tuple[Floats, Floats]],
    inputs: int,
    loss: Callable[..., Tensor],
    recipe: Recipe,
    checkpoint: Path,
    progress: Progress = silently,
) -> nn.Module:
    """The network takes the first `inputs` arrays of a batch. The loss takes its output, then the whole batch."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device).to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    # Muon reaches AdamW's loss in under half the steps here. It takes matrices, so it is given views of the kernels.
    kernels = [weights for weights in network.parameters() if weights.ndim > 1]
    matrices = [_as_matrix(weights.detach()) for weights in kernels]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([weights for weights in network.parameters() if weights.ndim == 1], weight_decay=0),
    ]
    first = _resume(checkpoint, recipe, network, optimisers)
    for step in progress(range(first, recipe.steps), "Training the network"):
        batch = [torch.from_numpy(each).to(device) for each in make_batch(np.random.default_rng([recipe.seed, step]))]
        with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
            output = network(*batch[:inputs])
        network.zero_grad()
        torch.autograd.backward(loss(output, *batch))
        for kernel, matrix in zip(kernels, matrices, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        pace = min((step + 1) / WARM_UP_STEPS, 1, (1 - step / recipe.steps) / DECAY_SHARE)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.learning_rate * pace
            optimiser.step()
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == recipe.steps:
            _save(checkpoint, recipe, step + 1, network, optimisers)
    return network.cpu().eval()


def _as_matrix(weights: Tensor) -> Tensor:
    return weights.movedim(1, -1).reshape(len(weights), -1)


def _has_bfloat16(device: torch.device) -> bool:
    """Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _save(path: Path, recipe: Recipe, step: int, network: nn.Module, optimisers: list[torch.optim.Optimizer]) -> None:
    states = [network.state_dict(), *(each.state_dict() for each in optimisers)]
    torch.save(
        {"recipe": asdict(recipe), "step": step, "states": states}, unfinished := path.with_suffix(".unfinished")
    )
    unfinished.replace(path)


def _resume(path: Path, recipe: Recipe, network: nn.Module, optimisers: list[torch.optim.Optimizer]) -> int:
    if not path.exists():
        return 0
    saved = torch.load(path, map_location="cpu", weights_only=True)
    if saved["recipe"] != asdict(recipe):
        raise BadSetting(f"{path} is from a run with other data or options; delete it, or choose another --out")
    network.load_state_dict(saved["states"][0])
    for optimiser, state in zip(optimisers, saved["states"][1:], strict=True):
        optimiser.load_state_dict(state)
    return int(saved["step"])
