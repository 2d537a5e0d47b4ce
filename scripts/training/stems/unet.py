"""The conditioned U-Net. Tensors are shaped (batch, channels, frames, bins)."""

import torch
from torch import nn
from torch.nn import functional

from follower.separation.harmonic_model import KEYS, PLANES
from follower.separation.spectrogram import BINS

WIDTHS = (16, 32, 48, 64, 96)
STRIDES = ((1, 2), (2, 2), (2, 2), (2, 2))
CONDITION = 32
TRUST = 0.6  # in the sinusoids, before training


class FrequencyBlock(nn.Module):
    """Two dense layers across the whole frequency axis (Choi and others, ISMIR 2020)."""

    def __init__(self, bins):
        super().__init__()
        self.narrow, self.widen = nn.Linear(bins, 48, bias=False), nn.Linear(48, bins, bias=False)
        nn.init.zeros_(self.widen.weight)

    def forward(self, x):
        rows = x.permute(0, 2, 3, 1)
        flat = rows.flatten(0, 1)  # batched products need no transposed copies
        narrow, widen = (
            each.weight.to(x.dtype).expand(flat.shape[0], -1, -1) for each in (self.narrow, self.widen)
        )
        return x + widen.bmm(narrow.bmm(flat).relu()).view_as(rows).permute(0, 3, 1, 2)


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.convolution = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x):
        return x + self.convolution(x).relu()


class Up(nn.Module):
    """A level of the decoder. The piano rolls scale and shift its channels in each frame (FiLM)."""

    def __init__(self, below, width, stride, kernel):
        super().__init__()
        self.up = nn.ConvTranspose2d(below, width, stride, stride)
        self.mix = nn.Conv2d(width, width, kernel, padding=kernel // 2)
        self.film = nn.Conv1d(CONDITION, 2 * width, 1)
        nn.init.zeros_(self.film.weight)

    def forward(self, x, skip, condition):
        scale, shift = (
            self.film(condition).transpose(1, 2).contiguous()[:, :, None].permute(0, 3, 1, 2).chunk(2, 1)
        )
        return (self.mix((self.up(x) + skip).relu_()) * (1 + scale) + shift).relu_()


class UNet(nn.Module):
    """`mask` is "sinusoids", "complex" or "real". The product uses the first, without frequency blocks."""

    def __init__(self, mask="sinusoids", frequency_blocks=False):
        super().__init__()
        self.mask = mask
        self.enter = nn.Conv2d(PLANES, WIDTHS[0], 1)
        self.rolls = nn.Conv1d(2 * KEYS, CONDITION, 5, padding=2)
        self.downs, self.ups = nn.ModuleList(), nn.ModuleList()
        for level, (above, width, stride) in enumerate(zip(WIDTHS, WIDTHS[1:], STRIDES, strict=False)):
            layers = [nn.Conv2d(above, width, (2 + stride[0], 4), stride, 1), nn.ReLU()]
            if level:
                layers.append(Residual(width))
            if level and frequency_blocks:
                layers.append(FrequencyBlock(BINS >> level + 1))
            self.downs.append(nn.Sequential(*layers))
            self.ups.append(Up(width, above, stride, 3 if level else 1))
        self.leave = nn.Conv2d(WIDTHS[0], 3, 1)
        nn.init.zeros_(self.leave.weight)
        nn.init.zeros_(self.leave.bias)

    def forward(self, planes, rolls, logit):
        """The weights of the mixture and of each side's sinusoids, whose sum is the wanted sound."""
        skips, conditions = [self.enter(planes)], [self.rolls(rolls).relu()]
        x = skips[0].relu()
        for down, stride in zip(self.downs, STRIDES, strict=True):
            skips.append(x := down(x))
            conditions.append(functional.avg_pool1d(conditions[-1], stride[0]))
        for level in reversed(range(len(self.ups))):
            x = self.ups[level](x, skips[level], conditions[level])
        change, first, second = self.leave(x).float().contiguous().unbind(1)
        mask = torch.sigmoid(logit + 4 * change)
        if self.mask == "sinusoids":
            return mask, (TRUST + first) * (1 - mask), -(TRUST + second) * mask
        return mask, first, second

    def estimate(self, planes, rolls, logit, mixture, sinusoids):
        """Spectra have their real and imaginary parts along the axis before the frames."""
        mask, first, second = (each[:, None] for each in self(planes, rolls, logit))
        if self.mask == "real":
            return mask * mixture
        if self.mask == "complex":
            return (mask + first) * mixture + second * torch.stack([-mixture[:, 1], mixture[:, 0]], 1)
        return mask * mixture + first * sinusoids[:, 0] + second * sinusoids[:, 1]
