"""Losses between pairs of upright boxes, each (..., 4). Each gives the IoU too."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

_TINY = 1e-7


class Pair(NamedTuple):
    iou: Tensor
    union: Tensor
    size: Tensor  # (..., 2), as are the rest
    true_size: Tensor
    enclosing: Tensor  # the sides of the least box around both
    offset: Tensor  # between their centres


def compare(boxes: Tensor, truth: Tensor) -> Pair:
    (low, high), (true_low, true_high) = boxes.split(2, dim=-1), truth.split(2, dim=-1)
    size, true_size = high - low + _TINY, true_high - true_low + _TINY
    shared = (high.minimum(true_high) - low.maximum(true_low)).clamp(min=0).prod(-1)
    union = size.prod(-1) + true_size.prod(-1) - shared
    enclosing = high.maximum(true_high) - low.minimum(true_low) + _TINY
    return Pair(shared / union, union, size, true_size, enclosing, (low + high - true_low - true_high) / 2)


def giou_loss(pair: Pair) -> Tensor:
    return 2 - pair.iou - pair.union / pair.enclosing.prod(-1)


def ciou_loss(pair: Pair) -> Tensor:
    distance = pair.offset.square().sum(-1) / pair.enclosing.square().sum(-1)
    turn = torch.atan2(*pair.size.unbind(-1)) - torch.atan2(*pair.true_size.unbind(-1))
    shape = (2 * turn / math.pi).square()
    return 1 - pair.iou + distance + shape * (shape / (1 - pair.iou + shape + _TINY)).detach()


def siou_loss(pair: Pair) -> Tensor:
    # 1 - 2 sin²(a - pi/4) is sin 2a, which needs no arcsine and has no pole where the centres meet.
    angle = 2 * pair.offset.prod(-1).abs() / (pair.offset.square().sum(-1) + _TINY)
    distance = 1 - torch.exp((angle[..., None] - 2) * (pair.offset / pair.enclosing).square())
    shape = (1 - torch.exp(-(pair.size - pair.true_size).abs() / pair.size.maximum(pair.true_size))) ** 4
    return 1 - pair.iou + (distance + shape).sum(-1) / 2


def in_frame_of(truth: Tensor, rotated: Tensor) -> tuple[Tensor, Tensor]:
    """(N, 5) rotated boxes turned parallel to their truths, and the truths, as upright boxes."""
    (x, y), cos, sin = (rotated[:, :2] - truth[:, :2]).T, truth[:, 4].cos(), truth[:, 4].sin()
    centre = torch.stack([x * cos + y * sin, y * cos - x * sin], dim=1)
    half, true_half = rotated[:, 2:4] / 2, truth[:, 2:4] / 2
    return torch.cat([centre - half, centre + half], dim=1), torch.cat([-true_half, true_half], dim=1)
