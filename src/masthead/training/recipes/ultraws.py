"""UltraWS: YOLOv7 with attention, a head for tiny objects, and UltraLU."""

from dataclasses import dataclass
from functools import partial

from torch import nn

from masthead.networks.attention import Cbam
from masthead.networks.blocks import Stages, conv
from masthead.networks.csp import csp_block, spp_block
from masthead.networks.elan import RepConv, elan_block, mp_downsampling, sppcspc_block, wide_elan_block
from masthead.networks.pan import PathAggregation
from masthead.networks.skeleton import Network
from masthead.training.recipes.yolo import Yolo

_layer = partial(conv, activation=nn.SiLU)
_csp = partial(csp_block, depth=2, layer=_layer)


@dataclass(frozen=True)
class Ultraws(Yolo):
    width: int = 8

    elan: bool = False  # else CSP blocks
    sppcspc: bool = False  # else plain pyramid pooling
    reparameterised: bool = False
    cbam: bool = False
    stride_4: bool = False
    ultralu: bool = False
    ultralu_slope: float = 1.5

    @property
    def strides(self) -> tuple[int, ...]:
        return (4, 8, 16, 32) if self.stride_4 else (8, 16, 32)

    def _network(self, class_count: int) -> Network:
        levels = len(self.strides)
        given = [self.width * factor for factor in (8, 16, 32, 32)]  # by the backbone, at strides 4 to 32
        widths = tuple(self.width * factor for factor in (2, 4, 8, 16))[-levels:]
        pyramid = sppcspc_block if self.sppcspc else spp_block
        inlets = [_layer(inputs, width, 1) for inputs, width in zip(given[-levels:-1], widths, strict=False)]
        inlets.append(nn.Sequential(pyramid(given[-1], widths[-1], _layer)))
        if self.cbam:
            inlets = [nn.Sequential(Cbam(w), inlet) for w, inlet in zip(given[-levels:], inlets, strict=True)]
        neck = PathAggregation(
            widths,
            _layer,
            merge=partial(wide_elan_block, layer=_layer) if self.elan else partial(_csp, shortcut=False),
            shrink=lambda width: mp_downsampling(width, 2 * width, _layer),
            growth=2,
            inlets=list(inlets),
            outlets=[(RepConv if self.reparameterised else _layer)(width, 2 * width) for width in widths],
        )
        slope = self.ultralu_slope if self.ultralu else 1
        head = self._head(tuple(2 * width for width in widths), class_count, slope)
        return Network(self._backbone(given, levels), neck, head)

    def _backbone(self, widths: list[int], levels: int) -> nn.Module:
        unit = self.width
        # CBAM takes the place of the first two convolutions, and the third then halves the picture.
        stem = (
            nn.Sequential(_layer(3, 2 * unit, 3, 2), Cbam(2 * unit))
            if self.cbam
            else nn.Sequential(_layer(3, unit), _layer(unit, 2 * unit, 3, 2), _layer(2 * unit, 2 * unit))
        )
        stages: list[nn.Module] = []
        for inputs, width in zip([4 * unit, *widths], widths, strict=False):
            down = mp_downsampling(inputs, inputs, _layer) if stages else _layer(2 * unit, inputs, 3, 2)
            block = (
                elan_block(inputs, width // 4, width, _layer)
                if self.elan
                else _csp(inputs, width, shortcut=True)
            )
            stages.append(nn.Sequential(down, block))
        return Stages(stem, stages, levels)
