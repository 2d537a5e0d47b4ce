"""Train the note network with PyTorch on clips from make_clips.py, and write its weights."""

import argparse
import time
from pathlib import Path

import numpy as np
import shapes
import torch
from make_clips import load_shards
from soap import Soap
from torch.nn import functional

from follower.activations import BANDS, OUTPUTS
from follower.note_network.inference import NoteNetwork
from follower.note_network.weights import Weights

BATCH, LENGTH, WARM_UP = 5, 160, 24
OPENINGS = 0.08  # of the excerpts, so that the start of a stream is not taken for a note
PEAK_RATE, DECAY = 1.5e-3, 0.03
OUTPUT_WEIGHTS = torch.tensor([2.0, 4.0, 3.0, 1.5, 0.7, 0.5])  # onsets are rare, and they carry the timing
REPORT_EVERY, REVIVE_EVERY = 500, 200  # steps


class Model(torch.nn.Module):
    """The network that `Weights` describes, with the taps of `layers` from shapes.py."""

    def __init__(self, layers, weights):
        super().__init__()
        self.layers, self.taps = layers, weights.taps
        self.bias = torch.nn.Parameter(torch.tensor(weights.bias))
        # One matrix a layer, for the optimiser: the rows of each tap, then those for the mean.
        self.matrices = torch.nn.ParameterList(
            torch.tensor(np.vstack([*weights.near[self.taps[:, 0] == layer], far]))
            for layer, far in enumerate(weights.far)
        )

    def weights(self):
        width = self.bias.shape[-1]
        stacks = [matrix.detach().numpy().reshape(-1, width, width) for matrix in self.matrices]
        near, far = np.concatenate([s[:-1] for s in stacks]), np.array([s[-1] for s in stacks])
        return Weights(self.taps, near, far, self.bias.detach().numpy().copy())

    def forward(self, frames):
        """From (batch, frames, BANDS, FEATURES), logits shaped (batch, frames, BANDS, OUTPUTS)."""
        width = self.bias.shape[-1]
        x = torch.cat([frames, _delayed(frames, 1, 1)], -1)
        x = functional.pad(x, (0, width - x.shape[-1]))
        biases = self.bias.to(x.dtype).flatten(1).unbind()
        # Means and broadcasts over so few channels are slow in PyTorch, so they are matrix products.
        pooling = torch.eye(width, dtype=x.dtype).repeat(BANDS, 1)
        for layer, (grids, matrix) in enumerate(zip(self.layers, self.matrices, strict=True)):
            *near, far = matrix.to(x.dtype).split([len(b) * len(u) * width for b, u in grids] + [width])
            mean = x.view(-1, BANDS * width) @ pooling / BANDS
            total = torch.addmm(biases[layer], mean, far.repeat(1, BANDS)).view(x.shape)
            for (backs, ups), rows in zip(grids, near, strict=True):
                kernel = rows.view(len(backs), len(ups), width, width).flip(0).permute(3, 2, 0, 1)
                source = _delayed(x, backs[0], backs[-1]).permute(0, 3, 1, 2)
                dilation = [axis[1] - axis[0] if len(axis) > 1 else 1 for axis in (backs, ups)]
                sums = functional.conv2d(source, kernel, padding=(0, ups[-1]), dilation=dilation)
                total = total + sums.permute(0, 2, 3, 1)
            if layer < len(self.layers) - 1:
                x = x + total.relu_() if layer else total.relu_()
        return total[..., :OUTPUTS].float()


def _delayed(x, least, most):
    return functional.pad(x, (0, 0, 0, 0, most, -least)) if most else x


def batch(rng, shards):
    """Frames, labels, and whether each frame has enough before it to count."""
    frames, bits, counts = [], [], np.ones((BATCH, LENGTH, 1, 1), np.float32)
    for row in range(BATCH):
        all_frames, all_bits = shards[rng.integers(len(shards))]
        first = 0 if rng.random() < OPENINGS else rng.integers(all_bits.shape[1] - LENGTH)
        excerpt = rng.integers(len(all_bits)), slice(first, first + LENGTH)
        frames.append(all_frames[excerpt])
        bits.append(all_bits[excerpt])
        counts[row, : min(first, WARM_UP)] = 0
    labels = np.unpackbits(np.array(bits), bitorder="little").reshape(*np.shape(bits), 8)[..., :OUTPUTS]
    return torch.from_numpy(np.array(frames)), torch.from_numpy(labels).float(), torch.from_numpy(counts)


def train(model, shards, steps, rng, dtype):
    """Yields the step and each output's recent cross-entropy, in nats a frame, as it goes."""
    optimisers = (
        Soap(model.matrices, PEAK_RATE, DECAY),
        torch.optim.AdamW([model.bias], PEAK_RATE, weight_decay=DECAY),
    )
    losses = []
    for step in range(1, steps + 1):
        frames, labels, counts = batch(rng, shards)
        loss = functional.binary_cross_entropy_with_logits(model(frames.to(dtype)), labels, reduction="none")
        loss = (loss.flatten(2) * counts[..., 0]).sum((0, 1)).view(-1, OUTPUTS).sum(0) / counts.sum()
        model.zero_grad()
        (loss @ OUTPUT_WEIGHTS).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = PEAK_RATE * min(step / 100, 1 - (step - 1) / steps)
            optimiser.step()
        if step % REVIVE_EVERY == 0 and step < steps / 2:
            revive(model)
        losses.append(loss.detach().numpy())
        if step % REPORT_EVERY == 0 or step == steps:
            yield step, np.mean(losses, axis=0)
            losses = []


@torch.no_grad()
def revive(model):
    """Start afresh each ReLU that was off for the whole of the last batch, since it would stay off."""
    for matrix, bias in zip(model.matrices[:-1], model.bias, strict=False):
        sizes = matrix.grad.norm(dim=0)
        dead = sizes < 1e-3 * sizes.mean()
        matrix[:, dead] = 1e-3 * torch.randn(len(matrix), int(dead.sum()))
        bias[:, dead] = 0


def check_against_kernel(model, frames):
    """Raise unless the product's kernel gives the model's logits."""
    frames = np.array(frames, np.float32)
    expected = model(torch.from_numpy(frames)[None])[0].detach().numpy().transpose(0, 2, 1)
    np.testing.assert_allclose(NoteNetwork(model.weights()).feed(frames), expected, rtol=0, atol=0.15)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("steps", type=int)
    parser.add_argument("weights", type=Path, help="the .npz file to write")
    parser.add_argument("--start", type=Path, help="weights to begin with, of this shape or a smaller one")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bfloat16", action="store_true", help="twice as fast on processors that have it")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    rng, shards = np.random.default_rng(options.seed), load_shards(options.clips)
    model = Model(
        shapes.LAYERS, shapes.first_weights(rng, start=options.start and Weights.load(options.start))
    )
    dtype = torch.bfloat16 if options.bfloat16 else torch.float32
    for step, loss in train(model, shards, options.steps, rng, dtype):
        print(f"step {step}, {time.process_time():.0f} s of CPU: nats a frame {loss.round(3)}", flush=True)
        check_against_kernel(model, shards[0][0][0])
        model.weights().save(options.weights)


if __name__ == "__main__":
    main()
