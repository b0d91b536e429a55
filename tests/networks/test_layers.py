import copy

import pytest
import torch
from torch import nn
from torchvision.ops import deform_conv2d

from masthead.networks.attention import SpatialShift, shift_quarters
from masthead.networks.cost import convolutions_of, cost_of
from masthead.networks.deformable import REACH, DeformableConv, DeformablePool
from masthead.networks.elan import RepConv
from masthead.networks.tucker import choose_ranks, decompose
from masthead.training.recipes import RECIPES


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("groups", [1, 4])
def test_deformable_convolution_agrees_with_torchvision(groups):
    layer, features = DeformableConv(nn.Conv2d(4, 8, 3, groups=groups)), torch.randn(2, 4, 7, 10)
    nn.init.normal_(layer.window.offsets.weight, std=0.3 / REACH)
    y_first = REACH * layer.window.offsets(features).unflatten(1, (9, 2)).flip(2).flatten(1, 2)
    expected = deform_conv2d(features, y_first, layer.weigh.weight.reshape(8, -1, 3, 3), padding=1)
    torch.testing.assert_close(layer(features), expected, atol=1e-4, rtol=1e-4)


def test_deformable_pooling_is_max_pooling_until_its_points_move():
    layer, features = DeformablePool(3), torch.rand(2, 3, 8, 12)
    torch.testing.assert_close(layer(features), nn.MaxPool2d(2)(features))
    layer.window.offsets.bias.data[::2] = 1 / REACH
    torch.testing.assert_close(layer(features)[..., :-1], nn.MaxPool2d(2)(features[..., 1:]))


def test_the_shift_moves_quarters_right_left_down_and_up():
    features = torch.zeros(1, 4, 3, 3)
    features[..., 1, 1] = 1
    assert shift_quarters(features, SpatialShift.MOVES)[0].nonzero()[:, 1:].tolist() == [
        [1, 2],
        [1, 0],
        [2, 1],
        [0, 1],
    ]


def test_folding_a_repconv_keeps_its_output():
    layer, features = RepConv(4, 6), torch.randn(8, 4, 5, 5)
    for _ in range(20):
        layer(3 * features + 1)
    expected = layer.eval()(features)
    layer.fold()
    assert sum(isinstance(module, nn.Conv2d) for module in layer.modules()) == 1
    torch.testing.assert_close(layer(features), expected, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (1, 1)])
def test_tucker_is_exact_on_a_kernel_of_its_ranks(side, stride):
    whole = nn.Sequential(nn.Conv2d(16, 24, side, stride, side // 2, bias=False))
    factors = torch.randn(24, 5), torch.randn(5, 5, side, side), torch.randn(5, 16)
    whole[0].weight.data = torch.einsum("os,sryx,ri->oiyx", *factors) / 30
    factored, features = copy.deepcopy(whole), torch.randn(1, 16, 8, 8)
    decompose(factored, {"0": (5, 5)})
    torch.testing.assert_close(factored(features), whole(features), atol=1e-3, rtol=1e-3)


def test_chosen_ranks_save_what_was_asked_and_little_more():
    network = RECIPES["ultraws"].network(1)
    before = cost_of(network, "backbone")
    layers = {
        name: pair
        for name, pair in convolutions_of(network).items()
        if "stages" in name and pair[0].in_channels >= 16
    }
    decompose(network, choose_ranks(layers, before.parameters / 2, before.operations / 2))
    shares = [now / then for now, then in zip(cost_of(network, "backbone"), before, strict=True)]
    assert 0.45 < max(shares) <= 0.5
