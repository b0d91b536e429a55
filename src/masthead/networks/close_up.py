"""The second network of a rotated model, which looks at one object at a time."""

from torch import Tensor, nn

from masthead.networks.blocks import Residual, conv

_PARTS = 2  # along the keel, pooled apart: where a deckhouse stands says much


class CloseUp(nn.Module):
    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 16, kernel=4, stride=2),
            conv(16, 32, stride=2),
            Residual(32),
            conv(32, 64, stride=2),
            Residual(64),
            conv(64, 96, stride=2),
            Residual(96),
            nn.AdaptiveAvgPool2d((1, _PARTS)),
            nn.Flatten(),
        )
        self.classes, self.bow = nn.Linear(96 * _PARTS, class_count), nn.Linear(96 * _PARTS, 1)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """From (N, H, W, 3) uint8, (N, classes) logits and (N,) logits that the bow is on the right."""
        pixels = crops.permute(0, 3, 1, 2).float()
        pixels = pixels - pixels.mean(dim=(2, 3), keepdim=True)
        features = self.body(pixels / (pixels.square().mean(dim=(1, 2, 3), keepdim=True).sqrt() + 5))
        return self.classes(features).float(), self.bow(features).float()[:, 0]
