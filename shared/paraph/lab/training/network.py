"""The network that describes the ink around each stroke point, and the style of the whole hand."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.engine.features.canvas import HEIGHT, WIDTH

DESCRIPTOR_SIZE = 64
STYLE_SIZE = 32


def convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


def perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden, bias=False), nn.BatchNorm1d(hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs)
    )


def sample(maps: Tensor, points: Tensor, stride: int) -> Tensor:
    """Read feature maps at canvas points, as (images x points, channels)."""
    # A strided convolution centres its first cell on the first 2x2 block, not in the middle of its stride.
    columns, rows = WIDTH // stride, HEIGHT // stride
    places = torch.minimum(((points - 0.5) / stride).clamp(min=0), points.new_tensor([columns - 1.001, rows - 1.001]))
    corners = places.floor()[:, :, None] + points.new_tensor([[0, 0], [1, 0], [0, 1], [1, 1]])
    shares = (1 - (corners - places[:, :, None]).abs()).prod(dim=3)
    # Bilinear, by gathering whole cells: ONNX Runtime's GridSample takes five times as long.
    images = torch.arange(len(points), device=points.device)[:, None, None]
    cells = ((images * rows + corners[..., 1].long()) * columns + corners[..., 0].long()).flatten(0, 1)
    gathered = functional.embedding(cells, maps.float().permute(0, 2, 3, 1).flatten(0, 2))
    return (gathered * shares.flatten(0, 1)[..., None]).sum(dim=1)


class StrokeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.PixelUnshuffle(2), convolution(4, 16), convolution(16, 48, 2), convolution(48, 48))
        self.coarse = convolution(48, 96, 2)
        self.context = nn.Sequential(convolution(96, 96), convolution(96, 96))
        self.describe = perceptron(48 + 96, 192, DESCRIPTOR_SIZE + 1)
        self.habits = perceptron(48 + 96, 96, STYLE_SIZE)

    def forward(self, pixels: Tensor, points: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Unit descriptors (images, points, size), weights that sum to 1 (images, points), and styles."""
        fine = self.fine(pixels[:, None].contiguous(memory_format=torch.channels_last))
        coarse = self.coarse(fine)
        coarse = coarse + self.context(coarse)
        columns = torch.cat([sample(fine, points, 4), sample(coarse, points, 8)], dim=1)
        described = self.describe(columns).float().unflatten(0, points.shape[:2])
        styles = self.habits(columns).float().unflatten(0, points.shape[:2]).mean(dim=1)
        return functional.normalize(described[..., 1:], dim=2), described[..., 0].tanh().softmax(dim=1), styles
