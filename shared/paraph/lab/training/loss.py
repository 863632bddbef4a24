"""Ranks each genuine signature's fellows above its forgeries and above other people's signatures."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from paraph.engine.matching.alignment import align
from paraph.engine.matching.dense import COST_FLOOR

GENUINE, FORGED = 4, 3  # Images of each writer in a batch, in this order.
SHARPNESS = 5.0  # Logits per unit of log distance. Sharper dwells on pairs that nothing could tell apart.
STYLE_SHARE = 0.15  # The style distance's part in the joint distance.


# A writer's pairs: each genuine image with each later image, genuine or forged.
_FIRST, _SECOND = (
    side[np.triu_indices(GENUINE + FORGED, 1)[0] < GENUINE] for side in np.triu_indices(GENUINE + FORGED, 1)
)
# For each image, the pairs that set it against the other genuine ones, as a verification does.
_AGAINST_GENUINE = np.array(
    [(image == _SECOND) | ((image == _FIRST) & (_SECOND < GENUINE)) for image in range(GENUINE + FORGED)]
)


def ranking_loss(output: tuple[Tensor, Tensor, Tensor], _pixels: Tensor, points: Tensor) -> Tensor:
    descriptors, weights, styles = output
    images = np.arange(len(points)).reshape(-1, GENUINE + FORGED)
    # Each writer's last pair is with a stranger.
    ours = np.column_stack([images[:, _FIRST], images[:, 0]]).ravel()
    theirs = np.column_stack([images[:, _SECOND], np.roll(images[:, 1], 1)]).ravel()
    shape = log_distances(descriptors, weights, points, ours, theirs).view(len(images), -1)
    style = ((styles[ours] - styles[theirs]).square().mean(dim=1) + 1e-4).log().view(len(images), -1)
    return _rank(shape) + _rank((1 - STYLE_SHARE) * shape + STYLE_SHARE * style) + 0.3 * _rank(0.25 * style)


def _rank(pairs: Tensor) -> Tensor:
    averaging = pairs.new_tensor(_AGAINST_GENUINE / _AGAINST_GENUINE.sum(axis=1, keepdims=True))
    distances = SHARPNESS * torch.cat([pairs[:, :-1] @ averaging.T, pairs[:, -1:]], dim=1)
    near, far = distances[:, :GENUINE], distances[:, GENUINE:]
    own_writer = functional.softplus(near[:, :, None] - far[:, None, :]).mean()
    # One threshold serves all writers, and a signer with one reference has no spread to be read against.
    any_writer = functional.softplus(near.reshape(-1, 1) - far.reshape(1, -1)).mean()
    return own_writer + 0.3 * any_writer


def log_distances(descriptors: Tensor, weights: Tensor, points: Tensor, ours: np.ndarray, theirs: np.ndarray) -> Tensor:
    """The verifier's own alignment picks the pairs of points; only their costs carry a gradient."""
    values, places = descriptors.detach().cpu().numpy(), points.cpu().numpy()
    found = align(values[ours], places[ours], values[theirs], places[theirs])
    source, target = np.r_[ours, theirs], np.r_[theirs, ours]
    partners = torch.as_tensor(target[:, None] * places.shape[1] + np.r_[found.forward, found.backward])
    matched = descriptors.flatten(0, 1).index_select(0, partners.ravel().to(points.device))
    own = descriptors.index_select(0, torch.as_tensor(source, device=points.device))
    drift = points.new_tensor(np.r_[found.forward_drift, found.backward_drift])
    costs = 1 - (own * matched.view_as(own)).sum(dim=2) + drift + COST_FLOOR
    return (costs.log() * weights[source]).sum(dim=1).view(2, -1).mean(dim=0)
