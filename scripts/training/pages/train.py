"""Train the symbol network on the pages of make_pages.py, and write it for the reader. See docs/pages.md."""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from ageing import UNKNOWN, Crops
from torch import nn
from torch.nn import functional

from follower.score import omr
from follower.score.omr.vocabulary import FEATURE_STRIDE, FLAGS, MAPS, NAMES, OUTPUTS

BATCH = 6
FEATURES = 48
MAP_WEIGHTS = {"head": 1.5, "accidental": 1.5, "staff": 0.25, "dashes": 0.4, "clef": 0.8, "sign": 1.2}
NAME_WEIGHTS = torch.tensor([{"digit": 4.0, "sign": 2.0}.get(group, 1.0) for group, _ in NAMES])
FLAG_WEIGHTS = {"tie start": 2.5, "tie stop": 2.5, "tremolo": 2, "dotted": 1.2, "alternates": 2}


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, dilation * ((size - 1) // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Detector(nn.Module):
    """A small U-Net. Takes ink; gives the heat maps as logits, four cells to a feature, and the features."""

    def __init__(self) -> None:
        super().__init__()
        self.to_4 = nn.Sequential(layer(1, 16, 4, 2), layer(16, 48, 4, 2))
        self.at_4 = layer(48, 48)
        self.to_8 = layer(48, 80, 2, 2)
        self.at_8 = nn.ModuleList([layer(80, 80), layer(80, 80)])
        self.to_16 = layer(80, 96, 2, 2)
        self.at_16 = nn.ModuleList([layer(96, 96), layer(96, 96, dilation=2)])
        self.from_16 = layer(96, 80, 1)
        self.merge_8 = layer(80, 48)
        self.merge_4 = layer(48, FEATURES)
        self.maps = nn.Sequential(layer(FEATURES, 64, 1), nn.Conv2d(64, 4 * len(MAPS), 1))
        nn.init.constant_(self.maps[1].bias, -5)

    def forward(self, ink: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        fine = self.to_4(ink)
        fine = fine + self.at_4(fine)
        middle = self.to_8(fine)
        for block in self.at_8:
            middle = middle + block(middle)
        coarse = self.to_16(middle)
        for block in self.at_16:
            coarse = coarse + block(coarse)
        middle = self.merge_8(middle + functional.interpolate(self.from_16(coarse), scale_factor=2.0))
        fine = fine + functional.interpolate(middle, scale_factor=2.0)
        features = fine + self.merge_4(fine)
        return self.maps(features), features


class Classifier(nn.Module):
    """Names the symbols at given places, from the features around each. Gives logits, as in OUTPUTS."""

    AROUND = (
        *((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (0, -3), (0, 3), (-3, 0), (3, 0), (6, 0)),
        *((x, y) for x in (-3, 3) for y in (-2, 2)),  # where ties end
        *((side, -side * y) for side in (-1, 1) for y in (3, 5, 7, 9, 11, 14)),  # along a stem, to its beams
    )

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("around", torch.tensor(self.AROUND))
        self.layers = nn.Sequential(
            *(nn.Linear(FEATURES * len(self.AROUND) + 2, 256), nn.LayerNorm(256), nn.ReLU()),
            *(nn.Linear(256, 192), nn.ReLU(), nn.Linear(192, sum(OUTPUTS))),
        )

    def forward(self, features: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        """`features` is (images, rows, columns, channels). A place is an image's number, x and y."""
        _, rows, columns, _ = features.shape
        exact = (places[:, 1:] + 0.5) / FEATURE_STRIDE
        cells = exact.floor().long()[:, None] + self.around
        x, y = cells[..., 0].clamp(0, columns - 1), cells[..., 1].clamp(0, rows - 1)
        index = (places[:, :1].long() * rows + y) * columns + x
        picked = features.reshape(-1, FEATURES).index_select(0, index.flatten())
        picked = picked.reshape(-1, FEATURES * len(self.AROUND))
        return self.layers(torch.cat([picked, 8 * (exact - exact.floor() - 0.5)], dim=1))


def losses(detector: Detector, classifier: Classifier, crops: Crops) -> torch.Tensor:
    batch = [crops.draw() for _ in range(BATCH)]
    ink = torch.from_numpy(np.stack([crop.ink for crop in batch]))[:, None]
    maps = functional.pixel_unshuffle(torch.from_numpy(np.stack([crop.maps for crop in batch])), 2)
    maps = maps.contiguous(memory_format=torch.channels_last)
    rows = [np.c_[np.full(len(crop.symbols), n), crop.symbols] for n, crop in enumerate(batch)]
    symbols = torch.from_numpy(np.concatenate(rows)).float()
    places = symbols[:, :3] + torch.randn(len(symbols), 3) * torch.tensor([0, 0.7, 0.4])
    with torch.autocast("cpu", torch.bfloat16):
        logits, features = detector(ink.contiguous(memory_format=torch.channels_last))
    # The number of symbols differs at each step, and bfloat16 would build new kernels for each.
    names, flags, steps = classifier(features.permute(0, 2, 3, 1).float(), places).split(OUTPUTS, dim=1)
    weights = torch.tensor([MAP_WEIGHTS.get(name, 1) for name in MAPS]).repeat_interleave(4)[:, None, None]
    heat = functional.binary_cross_entropy_with_logits(logits.float(), maps, (1 + 2 * maps) * weights)
    known = (symbols[:, 5:] != UNKNOWN).float() * torch.tensor(
        [FLAG_WEIGHTS.get(flag, 0.7) for flag in FLAGS]
    )
    named = [
        functional.cross_entropy(names, symbols[:, 3].long(), NAME_WEIGHTS, reduction="sum"),
        functional.cross_entropy(steps, symbols[:, 4].long(), ignore_index=UNKNOWN, reduction="sum") * 0.5,
        functional.binary_cross_entropy_with_logits(flags, symbols[:, 5:], known, reduction="sum"),
    ]
    return torch.stack([heat * 250, *(each / (13 * BATCH) for each in named)])


def export(detector: Detector, classifier: Classifier, folder: Path) -> None:
    class ForReading(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.detector = detector

        def forward(self, ink: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            logits, features = self.detector(ink)
            return functional.pixel_shuffle(logits.sigmoid(), 2), features.permute(0, 2, 3, 1)

    def write(module: nn.Module, name: str, inputs: dict[str, torch.Tensor], axes: dict) -> None:
        arguments = tuple(inputs.values())
        torch.onnx.export(
            module.eval(), arguments, folder / name, input_names=list(inputs), dynamic_axes=axes, dynamo=False
        )

    write(ForReading(), "detector.onnx", {"ink": torch.zeros(1, 1, 64, 64)}, {"ink": [2, 3]})
    inputs = {"features": torch.zeros(1, 16, 16, FEATURES), "places": torch.zeros(5, 3)}
    write(classifier, "classifier.onnx", inputs, {"features": [1, 2], "places": [0]})


def _minutes() -> np.ndarray:
    return np.array([time.process_time(), time.monotonic()]) / 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("checkpoint", type=Path, help="is written, and trained further if it exists")
    parser.add_argument("--minutes", type=float, default=20, help="of CPU time")
    parser.add_argument("--wall-minutes", type=float, default=np.inf, help="ends sooner on a busy machine")
    parser.add_argument("--rate", type=float, default=6e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path(omr.__file__).parent)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    cv2.setNumThreads(1)
    crops = Crops(args.pages, args.seed)
    both = nn.ModuleList([Detector().to(memory_format=torch.channels_last), Classifier()])
    if args.checkpoint.exists():
        both.load_state_dict(torch.load(args.checkpoint))
    optimizer = torch.optim.AdamW(both.parameters(), betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    began, step, recent = _minutes(), 0, torch.zeros(4)
    while (done := max((_minutes() - began) / (args.minutes, args.wall_minutes))) < 1:
        step += 1
        optimizer.param_groups[0]["lr"] = args.rate * min(step / 100, 1, 1.5 * float(1 - done))
        loss = losses(*both, crops)
        optimizer.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(both.parameters(), 5)
        optimizer.step()
        recent += loss.detach() / 250
        if step % 250 == 0:
            print(f"{step} {done:.0%}: maps, names, steps, flags", recent.numpy().round(3), flush=True)
            torch.save(both.state_dict(), args.checkpoint)
            recent.zero_()
    torch.save(both.state_dict(), args.checkpoint)
    export(*both, args.out)


if __name__ == "__main__":
    main()
