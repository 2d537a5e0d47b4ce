"""Train the separation network with PyTorch on the pieces of make_pieces.py, and write it as ONNX.

With no steps, it measures the harmonic model alone.
"""

import argparse
import time
from collections import defaultdict, deque
from pathlib import Path

import numpy as np
import torch
from examples import Piece, batch, sound
from unet import UNet

from follower.separation.harmonic_model import KEYS, PLANES
from follower.separation.spectrogram import BINS

BATCH, FRAMES = 3, 40
HELD_OUT = 48  # the pieces with the lowest seeds
POOL, STEPS_AN_EXAMPLE = 48, 4
PEAK_RATE, WARM_UP = 3e-3, 60
EMPHASIS = 1 + torch.arange(BINS) / 256  # high partials are faint, but are heard
REPORT_EVERY = 500


def loss(model, examples):
    """The mean error in dB. An excerpt that is all but perfect counts no further."""
    with torch.autocast("cpu", torch.bfloat16):
        estimate = model.estimate(*examples[:-1])
    error, whole = (
        (x.square() * EMPHASIS).sum((1, 2, 3)) for x in (estimate - examples.target, examples.mixture)
    )
    return 10 * torch.log10(error / (whole + 1e3) + 0.003).mean()


def random_example(rng, paths):
    piece = Piece(paths[rng.integers(len(paths))])
    wanted = rng.random(len(piece.stems)) < (0.4 if rng.random() < 0.15 else 0)
    wanted[rng.integers(len(wanted))] = True
    return piece.example(wanted)


def train(model, paths, steps, rng):
    # Muon takes matrices, so it is given flat views of the kernels.
    kernels = [p for name, p in model.named_parameters() if p.ndim > 1 and name.startswith(("downs", "ups"))]
    kernels = [p for p in kernels if p.ndim != 3]
    views = [_flat(p.data) for p in kernels]
    rest = [p for p in model.parameters() if not any(p is kernel for kernel in kernels)]
    optimisers = (
        torch.optim.Muon(views, PEAK_RATE, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, PEAK_RATE, (0.9, 0.99), weight_decay=0.01, fused=True),
    )
    pool, losses = deque((random_example(rng, paths) for _ in range(POOL // 2)), POOL), []
    for step in range(1, steps + 1):
        if step % STEPS_AN_EXAMPLE == 0:
            pool.append(random_example(rng, paths))
        chosen = [pool[index] for index in rng.choice(len(pool), BATCH, replace=False)]
        error = loss(model, batch([e.cut(rng.integers(len(e.logit) - FRAMES), FRAMES) for e in chosen]))
        model.zero_grad()
        error.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        for view, kernel in zip(views, kernels, strict=True):
            view.grad = _flat(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = PEAK_RATE * min(step / WARM_UP, 1 - (step - 1) / steps)
            optimiser.step()
        losses.append(error.item())
        if step % REPORT_EVERY == 0:
            print(
                f"{step} steps, {time.process_time():.0f} s: {np.mean(losses[-REPORT_EVERY:]):.2f}",
                flush=True,
            )


@torch.no_grad()
def measure(model, paths):
    """The mean signal-to-distortion ratio of each source alone, for each kind of ensemble and for all."""
    figures = defaultdict(list)
    for piece in map(Piece, paths):
        for wanted in np.eye(len(piece.stems), dtype=bool):
            examples = batch([piece.example(wanted)])
            with torch.autocast("cpu", torch.bfloat16):
                estimate = sound(model.estimate(*examples[:-1])[0])
            true = sound(examples.target[0])
            for kind in ("all", piece.kind):
                figures[kind].append(10 * np.log10(np.sum(true**2) / np.sum((true - estimate) ** 2)))
    return {kind: round(float(np.mean(each)), 2) for kind, each in figures.items()}


def export(model, path):
    inputs = {"planes": (1, PLANES, 16, BINS), "rolls": (1, 2 * KEYS, 16), "logit": (1, 16, BINS)}
    torch.onnx.export(
        model, tuple(map(torch.zeros, inputs.values())), path, dynamo=False,
        input_names=list(inputs), output_names=["mixture", "wanted", "others"],
        dynamic_axes={name: {shape.index(16, -2): "frames"} for name, shape in inputs.items()},
    )  # fmt: skip


def _flat(kernel):
    return kernel.permute(0, 2, 3, 1).reshape(len(kernel), -1) if kernel.ndim == 4 else kernel


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pieces", type=Path)
    parser.add_argument("steps", type=int)
    parser.add_argument("--out", type=Path, help="the .onnx file; PyTorch's weights are put beside it")
    parser.add_argument("--mask", choices=["sinusoids", "complex", "real"], default="sinusoids")
    parser.add_argument("--frequency-blocks", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    paths = sorted(arguments.pieces.glob("*.npz"), key=lambda path: int(path.stem))
    model = UNet(arguments.mask, arguments.frequency_blocks).to(memory_format=torch.channels_last)
    train(model, paths[HELD_OUT:], arguments.steps, np.random.default_rng(0))
    if arguments.out:
        torch.save(model.state_dict(), arguments.out.with_suffix(".pt"))
        export(model, arguments.out)
    print(measure(model, paths[:HELD_OUT]))


if __name__ == "__main__":
    main()
