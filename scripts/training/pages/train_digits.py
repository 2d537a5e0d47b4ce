"""Train the small network that looks again at each digit, on the pages of make_pages.py."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from ageing import FINER, Crops
from torch import nn
from train import layer

from follower.score import omr
from follower.score.omr.vocabulary import DIGIT_PATCH, GROUPS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--out", type=Path, default=Path(omr.__file__).parent)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    crops, names, size = Crops(args.pages, 0), GROUPS["digit"], DIGIT_PATCH * FINER
    digits = [
        [
            (page, label)
            for page in crops.pages
            for label in page.labels
            if label.name == name and label.group == "digit"
        ]
        for name in names
    ]

    def patch(digit: int) -> np.ndarray:
        page, label = digits[digit][crops.rng.integers(len(digits[digit]))]
        matrix = np.diag(crops.rng.uniform(0.8, 1.2) * crops.rng.uniform(0.9, 1.1, 2))
        shift = size / 2 - matrix @ (label.x, label.y) + crops.rng.normal(0, 2, 2)
        return crops.age(cv2.warpAffine(page.ink, np.c_[matrix, shift], (size, size)))

    network = nn.Sequential(
        *(layer(1, 16, 4, 2), layer(16, 32, 3, 2), layer(32, 48, 3, 2), nn.Flatten()),
        *(nn.Linear(48 * (DIGIT_PATCH // 8) ** 2, 96), nn.ReLU(), nn.Linear(96, len(names))),
    )
    optimizer = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=args.steps)
    for step in range(1, args.steps + 1):
        wanted = crops.rng.integers(len(names), size=48)
        logits = network(torch.from_numpy(np.stack([patch(digit) for digit in wanted]))[:, None])
        loss = nn.functional.cross_entropy(logits, torch.from_numpy(wanted))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 300 == 0:
            print(step, f"{loss.item():.3f}", flush=True)
    example = (torch.zeros(2, 1, DIGIT_PATCH, DIGIT_PATCH),)
    path = args.out / "digits.onnx"
    torch.onnx.export(
        network.eval(), example, path, input_names=["ink"], dynamic_axes={"ink": [0]}, dynamo=False
    )


if __name__ == "__main__":
    main()
