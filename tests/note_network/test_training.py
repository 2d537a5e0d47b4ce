from pathlib import Path

import numpy as np

from follower.reference.synthesis import Synthesizer, bundled_soundfont


def test_the_training_scripts_make_clips_and_their_gradients_are_right(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts" / "training" / "notes")
    import make_clips
    import train

    rng = np.random.default_rng(3)
    frames, bits = make_clips.clip(rng, 16_000, [Synthesizer(16_000, bundled_soundfont())], [np.ones(99_000)])
    excerpt = frames[200:260].astype(np.float32), bits[200:260]
    assert excerpt[1].any()
    weights = train.first_weights(rng)
    weights.far[:] = rng.normal(0, 0.1, weights.far.shape)

    def loss_and_gradients():
        gradients = [np.zeros_like(array) for array in weights]
        loss = train.add_gradients(weights, *excerpt, 0, gradients) @ train.OUTPUT_WEIGHTS
        return loss * len(excerpt[0]), gradients

    for array, gradient in zip(weights, loss_and_gradients()[1], strict=True):
        step = np.sign(gradient) * 1e-4
        array += step
        above = loss_and_gradients()[0]
        array -= 2 * step
        below = loss_and_gradients()[0]
        array += step
        assert np.isclose((above - below) / 2, (step * gradient).sum(), rtol=0.02)
