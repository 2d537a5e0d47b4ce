from pathlib import Path

import numpy as np
import pytest

from follower.activations import CLEAR_ONSET, HELD
from follower.note_network.inference import NoteNetwork
from follower.note_network.weights import Weights
from follower.reference.synthesis import Synthesizer, bundled_soundfont

RATE = 16_000


@pytest.fixture(scope="module")
def studio():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "scripts" / "training" / "notes")
        from instruments import Studio
        from make_clips import SECONDS

        yield Studio(RATE, SECONDS * RATE, [Synthesizer(RATE, bundled_soundfont())])


@pytest.fixture(scope="module")
def shard(studio):
    import make_clips
    import noises

    rng = np.random.default_rng(3)
    return make_clips.shard(rng, studio, [noises.talk(rng, RATE)], pieces=3)


def test_the_labels_of_every_kind_of_ensemble_mark_what_sounds(studio):
    import ensembles
    import make_clips

    from follower.features.frames import Frames

    for seed, kind in enumerate(ensembles.SHARES):
        _, dry, notes, _ = make_clips.piece(np.random.default_rng(seed), studio, kind)
        onsets = NoteNetwork().feed(Frames(RATE).feed(dry[:, None])[0])[:, CLEAR_ONSET]
        labelled = make_clips.labels(notes) >> CLEAR_ONSET & 1 > 0
        semitones = (-1, 1) if kind is ensembles.organ else (-12, -1, 1, 12)  # its ranks sound octaves
        wrong = [np.roll(labelled, up, axis=1) for up in semitones]
        wrong += [np.roll(labelled, late, axis=0) for late in (-6, 6)]
        assert onsets[labelled].mean() > max(onsets[each].mean() for each in wrong), kind.__name__


def test_a_grown_network_starts_where_the_smaller_one_ended(shard):
    import shapes

    frames, start = shard[0][0, :200].astype(np.float32), Weights.load()
    layers = [*shapes.LAYERS[:-1], [shapes.OCTAVES], [*shapes.LAYERS[-1], shapes.TWELFTHS]]
    grown = shapes.first_weights(np.random.default_rng(0), layers, 32, start)
    before, after = (NoteNetwork(weights).feed(frames) for weights in (start, grown))
    assert abs(after - before).mean() < 0.1 * before.std()


def test_training_lowers_the_loss_of_the_network_that_the_kernel_runs(shard, monkeypatch):
    torch = pytest.importorskip("torch", reason="PyTorch is only in the dependency group train")
    import shapes
    import train

    monkeypatch.setattr(train, "BATCH", 1)
    monkeypatch.setattr(train, "PEAK_RATE", 0.02)  # the whole run lies within the rate's warm-up
    rng, layers = np.random.default_rng(0), [shapes.LAYERS[i] for i in (0, 1, 4, -1)]
    model = train.Model(layers, shapes.first_weights(rng, layers))

    def loss():
        logits = np.array([NoteNetwork(model.weights()).feed(clip.astype(np.float32)) for clip in shard[0]])
        labels = np.unpackbits(shard[1][:, :, None], axis=2, count=HELD + 1, bitorder="little")
        return np.mean(np.logaddexp(0, logits) - labels * logits)

    before = loss()
    list(train.train(model, [shard], 60, rng, torch.float32))
    train.check_against_kernel(model, shard[0][0])
    assert loss() < 0.95 * before


def test_calibration_gives_each_output_the_rate_of_its_labels(shard):
    import average

    weights = average.average([Weights.load()] * 2)
    weights.bias[-1] += 1
    weights = average.calibrate(weights, list(zip(*shard, strict=True)))
    logits = np.array([NoteNetwork(weights).feed(clip.astype(np.float32)) for clip in shard[0]])
    labels = np.unpackbits(shard[1][:, :, None], axis=2, count=HELD + 1, bitorder="little")
    chances = 0.5 + 0.5 * np.tanh(logits / 2)
    rates = [each[:, :: average.EVERY].mean(axis=(0, 1, 3)) for each in (chances, labels)]
    np.testing.assert_allclose(*rates, rtol=0.02)
