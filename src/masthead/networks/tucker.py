"""Tucker decomposition: a convolution becomes a 1x1 one, a small core and another 1x1."""

from bisect import bisect_left
from typing import NamedTuple

import torch
from torch import Tensor, nn

type Ranks = dict[str, tuple[int, int]]  # by a convolution's name, the channels into and out of its core
_STEP = 4  # of ranks
_PRICES = [1.02**power for power in range(-250, 500)]
_MIXES = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)  # the share of the price that is put on parameters


class _Choice(NamedTuple):
    ranks: tuple[int, int] | None  # None leaves the convolution whole
    error: float  # at most this share of the kernel's energy is lost
    parameters: int
    operations: int


def decompose(network: nn.Module, ranks: Ranks) -> None:
    for name, (inner, outer) in ranks.items():
        whole = network.get_submodule(name)
        assert isinstance(whole, nn.Conv2d)
        network.set_submodule(name, _factored(whole, inner, outer))


def choose_ranks(
    convolutions: dict[str, tuple[nn.Conv2d, int]], parameters: float, operations: float
) -> Ranks:
    """Ranks that save at least so many parameters and multiply-adds, with the least energy lost.

    Each convolution comes with the number of its output cells. Every one pays the same prices for the
    parameters and operations that it keeps, and these rise until enough is saved. ValueError if none do.
    """
    choices = {name: _choices(*pair) for name, pair in convolutions.items()}

    def bought(mix: float, price: float) -> dict[str, _Choice]:
        def bill(option: _Choice) -> float:
            kept = mix * option.parameters / parameters + (1 - mix) * option.operations / operations
            return option.error + price * kept

        return {name: min(options, key=bill) for name, options in choices.items()}

    def saves_enough(chosen: dict[str, _Choice]) -> bool:
        pairs = [(choices[name][0], option) for name, option in chosen.items()]
        return (
            sum(whole.parameters - option.parameters for whole, option in pairs) >= parameters
            and sum(whole.operations - option.operations for whole, option in pairs) >= operations
        )

    def cheapest(mix: float) -> dict[str, _Choice]:
        first = bisect_left(_PRICES, True, key=lambda price: saves_enough(bought(mix, price)))
        return bought(mix, _PRICES[min(first, len(_PRICES) - 1)])

    plans = [plan for plan in map(cheapest, _MIXES) if saves_enough(plan)]
    best = min(plans, key=lambda plan: sum(option.error for option in plan.values()))
    return {name: option.ranks for name, option in best.items() if option.ranks}


def _choices(layer: nn.Conv2d, cells: int) -> list[_Choice]:
    """The whole convolution first."""
    kernel = layer.weight.detach()
    outputs, inputs, side, _ = kernel.shape
    lost_in, lost_out = (_energy_past_each_rank(kernel, axis) for axis in (1, 0))
    step = max(_STEP, max(inputs, outputs) // 32)
    options = [_Choice(None, 0, kernel.numel(), kernel.numel() * cells)]
    for inner in range(_STEP, min(inputs, len(lost_in)) + 1, step):
        for outer in [inner] if side == 1 else range(_STEP, min(outputs, len(lost_out)) + 1, step):
            first = inputs * inner
            rest = outer * outputs + (side > 1) * inner * outer * side**2
            operations = (first * layer.stride[0] ** 2 + rest) * cells
            error = lost_in[inner - 1] + (side > 1) * lost_out[outer - 1]
            if operations < options[0].operations:
                options.append(_Choice((inner, outer), error, first + rest, operations))
    return options


def _energy_past_each_rank(kernel: Tensor, axis: int) -> list[float]:
    energy = torch.linalg.svdvals(kernel.movedim(axis, 0).flatten(1)).square()
    return (1 - energy.cumsum(0) / energy.sum()).tolist()


def _leading_axes(kernel: Tensor, axis: int, rank: int) -> Tensor:
    """(channels, rank): the mixtures of the channels on `axis` that hold the most energy."""
    unfolded = kernel.movedim(axis, 0).flatten(1)
    return torch.linalg.eigh(unfolded @ unfolded.T).eigenvectors[:, -rank:]


@torch.no_grad()
def _factored(whole: nn.Conv2d, inner: int, outer: int) -> nn.Sequential:
    """By higher-order SVD, refined by orthogonal iteration. The core of a 1x1 convolution joins the last."""
    kernel = whole.weight
    into = _leading_axes(kernel, 1, inner)
    for _ in range(4):
        out_of = _leading_axes(torch.einsum("oiyx,ir->oryx", kernel, into), 0, outer)
        into = _leading_axes(torch.einsum("oiyx,os->siyx", kernel, out_of), 1, inner)
    first = _layer(into.T[..., None, None])
    if kernel.shape[2] == 1:
        return nn.Sequential(first, _layer(torch.einsum("oiyx,ir->oryx", kernel, into), whole))
    core = torch.einsum("oiyx,os,ir->sryx", kernel, out_of, into)
    return nn.Sequential(first, _layer(core, whole), _layer(out_of[..., None, None]))


def _layer(kernel: Tensor, like: nn.Conv2d | None = None) -> nn.Conv2d:
    layer = nn.Conv2d(kernel.shape[1], len(kernel), kernel.shape[2], bias=False)
    if like:
        layer.stride, layer.padding = like.stride, like.padding
    layer.weight.copy_(kernel)
    return layer
